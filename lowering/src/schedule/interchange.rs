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
    let (single, moving): (Vec<usize>, Vec<usize>) =
        (0..nest.loops.len()).partition(|&level| nest.loops[level].trips == 1);
    // The loops are to follow an access that all of them move, and a store if possible.
    let moves_with_all = |access: &&Access| moving.iter().all(|&level| access.strides[level] > 0);
    let Some(leader) = nest.stores().chain(nest.loads()).find(moves_with_all) else { return };
    let mut order = moving.clone();
    order.sort_by_key(|&level| Reverse(leader.strides[level]));

    let Some(&innermost) = order.last() else { return };
    // A vector can be gathered, but not scattered.
    let would_scatter = nest.stores().any(|store| store.strides[innermost] > 1);
    if order == moving || would_scatter {
        return;
    }

    let loops = single.iter().chain(&order).map(|&level| &nest.loops[level]).collect_vec();
    let extents = loops.iter().map(|each| each.trips).collect_vec();
    replace_loops(ir, &nest, &extents, |ir, counters| {
        for (old, &new) in loops.iter().zip(counters) {
            ir.replace_uses(old.counter, new);
        }
    });
}
