//! Tensors that go round a loop or come out of a branch. Each lives in one buffer, which a block
//! fills before it ends, unless the tensor was changed in place. Only numbers are still yielded.

use ir_core::{Block, Builder, Ir, Op, Value, Verdict};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::assignment::{Assignment, is_implicit};
use crate::buffers::root;
use crate::dialects::tensor::is_tensor;
use crate::dialects::{linalg, scf};
use crate::errors::cannot_lower;

type ConvertBlock = fn(&mut Ir, &mut Assignment, Block) -> Verdict;

pub fn convert(
    builder: &mut Builder,
    assignment: &mut Assignment,
    op: Op,
    convert_block: ConvertBlock,
) -> Verdict {
    let blocks = builder.nested_blocks(op).collect_vec();
    let results = tensors(builder, builder.results(op));
    let mut homes = Vec::new();
    for first in tensors(builder, builder.operands(op)) {
        homes.push(assignment.writable(builder, op, first));
    }
    for &block in &blocks {
        let arguments = tensors(builder, builder.arguments(block));
        arguments
            .iter()
            .zip(&homes)
            .for_each(|(&argument, &home)| assignment.assign(argument, home));
        let ends_in_condition =
            builder.last_op(block).is_some_and(|last| builder.is(last, &scf::CONDITION));
        if ends_in_condition && yielded_tensors(builder, block) != arguments {
            return Err(cannot_lower(builder, op, "buffers")
                .note("the condition must pass its tensors on unchanged"));
        }
        convert_block(builder, assignment, block)?;
    }
    if builder.is(op, &scf::IF) {
        homes = homes_of_branches(builder, assignment, op, &results);
    }
    if homes.is_empty() {
        return Ok(());
    }

    results.iter().zip(&homes).for_each(|(&result, &home)| assignment.assign(result, home));
    for block in blocks {
        let moves =
            yielded_tensors(builder, block).into_iter().zip(homes.iter().copied()).collect();
        let end = builder.last_op(block).expect("a verified block has a terminator");
        move_all(&mut Builder::before(builder, end), assignment, moves);
    }
    scf::recarry(builder, op, &mut DropTensors);
    assignment.retire(op);
    Ok(())
}

/// Where one branch has changed a tensor in place, or passes on one that is not needed again, its
/// buffer serves for the result.
fn homes_of_branches(
    builder: &mut Builder,
    assignment: &mut Assignment,
    op: Op,
    results: &[Value],
) -> Vec<Value> {
    let branches = builder
        .nested_blocks(op)
        .map(|block| (block, yielded_tensors(builder, block)))
        .collect_vec();
    let mut homes = indexmap::IndexSet::new();
    for (position, &result) in results.iter().enumerate() {
        let reusable = branches.iter().find_map(|(block, yielded)| {
            let tensor = yielded[position];
            let is_free = builder.defining_block(tensor) == Some(*block)
                || assignment.liveness.is_dead_after(builder, op, tensor);
            let buffer = (is_free && assignment.owns_buffer(builder, tensor))
                .then(|| assignment.readable(builder, tensor))?;
            (builder.defining_block(buffer) != Some(*block) && !homes.contains(&buffer))
                .then_some(buffer)
        });
        homes.insert(reusable.unwrap_or_else(|| assignment.allocate(builder, result)));
    }
    homes.into_iter().collect()
}

/// Copies each tensor to its home as if all at once: no buffer is written while it is still to be read.
fn move_all(builder: &mut Builder, assignment: &mut Assignment, moves: Vec<(Value, Value)>) {
    let (fills, moves): (Vec<_>, Vec<_>) =
        moves.into_iter().partition(|&(tensor, _)| is_implicit(builder, tensor));
    let sources =
        moves.into_iter().map(|(tensor, home)| (home, assignment.readable(builder, tensor)));
    let moves = sources.filter(|(home, source)| home != source).collect_vec();
    let mut pending: FxHashMap<Value, Value> = moves.iter().copied().collect();
    let mut readers = moves.iter().map(|&(_, source)| root(builder, source)).counts();
    // The second sweep meets only cycles, as in a swap, and breaks each by setting one source aside.
    for breaks_cycles in [false, true] {
        for &(home, source) in &moves {
            let mut next = home;
            if breaks_cycles && pending.contains_key(&home) {
                pending.insert(home, assignment.duplicate(builder, source));
                next = root(builder, source);
                readers.entry(next).and_modify(|count| *count -= 1);
            }
            while readers.get(&next).is_none_or(|&count| count == 0)
                && let Some(source) = pending.remove(&next)
            {
                linalg::copy(builder, source, next);
                next = root(builder, source);
                readers.entry(next).and_modify(|count| *count -= 1);
            }
        }
    }
    fills.into_iter().for_each(|(tensor, home)| assignment.copy_to(builder, tensor, home));
}

struct DropTensors;

impl scf::Carrier for DropTensors {
    fn types(&self, ir: &Ir, value: Value) -> Option<Vec<ir_core::Type>> {
        is_tensor(ir, value).then(Vec::new)
    }

    fn split(&mut self, _: &mut Builder, _: Value) -> Vec<Value> {
        Vec::new()
    }

    fn join(&mut self, _: &mut Builder, _: Value, _: &[Value]) {}
}

fn tensors(ir: &Ir, values: impl Iterator<Item = Value>) -> Vec<Value> {
    values.filter(|&value| is_tensor(ir, value)).collect()
}

fn yielded_tensors(ir: &Ir, block: Block) -> Vec<Value> {
    tensors(ir, scf::yielded(ir, block).into_iter())
}
