//! Merges element-wise ops that follow each other and share a tensor into one op with several outputs.
//! What they share is then read once.

use ir_core::passes::Pass;
use ir_core::{Builder, Ir, Op};
use itertools::Itertools;
use lowering::dialects::check;
use lowering::dialects::linalg::{self, Access, Generic, Nest};

use super::order::Order;
use crate::cost::{body_cost, is_large, is_streamed};
use crate::tuning::{MAX_FUSED, MAX_KEPT, MIN_LARGE, Tuning};
use crate::walk::{blocks_in, each_function, on_tensors};

pub static FUSE_SIBLINGS: Pass = Pass::new(
    "fuse-siblings",
    "FuseSiblings",
    "merges large element-wise ops that share a tensor",
    |module| each_function(module, fuse_siblings),
)
.with_options(&[MIN_LARGE, MAX_FUSED, MAX_KEPT]);

fn fuse_siblings(ir: &mut Ir, function: Op, tuning: &Tuning) {
    let mut order = None;
    for block in blocks_in(ir, function) {
        let mut previous: Option<Generic> = None;
        for op in ir.ops(block).filter(|&op| ir.is(op, &linalg::GENERIC)).collect_vec() {
            let is_plain = |it: &Generic| {
                it.is_parallel()
                    && (0..it.outputs.len()).all(|output| !it.reads_output(ir, output))
                    && !check::may_fail(ir, op)
            };
            previous = match (
                previous,
                on_tensors(ir, op).filter(|it| is_large(ir, it, tuning) && is_plain(it)),
            ) {
                (Some(first), Some(second)) => {
                    let order = order.get_or_insert_with(|| Order::of(ir, function));
                    if can_merge(ir, &first, &second, order, tuning) {
                        merge(ir, &first, &second, order)
                    } else {
                        Some(second)
                    }
                }
                (_, generic) => generic,
            };
        }
    }
}

/// Which output of `first` a read is of, and whether it is of the element that the iteration writes.
fn source(ir: &Ir, first: &Generic, read: &Access) -> Option<(usize, bool)> {
    let output = ir.results(first.op).position(|result| result == read.array)?;
    Some((output, first.outputs[output].subscripts == read.subscripts))
}

fn can_merge(ir: &Ir, first: &Generic, second: &Generic, order: &Order, tuning: &Tuning) -> bool {
    let is_shared = |read: &Access| {
        source(ir, first, read).is_some() || first.inputs.contains(read) && is_streamed(first, read)
    };
    let comes_after = |user| {
        user == second.op
            || ir.parent_op(user) != Some(second.op)
                && order.positions[user] > order.positions[second.op]
    };
    let streams = first.inputs.iter().chain(&second.inputs).filter(|read| is_streamed(first, read));
    let waiting = streams
        .filter(|read| ir.users(read.array).nth(1).is_none() && source(ir, first, read).is_none());
    first.loops == second.loops
        && waiting.count() as u64 <= tuning.max_kept
        && (first.outputs.len() + second.outputs.len()) as u64 <= tuning.max_kept
        && body_cost(ir, first) + body_cost(ir, second) <= tuning.max_fused
        && second.inputs.iter().any(is_shared)
        && second.inputs.iter().filter_map(|read| source(ir, first, read)).all(|(_, is_own)| is_own)
        && second.outputs.iter().all(|output| source(ir, first, output).is_none())
        && ir.results(first.op).flat_map(|result| ir.users(result)).all(comes_after)
        && order.can_wait(ir, first, second.op)
}

fn merge(ir: &mut Ir, first: &Generic, second: &Generic, order: &mut Order) -> Option<Generic> {
    let is_needed = |result| ir.users(result).any(|user| user != second.op);
    let kept = ir.results(first.op).positions(is_needed).collect_vec();
    let sources = second.inputs.iter().map(|read| source(ir, first, read)).collect_vec();
    let others = second
        .inputs
        .iter()
        .zip(&sources)
        .filter(|(_, source)| source.is_none())
        .map(|(read, _)| read);
    let nest = Nest {
        loops: first.loops.clone(),
        inputs: first.inputs.iter().chain(others).cloned().collect(),
        outputs: kept
            .iter()
            .map(|&output| &first.outputs[output])
            .chain(&second.outputs)
            .cloned()
            .collect(),
    };
    let new = nest.build(&mut Builder::before(ir, second.op), |inner, elements| {
        let results = first.evaluate(inner, &elements[..first.inputs.len()], linalg::index);
        let mut others = elements[first.inputs.len()..].iter().copied();
        let inputs = sources.iter().filter_map(|source| {
            source.map(|(output, _)| results[output]).or_else(|| others.next())
        });
        let later = second.evaluate(inner, &inputs.collect_vec(), linalg::index);
        kept.iter().map(|&output| results[output]).chain(later).collect()
    });
    let old = kept
        .iter()
        .map(|&output| ir.results(first.op).at(output))
        .chain(ir.results(second.op))
        .collect_vec();
    order.replace(ir, second.op, new, old.iter().copied());
    ir.erase(second.op);
    old.into_iter().zip(ir.results(new)).for_each(|(old, new)| ir.replace_uses(old, new));
    ir.erase(first.op);
    ir.view(new)
}
