//! Orders the loops of a hot op. The innermost is the one that fills vectors most cheaply, and the
//! others follow the largest operand through memory.

use std::cmp::Reverse;

use ir_core::passes::Pass;
use ir_core::{Builder, Ir};
use itertools::Itertools;
use lowering::dialects::linalg::{self, Generic, Linear};

use super::hot::each_hot_op;
use crate::cost::{body_cost, contracts, largest};
use crate::tiling::rebuild;
use crate::tuning::{LANES, Tuning};

pub static INTERCHANGE_LOOPS: Pass = Pass::new(
    "interchange-loops",
    "InterchangeLoops",
    "orders the loops of a hot op so that it reads memory in sequence",
    |module| each_hot_op(module, interchange),
)
.with_options(&[LANES]);

fn interchange(builder: &mut Builder, generic: &Generic, tuning: &Tuning) -> bool {
    let levels = 0..generic.loops.len();
    let Some(innermost) =
        levels.clone().rev().min_by_key(|&level| cost_along(builder, generic, level, tuning))
    else {
        return false;
    };
    let mut order = levels.clone().filter(|&level| level != innermost).collect_vec();
    // The loops of a product are as they should be: its panels, then its rows.
    if !contracts(builder, generic) {
        order.sort_by_key(|&level| Reverse(largest(generic).stride(builder, level).abs()));
    }
    order.push(innermost);
    if order.is_sorted() {
        return false;
    }
    let new_levels = levels.sorted_by_key(|&new| order[new]).collect_vec();
    let counters = new_levels.iter().copied().map(Linear::counter).collect_vec();
    let mut nest = generic.nest.clone();
    nest.loops = order.iter().map(|&level| generic.loops[level]).collect();
    nest.accesses_mut().for_each(|access| *access = access.substitute(&counters));
    rebuild(builder, generic, &nest, |inner, level| linalg::index(inner, new_levels[level]));
    true
}

/// Of a thousand iterations, if the vectors run along the loop at `level`.
fn cost_along(ir: &Ir, generic: &Generic, level: usize, tuning: &Tuning) -> u64 {
    let linalg::Loop { extent, is_reduction } = generic.loops[level];
    let moves = generic.accesses().map(|access| match access.stride(ir, level) {
        0 | 1 => 1,
        // Each lane is loaded by itself, and then put in its place.
        _ => 2 * tuning.lanes.min(extent),
    });
    let combining = if is_reduction { 2 * tuning.lanes } else { 0 };
    let vectors = extent.div_ceil(tuning.lanes);
    ((moves.sum::<u64>() + body_cost(ir, generic)) * vectors + combining).saturating_mul(1000)
        / extent
}
