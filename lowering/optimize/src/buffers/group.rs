//! A run of ops that can take one block of rows through all of them before the next block starts.
//!
//! Each op has one loop that goes through the rows. Wherever one op writes memory that another uses,
//! both must follow the rows along the same dimension of the same buffer.

use indexmap::IndexMap;
use ir_core::{Ir, Op, Traits, Value};
use itertools::Itertools;
use lowering::buffers::{Effect, Memory, effects, is_view, memory};
use lowering::dialects::linalg::{Access, Generic};
use lowering::dialects::{check, memref, scf};
use rustc_hash::FxHashMap;

use crate::cost::{footprint, largest, output_size, work};
use crate::walk::on_buffers;

/// A block's partial result is at most this fraction of its work, so adding them up costs little.
pub const WORK_FOR_A_PARTIAL: u64 = 256;

#[derive(Clone)]
pub struct Group {
    pub rows: u64,
    /// `linalg.generic`s, and loops around such, which then run inside each block.
    pub ops: Vec<Op>,
    /// Each `linalg.generic`, with the level of its loop through the rows.
    pub members: IndexMap<Op, (Generic, usize)>,
    touched: FxHashMap<Memory, Touch>,
}

#[derive(Clone, Copy)]
struct Touch {
    is_written: bool,
    /// The buffer and its dimension, if each row is touched only by its own iteration.
    by_rows: Option<(Value, usize)>,
}

impl Group {
    pub fn new(rows: u64) -> Group {
        Group { rows, ops: Vec::new(), members: IndexMap::new(), touched: FxHashMap::default() }
    }

    /// Gives whether `op` could join, along any of its loops.
    pub fn add(&mut self, ir: &Ir, op: Op) -> bool {
        let joins = match on_buffers(ir, op) {
            Some(generic) => self
                .best_level(ir, &generic, true)
                .is_some_and(|level| self.insert(ir, generic, level)),
            None => self.add_loop(ir, op),
        };
        self.ops.extend(joins.then_some(op));
        joins
    }

    pub fn add_along(&mut self, ir: &Ir, generic: Generic, level: usize) -> bool {
        let joins = self.fits(ir, &generic, level);
        self.ops.extend(joins.then_some(generic.op));
        joins && self.insert(ir, generic, level)
    }

    /// Whether `op` can run before all the ops so far.
    pub fn can_be_passed_by(&self, ir: &Ir, op: Op) -> bool {
        let is_quiet = ir.has_any(op, Traits::PURE | Traits::ALLOCATES)
            || ir.is(op, &memref::LOAD)
            || ir.is(op, &memref::STORE);
        let is_apart = |(buffer, effect)| {
            self.touched
                .get(&memory(ir, buffer))
                .is_none_or(|old| !old.is_written && effect == Effect::Read)
        };
        (is_quiet || on_buffers(ir, op).is_some()) && effects(ir, op).all(is_apart)
    }

    /// The buffers that the group writes row by row, each with its dimension.
    pub fn written_by_rows(&self) -> Vec<(Value, usize)> {
        self.touched
            .values()
            .filter(|touch| touch.is_written)
            .filter_map(|touch| touch.by_rows)
            .sorted()
            .collect()
    }

    /// A loop whose rounds keep the rows apart, as when each pixel of an image iterates by itself.
    fn add_loop(&mut self, ir: &Ir, op: Op) -> bool {
        let is_scalar = |inner| {
            ir.has(inner, Traits::PURE) && !is_view(ir, inner) && !check::may_fail(ir, inner)
        };
        let is_plain = |inner| {
            is_scalar(inner)
                || ir.is(inner, &memref::ALLOC)
                || ir.is(inner, &memref::DEALLOC)
                || ir.is(inner, &scf::YIELD)
        };
        if !ir.is(op, &scf::FOR) || !ir.results(op).is_empty() {
            return false;
        }
        let mut grown = Group { touched: self.touched.clone(), ..Group::new(self.rows) };
        let mut joins = |inner| {
            on_buffers(ir, inner).is_some_and(|it| {
                grown.best_level(ir, &it, false).is_some_and(|level| grown.insert(ir, it, level))
            })
        };
        // The next round reads what this one wrote, so no op may be at odds with itself either.
        let joins = ir.body_ops(op).all(|inner| is_plain(inner) || joins(inner))
            && !grown.members.is_empty()
            && effects(ir, op).all(|(buffer, _)| {
                grown
                    .touched
                    .get(&memory(ir, buffer))
                    .is_some_and(|it| !it.is_written || it.by_rows.is_some())
            });
        if joins {
            self.touched = grown.touched;
            self.members.extend(grown.members);
        }
        joins
    }

