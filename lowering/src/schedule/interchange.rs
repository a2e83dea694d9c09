//! Orders the loops of a reduction as its input lies in memory. Other nests already follow their
//! output.

use std::cmp::Reverse;

use ir_core::Ir;
use ir_core::passes::Pass;
use itertools::Itertools;

use super::{for_each_hot_nest, replace_loops};
use crate::nest::{Access, Nest};

pub static INTERCHANGE_LOOPS: Pass = Pass::new(
    "interchange-loops",
    "InterchangeLoops",
    "orders the loops of a hot nest so that it reads memory in sequence",
    |module| for_each_hot_nest(module, interchange),
);

fn interchange(ir: &mut Ir, nest: Nest) {
    let moving = (0..nest.loops.len()).filter(|&level| nest.loops[level].trips > 1).collect_vec();
    let is_full = |access: &&Access| moving.iter().all(|&level| access.strides[level] > 0);
    let Some(leader) = nest.stores().chain(&nest.accesses).find(is_full) else { return };
    let order =
        moving.iter().copied().sorted_by_key(|&level| Reverse(leader.strides[level])).collect_vec();
    // A vector can be gathered, but not scattered.
    let Some(&innermost) = order.last().filter(|_| order != moving) else { return };
    if nest.stores().any(|store| store.strides[innermost] > 1) {
        return;
    }

    let order = (0..nest.loops.len()).filter(|level| !moving.contains(level)).chain(order.clone());
    let loops = order.map(|level| &nest.loops[level]).collect_vec();
    replace_loops(ir, &nest, &loops.iter().map(|each| each.trips).collect_vec(), |ir, counters| {
        loops.iter().zip(counters).for_each(|(old, &new)| ir.replace_uses(old.counter, new));
    });
}
