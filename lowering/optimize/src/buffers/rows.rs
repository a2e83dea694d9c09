//! Finds the ops that the cores are to share: runs of them that can go through the same blocks of rows,
//! and then those that are left, one by one.

use std::cmp::Reverse;

use ir_core::passes::Pass;
use ir_core::{Block, Ir, Op, ValueMap};
use itertools::Itertools;
use lowering::dialects::linalg::{self, Generic};
use lowering::dialects::scf;

use super::blocks::{row_bytes, run_in_blocks};
use super::group::Group;
use crate::cost::{largest, total_work, work, work_of_all};
use crate::tuning::{
    BLOCK_BYTES, LANES, MAX_SKIPPED, MIN_SHARED, MIN_STRETCH, MIN_TASKS, PRODUCT_ROWS, REGISTERS,
    TILE_SIDE, Tuning,
};
use crate::walk::{blocks_in, each_function, generics_in, is_shared, on_buffers};

pub static FUSE_ROWS: Pass = Pass::new(
    "fuse-rows",
    "FuseRows",
    "takes blocks of rows through a run of large ops, so that they stay in the cache",
    |module| {
        let mut copies = ValueMap::default();
        each_function(module, |ir, function, tuning| {
            for block in blocks_in(ir, function) {
                // An outer run may have taken the block's loop in.
                if ir.last_op(block).is_some_and(|op| !is_shared(ir, op)) {
                    fuse_rows(ir, block, tuning, &mut copies);
                }
            }
        })
    },
)
.with_options(&[
    MIN_SHARED,
    BLOCK_BYTES,
    MIN_STRETCH,
    PRODUCT_ROWS,
    MAX_SKIPPED,
    MIN_TASKS,
    TILE_SIDE,
    LANES,
    REGISTERS,
]);

pub static PARALLELIZE_LOOPS: Pass = Pass::new(
    "parallelize-loops",
    "ParallelizeLoops",
    "cuts a long op into tasks, which the cores share",
    |module| {
        let mut copies = ValueMap::default();
        each_function(module, |ir, function, tuning| {
            for op in generics_in(ir, function) {
                let generic = on_buffers(ir, op)
                    .filter(|it| work(ir, it) >= tuning.min_shared && !is_shared(ir, op));
                if let Some(group) = generic.and_then(|generic| alone(ir, generic, tuning)) {
                    run_in_blocks(ir, &group, tuning, &mut copies);
                }
            }
        })
    },
)
.with_options(&[
    MIN_SHARED,
    BLOCK_BYTES,
    MIN_STRETCH,
    PRODUCT_ROWS,
    MIN_TASKS,
    TILE_SIDE,
    LANES,
    REGISTERS,
]);

fn fuse_rows(ir: &mut Ir, block: Block, tuning: &Tuning, copies: &mut ValueMap) {
    let ops = ir.ops(block).collect_vec();
    // Tiny ops stay in the cache anyway, and blocking 10,000 of them takes 0.5 s.
    let least = tuning.min_shared / tuning.max_skipped;
    if ops.iter().all(|&op| total_work(ir, op, tuning) < least) {
        return;
    }
    let mut next = 0;
    while next < ops.len() {
        let Some((group, length)) = grow(ir, &ops[next..], tuning) else {
            next += 1;
            continue;
        };
        // Rows that are too long for the cache gain nothing, and may be too few for the cores.
        let is_worthwhile = (group.members.len() > 1 || ir.is(group.ops[0], &scf::FOR))
            && work_of_all(ir, &group.ops, tuning) >= tuning.min_shared
            && row_bytes(ir, &group) <= tuning.block_bytes;
        if is_worthwhile {
            run_in_blocks(ir, &group, tuning, copies);
        }
        next +=
            if is_worthwhile || group.ops.len() as u64 > tuning.max_skipped { length } else { 1 };
    }
}

/// The longest run that starts with the first of `ops`, and how many of them it spans.
fn grow(ir: &Ir, ops: &[Op], tuning: &Tuning) -> Option<(Group, usize)> {
    let first = ir.body_ops(ops[0]).chain([ops[0]]).find_map(|op| on_buffers(ir, op))?;
    // A copy that is left alone may become a swap.
    let level = levels_from_outside(ir, &first)
        .into_iter()
        .next()
        .filter(|_| first.as_copy(ir).is_none())?;
    let mut group = Group::new(first.loops[level].extent);
    let starts =
        if first.op == ops[0] { group.add_along(ir, first, level) } else { group.add(ir, ops[0]) };
    let (mut length, mut skipped) = (starts.then_some(1)?, 0);
    for (position, &op) in ops.iter().enumerate().skip(1) {
        if group.add(ir, op) {
            (length, skipped) = (position + 1, 0);
            continue;
        }
        skipped += u64::from(ir.is(op, &linalg::GENERIC));
        if skipped > tuning.max_skipped || !group.can_be_passed_by(ir, op) {
            break;
        }
    }
    Some((group, length))
}

/// The outermost loop that has enough iterations to share, or else the longest.
fn alone(ir: &Ir, generic: Generic, tuning: &Tuning) -> Option<Group> {
    let mut levels = levels_from_outside(ir, &generic);
    levels.sort_by_key(|&level| Reverse(generic.loops[level].extent.min(tuning.min_tasks)));
    levels.into_iter().find_map(|level| {
        let mut group = Group::new(generic.loops[level].extent);
        group.add_along(ir, generic.clone(), level).then_some(group)
    })
}

/// The loops that run more than once, as the largest operand lies in memory.
fn levels_from_outside(ir: &Ir, generic: &Generic) -> Vec<usize> {
    let levels = (0..generic.loops.len()).filter(|&level| generic.loops[level].extent > 1);
    levels.sorted_by_key(|&level| Reverse(largest(generic).stride(ir, level).abs())).collect()
}
