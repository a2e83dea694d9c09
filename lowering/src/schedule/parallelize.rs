//! Cuts one loop of a long nest into tasks. Where that loop runs through the terms of a sum, each
//! task gets a sum of its own, and these are added up in order. The cuts depend only on the nest,
//! so no result depends on the number of threads.

use ir_core::Ir;
use ir_core::passes::Pass;

use super::{LANES, TASK, TILE, for_each_hot_nest};
use crate::dialects::memref;
use crate::nest::Nest;

pub static PARALLELIZE_LOOPS: Pass = Pass::new(
    "parallelize-loops",
    "ParallelizeLoops",
    "marks a loop of a long nest to be shared among the cores",
    |module| for_each_hot_nest(module, parallelize),
);

/// Starting and joining a thread takes about as long as a quarter of this many vectorized ops.
pub const LEAST_SHARED_WORK: u64 = 1 << 21;
const LEAST_WORK_IN_A_TASK: u64 = 1 << 18;

/// With this many, a thread that is held up does not hold up the end.
const ENOUGH_TASKS: u64 = 8;
const MOST_TASKS: u64 = 256;

/// A task runs this many iterations in a row, or else it would hop through memory.
const LEAST_STRETCH: u64 = 1024;

/// The nest has this many iterations for each partial sum that is added up afterwards.
const TRIPS_FOR_A_PARTIAL_SUM: u64 = 64;

fn parallelize(ir: &mut Ir, nest: Nest) {
    if nest.work() < LEAST_SHARED_WORK {
        return;
    }
    let tasks_at = |level: usize| nest.loops[level].trips.div_ceil(task_length(ir, &nest, level));
    // Of equally good loops, this takes the outermost.
    let best = (0..nest.loops.len()).rev().max_by_key(|&level| tasks_at(level).min(ENOUGH_TASKS));
    if let Some(level) = best
        && tasks_at(level) > 1
    {
        let length = task_length(ir, &nest, level);
        TASK.set(ir, &nest.loops[level], length);
    }
}

/// How many iterations of the loop at `level` would be one task.
fn task_length(ir: &Ir, nest: &Nest, level: usize) -> u64 {
    let each = &nest.loops[level];
    let inner_loops = &nest.loops[level + 1..];
    let trips_inside = inner_loops.iter().map(|inner| inner.trips).fold(1, u64::saturating_mul);
    let length = each.trips.div_ceil(most_tasks(ir, nest, level)).max(LEAST_STRETCH / trips_inside);
    // A task must not cut through a tile or a vector.
    length.next_multiple_of(TILE.of(ir, each).or(LANES.of(ir, each)).unwrap_or(1))
}

fn most_tasks(ir: &Ir, nest: &Nest, level: usize) -> u64 {
    let sums_in_a_task: u64 = nest
        .accumulators(ir, level)
        .iter()
        .filter_map(|accumulator| memref::element_count(ir, accumulator.store.element.memref))
        .sum();
    let by_sums = nest.trips().checked_div(sums_in_a_task * TRIPS_FOR_A_PARTIAL_SUM);
    let by_work = nest.work() / LEAST_WORK_IN_A_TASK;
    by_work.min(by_sums.unwrap_or(u64::MAX)).clamp(1, MOST_TASKS)
}
