//! Moves a loop nest into the first nest that reads its result, in one sweep.
//!
//! It does so only where iteration `i, j` of the one writes element `i, j`, and iteration `i, j`
//! of the other reads just that. The store stays: scalar replacement forwards it, and removes it
//! if nothing else reads the buffer.

use std::ops::Range;

use ir_core::builtin::Module;
use ir_core::passes::Pass;
use ir_core::{Block, Ir, Op, Place, Traits, Value};
use itertools::Itertools;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use toy_source::Problems;

use super::buffers::{Buffer, Buffers, Effect};
use super::straight_line_functions;
use crate::dialects::affine::{self, Element, For};

pub static FUSE_LOOPS: Pass = Pass::new(
    "affine-loop-fusion",
    "AffineLoopFusion",
    "merges a loop nest into the one that reads its result",
    run,
);

/// Bounds the cost of each step, and of optimizing the result.
const MOST_OPS_IN_A_NEST: usize = 256;

fn run(module: &mut Module) -> Result<(), Problems> {
    let buffers = Buffers::of(module);
    for (_, body) in straight_line_functions(module) {
        let ir = &mut module.ir;
        let mut sweep = Sweep::default();
        for (position, op) in ir.ops(body).enumerate().collect_vec() {
            match Nest::of(ir, &buffers, op) {
                Some(nest) => sweep.visit_nest(ir, position, nest),
                None => {
                    buffers.effects(ir, op, |buffer, effect| sweep.note(position, buffer, effect))
                }
            }
        }
    }
    Ok(())
}

/// Perfectly nested loops whose iterations are independent.
struct Nest {
    outermost: Op,
    ranges: SmallVec<[Range<i64>; 2]>,
    counters: SmallVec<[Value; 4]>,
    body: Block,
    size: usize,
    uses: FxHashMap<Buffer, Use>,
    /// The local buffers that it loads from, in order.
    inputs: Vec<Buffer>,
}

#[derive(Clone, Copy)]
struct Use {
    effect: Effect,
    /// The memref through which every iteration touches its own element and no other, if so.
    own_element_of: Option<Value>,
}

#[derive(Default)]
struct Sweep {
    /// By position in the function.
    nests: FxHashMap<usize, Nest>,
    last_write: FxHashMap<Buffer, usize>,
    last_use: FxHashMap<Buffer, usize>,
}

impl Sweep {
    fn visit_nest(&mut self, ir: &mut Ir, position: usize, mut consumer: Nest) {
        for input in std::mem::take(&mut consumer.inputs) {
            if let Some(&written_at) = self.last_write.get(&input)
                && self.can_fuse(written_at, &consumer)
                && let Some(producer) = self.nests.remove(&written_at)
            {
                consumer.absorb(ir, producer);
            }
        }
        for (&buffer, used) in &consumer.uses {
            self.note(position, buffer, used.effect);
        }
        self.nests.insert(position, consumer);
    }

    fn note(&mut self, position: usize, buffer: Buffer, effect: Effect) {
        self.last_use.insert(buffer, position);
        if effect == Effect::Write {
            self.last_write.insert(buffer, position);
        }
    }

    fn can_fuse(&self, position: usize, consumer: &Nest) -> bool {
        let Some(producer) = self.nests.get(&position) else { return false };
        let allows = |(buffer, produced): (&Buffer, &Use)| {
            let conflicts = match produced.effect {
                Effect::Write => &self.last_use,
                Effect::Read => &self.last_write,
            };
            let can_move_down = conflicts.get(buffer).is_none_or(|&last| last <= position);
            let can_interleave =
                consumer.uses.get(buffer).is_none_or(|&c| produced.and(c).is_independent());
            can_move_down && can_interleave
        };
        producer.ranges == consumer.ranges
            && producer.size + consumer.size <= MOST_OPS_IN_A_NEST
            && producer.uses.iter().all(allows)
    }
}

impl Nest {
    fn of(ir: &Ir, buffers: &Buffers, outermost: Op) -> Option<Nest> {
        let loops: SmallVec<[For; 2]> = std::iter::successors(ir.view(outermost), |outer: &For| {
            let (inner, _yield) = ir.ops(outer.body).collect_tuple()?;
            ir.view(inner)
        })
        .collect();
        let body = loops.last()?.body;
        let mut nest = Nest {
            outermost,
            ranges: loops.iter().map(|each| each.range.clone()).collect(),
            counters: loops.iter().map(|each| each.counter).collect(),
            body,
            size: ir.ops(body).count(),
            uses: FxHashMap::default(),
            inputs: Vec::new(),
        };
        for op in ir.ops(body).filter(|&op| !ir.has_any(op, Traits::PURE | Traits::TERMINATOR)) {
            let element: Element = ir.view(op)?;
            let is_own = element == Element::at(element.memref, nest.counters.iter().copied());
            let effect = if ir.is(op, &affine::STORE) { Effect::Write } else { Effect::Read };
            let buffer = buffers.buffer(element.memref);
            nest.add_use(buffer, Use { effect, own_element_of: is_own.then_some(element.memref) });
            nest.inputs
                .extend((effect == Effect::Read && buffer != Buffer::Outside).then_some(buffer));
        }
        nest.uses.values().all(|used| used.is_independent()).then_some(nest)
    }

    fn add_use(&mut self, buffer: Buffer, new: Use) {
        self.uses.entry(buffer).and_modify(|old| *old = old.and(new)).or_insert(new);
    }

    /// Puts the producer's body at the start of this one's.
    fn absorb(&mut self, ir: &mut Ir, producer: Nest) {
        while let Some(op) = ir.last_op(producer.body).and_then(|end| ir.previous_op(end)) {
            ir.move_op(op, Place::Start(self.body));
        }
        for (&old, &new) in producer.counters.iter().zip(&self.counters) {
            ir.replace_uses(old, new);
        }
        ir.erase(producer.outermost);
        self.size += producer.size;
        producer.uses.into_iter().for_each(|(buffer, used)| self.add_use(buffer, used));
    }
}

impl Use {
    fn and(self, other: Use) -> Use {
        let effect = if self.effect == other.effect { self.effect } else { Effect::Write };
        Use {
            effect,
            own_element_of: self.own_element_of.filter(|&m| Some(m) == other.own_element_of),
        }
    }

    /// Whether no iteration can see what another does to the buffer.
    fn is_independent(self) -> bool {
        self.effect == Effect::Read || self.own_element_of.is_some()
    }
}
