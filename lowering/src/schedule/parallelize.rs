//! Cuts one loop of a long nest into tasks. Where that loop runs through the terms of a sum, each
//! task gets a sum of its own, and these are added up in order. The cuts depend only on the nest,
//! so no result depends on the number of threads.

use ir_core::Ir;
use ir_core::passes::Pass;

use super::{LANES, TASK, TILE, for_each_hot_nest};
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
    let work = nest.work();
    if work < LEAST_SHARED_WORK {
        return;
    }
    let most_tasks = (work / LEAST_WORK_IN_A_TASK).min(MOST_TASKS);
    let cuts = nest.loops.iter().enumerate().map(|(level, each)| {
        let accumulators = nest.accumulators(ir, level);
        let buffers = accumulators.iter().map(|each| ir.type_of(each.store.element.memref));
        let partial_sums: u64 = buffers.filter_map(|ty| ir.element_count(ty)).sum();
        let affordable = nest.trips().checked_div(partial_sums * TRIPS_FOR_A_PARTIAL_SUM);
        let tasks = most_tasks.min(affordable.unwrap_or(u64::MAX)).max(1);
        let granule = TILE.of(ir, each).or(LANES.of(ir, each)).unwrap_or(1);
        let inside =
            nest.loops[level + 1..].iter().map(|inner| inner.trips).fold(1, u64::saturating_mul);
        (each, each.trips.div_ceil(tasks).max(LEAST_STRETCH / inside).next_multiple_of(granule))
    });
    // Of equally good loops, the outermost.
    let best =
        cuts.rev().max_by_key(|(each, length)| each.trips.div_ceil(*length).min(ENOUGH_TASKS));
    if let Some((each, length)) = best.filter(|(each, length)| *length < each.trips) {
        TASK.set(ir, each, length);
    }
}
