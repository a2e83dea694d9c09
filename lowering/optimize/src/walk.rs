//! The ways in which the passes go through a module.

use ir_core::builtin::Module;
use ir_core::{Block, Ir, Op};
use lowering::buffers::analyzable_functions;
use lowering::dialects::linalg::{self, Generic};
use lowering::dialects::scf;
use toy_source::Problems;

use crate::tuning::Tuning;

pub type Outcome = Result<(), Problems>;

/// Runs `pass` on each function that passes can understand.
pub fn each_function(module: &mut Module, mut pass: impl FnMut(&mut Ir, Op, &Tuning)) -> Outcome {
    let tuning = Tuning::of(module);
    analyzable_functions(module)
        .into_iter()
        .for_each(|function| pass(&mut module.ir, function, &tuning));
    Ok(())
}

/// Every block inside `root` but the bodies of `linalg.generic`s, outer ones first.
pub fn blocks_in(ir: &Ir, root: Op) -> Vec<Block> {
    ir.walk(root)
        .filter(|&op| !ir.is(op, &linalg::GENERIC))
        .flat_map(|op| ir.nested_blocks(op))
        .collect()
}

pub fn generics_in(ir: &Ir, root: Op) -> Vec<Op> {
    ir.walk(root).filter(|&op| ir.is(op, &linalg::GENERIC)).collect()
}

/// `None` too for an op that has been erased.
pub fn on_tensors(ir: &Ir, op: Op) -> Option<Generic> {
    (!ir.results(op).is_empty() && ir.parent_block(op).is_some()).then(|| ir.view(op))?
}

pub fn on_buffers(ir: &Ir, op: Op) -> Option<Generic> {
    (ir.results(op).is_empty() && ir.parent_block(op).is_some()).then(|| ir.view(op))?
}

/// `op` and the ops around it, from the inside out.
pub fn ancestors(ir: &Ir, op: Op) -> impl Iterator<Item = Op> {
    std::iter::successors(Some(op), |&op| ir.parent_op(op))
}

/// Whether `op` is, or is inside, a loop that the cores share.
pub fn is_shared(ir: &Ir, op: Op) -> bool {
    ancestors(ir, op).any(|each| ir.is(each, &scf::PARALLEL))
}

/// Whether `block` is one of `op`'s, at any depth.
pub fn is_inside(ir: &Ir, block: Block, op: Op) -> bool {
    ir.block_owner(block).is_some_and(|owner| ancestors(ir, owner).any(|each| each == op))
}
