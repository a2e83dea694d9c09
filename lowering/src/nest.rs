//! What the loop passes know of a loop nest: how far each loop moves through each buffer.

use std::iter::zip;
use std::ops::Range;

use ir_core::{Block, Ir, Op, OpView, Subscript, Value};
use itertools::Itertools;
use smallvec::SmallVec;

use crate::dialects::affine::{self, Element, For};
use crate::dialects::{arith, func, memref};
use crate::elementwise;

/// Perfectly nested loops around nothing but loads, stores and arithmetic.
pub struct Nest {
    /// Outermost first.
    pub loops: SmallVec<Loop, 3>,
    pub body: Block,
    /// In the order of the body.
    pub accesses: Vec<Access>,
    /// Of the arithmetic in one iteration, in additions.
    pub cost: u64,
}

pub struct Loop {
    pub op: Op,
    pub counter: Value,
    pub range: Range<i64>,
    pub trips: u64,
}

pub struct Access {
    pub op: Op,
    pub element: Element,
    pub is_store: bool,
    /// How many elements a step of each loop moves it.
    pub strides: SmallVec<u64, 3>,
}

/// `element = combine(element, term)`, where the terms may come in any order.
pub struct Accumulator<'nest> {
    pub store: &'nest Access,
    pub load: Op,
    pub combine: Op,
    pub identity: f64,
}

impl OpView for Nest {
    fn of(ir: &Ir, outermost: Op) -> Option<Nest> {
        let mut loops = SmallVec::new();
        let mut op = outermost;
        let body = loop {
            let each: For = ir.view(op)?;
            loops.push(Loop { op, counter: each.counter, trips: each.trips(), range: each.range });
            match ir.ops(each.body).collect_tuple() {
                Some((only, _yield)) if ir.is(only, &affine::FOR) => op = only,
                _ => break each.body,
            }
        };
        let mut nest = Nest { loops, body, accesses: Vec::new(), cost: 0 };
        for op in ir.ops(nest.body).filter(|&op| !ir.is(op, &affine::YIELD)) {
            match ir.view(op) {
                Some(element) => nest.accesses.push(nest.access(ir, op, element)),
                None => nest.cost += elementwise::for_numbers(ir.def(op))?.cost,
            }
        }
        Some(nest)
    }
}

impl Nest {
    pub fn outermost(&self) -> Op {
        self.loops[0].op
    }

    /// A loop's *level* is its index in `loops`, and in each access's `strides`.
    pub fn innermost_level(&self) -> usize {
        self.loops.len() - 1
    }

    pub fn innermost_loop(&self) -> &Loop {
        &self.loops[self.innermost_level()]
    }

    /// Of the loop whose counter `subscript` is.
    pub fn level_of(&self, subscript: Subscript<Value>) -> Option<usize> {
        self.loops.iter().position(|each| subscript == Subscript::Variable(each.counter))
    }

    pub fn has_same_ranges_as(&self, other: &Nest) -> bool {
        self.ranges().eq(other.ranges())
    }

    pub fn trips(&self) -> u64 {
        self.loops.iter().map(|each| each.trips).fold(1, u64::saturating_mul)
    }

    /// In additions.
    pub fn work(&self) -> u64 {
        self.trips().saturating_mul(self.cost + self.accesses.len() as u64)
    }

    pub fn loads(&self) -> impl Iterator<Item = &Access> {
        self.accesses.iter().filter(|access| !access.is_store)
    }

    pub fn stores(&self) -> impl Iterator<Item = &Access> {
        self.accesses.iter().filter(|access| access.is_store)
    }

    /// Whether iteration `i, j` touches element `i, j`.
    pub fn is_own(&self, element: &Element) -> bool {
        let counters = self.loops.iter().map(|each| Subscript::Variable(each.counter));
        element.subscripts.iter().copied().eq(counters)
    }

    /// Whether iteration `i, j` touches element `i, j`, and there are no other elements.
    pub fn covers(&self, ir: &Ir, element: &Element) -> bool {
        let extents = memref::shape(ir, element.memref).iter().map(|&extent| 0..extent as i64);
        self.is_own(element) && extents.eq(self.ranges())
    }

    /// Whether the iterations may run in any order, or at once, provided that the terms of each
    /// accumulator are all added in. It is for the nests of kernels, whose arguments say what
    /// cannot overlap.
    pub fn can_be_reordered(&self, ir: &Ir) -> bool {
        self.loops.iter().all(|each| each.range.start == 0 && each.trips > 0)
            && self.stores().all(|store| self.is_independent(ir, store))
    }

    /// Those that stay on one element while the loop at `level` runs.
    pub fn accumulators(&self, ir: &Ir, level: usize) -> Vec<Accumulator<'_>> {
        let still = self.stores().filter(|store| store.strides[level] == 0);
        still.filter_map(|store| self.accumulator(ir, store)).collect()
    }

    pub fn accumulator<'nest>(&self, ir: &Ir, store: &'nest Access) -> Option<Accumulator<'nest>> {
        let combine = self.private_feeder(ir, store.op)?;
        let load = self.private_feeder(ir, combine)?;
        let identity = arith::identity(ir.def(combine))?;
        let accumulates = ir.annotation(combine, arith::ANY_ORDER).is_some()
            && ir.view(load).as_ref() == Some(&store.element);
        accumulates.then_some(Accumulator { store, load, combine, identity })
    }

    /// The op of the body that gives `user` its first operand, if it gives that to nothing else.
    fn private_feeder(&self, ir: &Ir, user: Op) -> Option<Op> {
        let value = ir.operands(user).next()?;
        let is_private = ir.defining_block(value) == Some(self.body) && ir.users(value).eq([user]);
        ir.defining_op(value).filter(|_| is_private)
    }

    /// Whether no iteration sees what `store` writes in another, except to add a term to it.
    fn is_independent(&self, ir: &Ir, store: &Access) -> bool {
        let sharing = || self.accesses.iter().filter(|other| may_overlap(ir, other, store));
        let is_written_once =
            zip(&self.loops, &store.strides).all(|(each, &stride)| stride > 0 || each.trips == 1);
        let only_accumulates = || sharing().count() == 2 && self.accumulator(ir, store).is_some();
        sharing().all(|other| other.element == store.element)
            && (is_written_once || only_accumulates())
    }

    fn ranges(&self) -> impl Iterator<Item = Range<i64>> {
        self.loops.iter().map(|each| each.range.clone())
    }

    fn access(&self, ir: &Ir, op: Op, element: Element) -> Access {
        let shape = memref::shape(ir, element.memref);
        let mut strides = smallvec::from_elem(0, self.loops.len());
        let mut stride = 1;
        for (&subscript, extent) in zip(&element.subscripts, shape).rev() {
            if let Some(level) = self.level_of(subscript) {
                strides[level] += stride;
            }
            stride *= extent;
        }
        Access { op, element, is_store: ir.is(op, &affine::STORE), strides }
    }
}

fn may_overlap(ir: &Ir, a: &Access, b: &Access) -> bool {
    let [a, b] = [a, b].map(|access| memref::root(ir, access.element.memref));
    a == b || !func::is_unaliased(ir, a) && !func::is_unaliased(ir, b)
}
