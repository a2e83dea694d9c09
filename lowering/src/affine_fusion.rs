//! Merges a loop nest into the one before it, if both have the same bounds and neither can tell.
//!
//! ```text
//! for i, j { b[i, j] = a[j, i] }                 for i, j {
//! for i, j { c[i, j] = b[i, j] * 2 }    ->         b[i, j] = a[j, i]
//!                                                  c[i, j] = b[i, j] * 2
//!                                                }
//! ```
//!
//! The store stays: scalar replacement forwards it, and removes it if nothing else reads the buffer.

use std::ops::Range;

use ir_core::builtin::Module;
use ir_core::passes::Pass;
use ir_core::{Block, Builder, Ir, Op, Place, Traits, Value};
use itertools::Itertools;
use rustc_hash::FxHashMap;
use toy_source::Problems;

use crate::buffers::{Memory, analyzable_functions, memory};
use crate::dialects::affine::{self, Element, For};
use crate::dialects::{check, scf};

pub static FUSE_LOOPS: Pass = Pass::new(
    "affine-loop-fusion",
    "AffineLoopFusion",
    "merges a loop nest into the one before it",
    run,
);

fn run(module: &mut Module) -> Result<(), Problems> {
    for function in analyzable_functions(module) {
        fuse_inside(&mut module.ir, function);
    }
    Ok(())
}

fn fuse_inside(ir: &mut Ir, parent: Op) {
    for block in ir.nested_blocks(parent).collect_vec() {
        let mut previous: Option<Nest> = None;
        for op in ir.ops(block).collect_vec() {
            match (&mut previous, Nest::of(ir, op)) {
                (Some(first), Some(second)) if first.can_absorb(&second) => {
                    first.absorb(ir, second, op)
                }
                (_, nest) => {
                    if nest.is_none() {
                        fuse_inside(ir, op);
                    }
                    previous = nest;
                }
            }
        }
    }
}

/// Perfectly nested loops of constant bounds, around nothing but loads, stores and arithmetic.
struct Nest {
    ranges: Vec<(Range<i64>, i64)>,
    counters: Vec<Value>,
    body: Block,
    uses: FxHashMap<Memory, Use>,
}

#[derive(Clone, Copy)]
struct Use {
    is_written: bool,
    /// The buffer of which iteration `i, j` touches element `i, j` and no other, if that is all.
    own_element_of: Option<Value>,
}

impl Nest {
    fn of(ir: &Ir, mut op: Op) -> Option<Nest> {
        let (mut ranges, mut counters) = (Vec::new(), Vec::new());
        let body = loop {
            let each: For = ir.view(op)?;
            ranges.push((each.range()?, each.step));
            counters.push(each.counter);
            match ir.ops(each.body).collect_tuple() {
                Some((only, _yield)) if ir.is(only, &affine::FOR) => op = only,
                _ => break each.body,
            }
        };
        let mut nest = Nest { ranges, counters, body, uses: FxHashMap::default() };
        for op in ir.ops(body) {
            if let Some(element) = ir.view::<Element>(op) {
                let is_own = element.variables().eq(nest.counters.iter().copied().map(Some));
                let used = Use {
                    is_written: ir.is(op, &affine::STORE),
                    own_element_of: is_own.then_some(element.memref),
                };
                nest.add(memory(ir, element.memref), used);
            } else if !ir.has_any(op, Traits::PURE | Traits::TERMINATOR) || check::may_fail(ir, op)
            {
                return None;
            }
        }
        Some(nest)
    }

    // ANCHOR: can-fuse
    /// An iteration of `next` will run before the later ones of this nest. So where one of the two
    /// writes memory that the other uses, each iteration must keep to an element of its own.
    fn can_absorb(&self, next: &Nest) -> bool {
        let is_independent = |(memory, &later): (&Memory, &Use)| {
            let both = self.uses.get(memory).map(|&earlier| earlier.and(later));
            both.is_none_or(|both| !both.is_written || both.own_element_of.is_some())
        };
        self.ranges == next.ranges && next.uses.iter().all(is_independent)
    }
    // ANCHOR_END: can-fuse

    fn absorb(&mut self, ir: &mut Ir, next: Nest, op: Op) {
        next.counters.iter().zip(&self.counters).for_each(|(&old, &new)| ir.replace_uses(old, new));
        let end = ir.last_op(self.body).expect("a verified block has a terminator");
        scf::inline_block(
            &mut Builder::new(ir, Place::Before(end), ir_core::Location::UNKNOWN),
            next.body,
            &[],
        );
        ir.erase(op);
        next.uses.into_iter().for_each(|(memory, used)| self.add(memory, used));
    }

    fn add(&mut self, memory: Memory, used: Use) {
        self.uses.entry(memory).and_modify(|old| *old = old.and(used)).or_insert(used);
    }
}

impl Use {
    fn and(self, other: Use) -> Use {
        let own_element_of =
            self.own_element_of.filter(|_| self.own_element_of == other.own_element_of);
        Use { is_written: self.is_written || other.is_written, own_element_of }
    }
}
