//! Moves what is the same in every round of a loop to before it. An op that can fail stays, since the
//! loop might not have run it.

use ir_core::passes::Pass;
use ir_core::{Ir, Op, Place};
use itertools::Itertools;
use lowering::dialects::{arith, check, scf};

use super::dead_code::is_pure;
use crate::walk::each_function;

pub static HOIST_INVARIANTS: Pass = Pass::new(
    "hoist-invariants",
    "HoistInvariants",
    "moves work that does not change out of loops",
    |module| {
        each_function(module, |ir, function, _| {
            let loops = ir
                .walk(function)
                .filter(|&op| ir.is(op, &scf::FOR) || ir.is(op, &scf::WHILE))
                .collect_vec();
            // Inner loops come first, so an op can leave several.
            loops.into_iter().rev().for_each(|op| hoist_from(ir, op));
        })
    },
);

fn hoist_from(ir: &mut Ir, looping: Op) {
    for block in ir.nested_blocks(looping).collect_vec() {
        for op in ir.ops(block).collect_vec() {
            let is_invariant = || {
                scf::captures(ir, &[op])
                    .into_iter()
                    .all(|value| ir.defining_block(value) != Some(block))
            };
            let may_trap = ir.is(op, &arith::DIVSI) || ir.is(op, &arith::REMSI);
            if is_pure(ir, op) && !may_trap && !check::may_fail(ir, op) && is_invariant() {
                ir.move_op(op, Place::Before(looping));
            }
        }
    }
}