    /// Of the loops that fit, the one that follows most of the rows that are known.
    fn best_level(&self, ir: &Ir, generic: &Generic, may_reduce: bool) -> Option<usize> {
        let levels = (0..generic.loops.len())
            .filter(|&level| may_reduce || !generic.loops[level].is_reduction);
        let known = |&level: &usize| {
            let is_known = |(memory, new): &(Memory, Touch)| {
                new.by_rows.is_some()
                    && self.touched.get(memory).is_some_and(|old| old.by_rows == new.by_rows)
            };
            touches(ir, generic, level).iter().filter(|touch| is_known(touch)).count()
        };
        levels
            .filter(|&level| streams_along(ir, generic, level) && self.fits(ir, generic, level))
            .rev()
            .max_by_key(known)
    }

    fn fits(&self, ir: &Ir, generic: &Generic, level: usize) -> bool {
        let partials = output_size(generic);
        let can_be_cut = !generic.loops[level].is_reduction
            || generic.combiners(ir).is_some()
                && 2 * WORK_FOR_A_PARTIAL * partials <= work(ir, generic);
        let agrees = |(memory, new): (Memory, Touch)| {
            self.touched
                .get(&memory)
                .map(|old| old.and(new))
                .is_none_or(|both| !both.is_written || both.by_rows.is_some())
        };
        generic.loops[level].extent == self.rows
            && can_be_cut
            && !check::may_fail(ir, generic.op)
            && touches(ir, generic, level).into_iter().all(agrees)
    }

    fn insert(&mut self, ir: &Ir, generic: Generic, level: usize) -> bool {
        for (memory, new) in touches(ir, &generic, level) {
            self.touched.entry(memory).and_modify(|old| *old = old.and(new)).or_insert(new);
        }
        self.members.insert(generic.op, (generic, level)).is_none()
    }
}

/// Whether blocks along `level` would read the op's largest operand just once, and in long stretches.
/// If not, it is quicker by itself, cut along another loop.
fn streams_along(ir: &Ir, generic: &Generic, level: usize) -> bool {
    let (main, rows) = (largest(generic), generic.loops[level].extent);
    let per_row = footprint(generic, main) / rows;
    main.stride(ir, level).abs() > 1
        || main.follows(level) && (per_row == 1 || generic.is_parallel() && per_row < rows)
}

impl Touch {
    fn and(self, other: Touch) -> Touch {
        Touch {
            is_written: self.is_written || other.is_written,
            by_rows: self.by_rows.filter(|_| self.by_rows == other.by_rows),
        }
    }
}

fn touches(ir: &Ir, generic: &Generic, level: usize) -> Vec<(Memory, Touch)> {
    let by_rows = |access: &Access| {
        let moving = access
            .subscripts
            .iter()
            .enumerate()
            .filter(|(_, subscript)| subscript.factor(level) != 0);
        let (dimension, subscript) = moving.exactly_one().ok()?;
        subscript.as_counter().map(|_| (access.array, dimension))
    };
    let operands = generic.accesses().enumerate().map(|(position, access)| {
        (
            access.array,
            Touch { is_written: position >= generic.inputs.len(), by_rows: by_rows(access) },
        )
    });
    let gathered = generic.captures(ir).into_iter().filter(|&value| memref::is_buffer(ir, value));
    let all =
        operands.chain(gathered.map(|buffer| (buffer, Touch { is_written: false, by_rows: None })));
    all.map(|(buffer, touch)| (memory(ir, buffer), touch)).collect()
}
