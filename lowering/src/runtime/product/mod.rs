//! `C += A B`, blocked for the caches and the registers in the manner of Goto and van de Geijn.
//!
//! A block of B is first packed, that is, copied in the order in which it will be read; and so is
//! one of A, if that is transposed. A tile of C then stays in registers while a panel of each
//! streams past. Every element sums its terms in one order, however the threads share the work.

mod pack;
mod tile;

use self::pack::{PACK_LEFT, PACK_RIGHT};
use self::tile::{MULTIPLY_BLOCK, Tile};
use super::library::{in_parallel, thread_count};
use super::memory::{self, NUMBER_BYTES};
use crate::dialects::func::Temperature;
use crate::emit::{C, Emitter, Expr, Routine, Var, args, select, unpack};

/// A thread is worth starting for this many multiplications.
const LEAST_TERMS_IN_A_TASK: u64 = 1 << 21;

/// Of A, at a time. It is a multiple of the rows of every tile.
const BLOCK_ROWS: u64 = 1008;

/// A factor, seen along its own dimension, which C has too, and along the one that is summed over.
#[derive(Clone, Copy)]
pub struct Factor<T> {
    pub data: Var,
    pub extent: T,
    pub stride: T,
    pub depth_stride: T,
}

/// `c` is contiguous.
pub fn multiply(e: &mut Emitter, [a, b]: [Factor<u64>; 2], depth: u64, c: Var) {
    let tasks = (a.extent * b.extent).saturating_mul(depth).div_ceil(LEAST_TERMS_IN_A_TASK);
    e.symbols.mark_hot(&MULTIPLY_BLOCK);
    e.symbols.mark_hot(&PACK_RIGHT);
    if a.stride == 1 {
        e.symbols.mark_hot(&PACK_LEFT);
    }
    e.run(&MULTIPLY, [args![tasks], a.parts(), b.parts(), args![depth, c]].concat());
}

/// Takes the most tasks that are worth making, the parts of A and of B, the depth, and C.
static MULTIPLY: Routine = {
    use C::{Long, Pointer};
    Routine {
        name: "toy_multiply",
        inputs: &[Long, Pointer, Long, Long, Long, Pointer, Long, Long, Long, Long, Pointer],
        result: None,
        body: Some(share_out),
        is_weak: false,
    }
};

impl<T: Into<Expr>> Factor<T> {
    /// As the arguments of a routine.
    fn parts(self) -> Vec<Expr> {
        vec![self.data.into(), self.extent.into(), self.stride.into(), self.depth_stride.into()]
    }
}

impl Factor<Var> {
    fn from_parts(parts: &[Var]) -> Self {
        let [data, extent, stride, depth_stride] = unpack(parts);
        Factor { data, extent, stride, depth_stride }
    }

    /// Without the first `level` steps of its depth.
    fn below(self, e: &mut Emitter, level: Var) -> Self {
        Factor { data: e.eval(self.data.at(level * self.depth_stride)), ..self }
    }

    /// At most `extent` of it, from `start` on.
    fn part(self, e: &mut Emitter, start: Var, extent: impl Into<Expr>) -> Self {
        let data = e.eval(self.data.at(start * self.stride));
        Factor { data, extent: e.eval((self.extent - start).min(extent)), ..self }
    }

    /// Where each of `count` lines starts. Past the end the last repeats, and what comes of that is
    /// thrown away.
    fn lines(self, e: &mut Emitter, first: Var, count: u64) -> Vec<Var> {
        let last = e.eval(self.extent - 1);
        let start = |line| self.data.at((first + line).min(last) * self.stride);
        (0..count).map(|line| e.eval(start(line))).collect()
    }
}

#[derive(Clone, Copy)]
struct Matrix {
    data: Var,
    stride: Var,
}

impl Matrix {
    fn starting_at(self, e: &mut Emitter, row: impl Into<Expr>, column: impl Into<Expr>) -> Matrix {
        Matrix { data: e.eval(self.data.at(row.into() * self.stride + column)), ..self }
    }
}

/// The parameters of `MULTIPLY` but the first.
struct Operands {
    a: Factor<Var>,
    b: Factor<Var>,
    depth: Var,
    c: Matrix,
}

impl Operands {
    fn from_parts(parts: &[Var]) -> Operands {
        let a = Factor::from_parts(&parts[..4]);
        let b = Factor::from_parts(&parts[4..8]);
        let [depth, data] = unpack(&parts[8..]);
        Operands { a, b, depth, c: Matrix { data, stride: b.extent } }
    }
}

/// Gives each thread a band of C, across its longer side.
fn share_out(e: &mut Emitter, parameters: &[Var]) {
    let threads = thread_count(e);
    let tasks = e.eval(threads.min(parameters[0]));
    let product = &parameters[1..];
    let Operands { a, b, .. } = Operands::from_parts(product);
    let (rows, columns) = (a.extent, b.extent);
    let tile = Tile::of(e.symbols.processor);
    let is_wide = e.eval(columns.above(rows));
    let granule = e.eval(select(is_wide, tile.columns(), tile.rows));
    let side = e.eval(select(is_wide, columns, rows));
    let band = e.eval(((side - 1) / (tasks * granule) + 1) * granule);
    let tasks = e.eval((side - 1) / band + 1);

    let captured = [&[is_wide, band], product].concat();
    in_parallel(e, Temperature::Cold, tasks, &captured, |e, task, captured| {
        let [is_wide, band] = unpack(&captured[..2]);
        let Operands { a, b, depth, c } = Operands::from_parts(&captured[2..]);
        let start = e.eval(task * band);
        let row = e.eval(select(is_wide, 0, start));
        let column = e.eval(select(is_wide, start, 0));
        let c = c.starting_at(e, row, column);
        let a = a.part(e, row, select(is_wide, a.extent, band));
        let b = b.part(e, column, select(is_wide, band, b.extent));
        multiply_blocks(e, tile, Operands { a, b, depth, c });
    });
    e.finish(&[]);
}

fn multiply_blocks(e: &mut Emitter, tile: Tile, Operands { a, b, depth, c }: Operands) {
    let Tile { block_depth, block_columns, .. } = tile;
    // A packed block of B, and then one of A.
    let bytes = (block_columns + BLOCK_ROWS) * block_depth * NUMBER_BYTES;
    let room = memory::allocate_untouched(e, bytes);
    let room_for_a = e.eval(room.at(block_columns * block_depth));
    let zero = e.eval(0);
    let is_transposed = e.eval(a.stride.equals(1));
    e.for_each(zero..a.extent, BLOCK_ROWS, |e, row| {
        e.for_each(zero..depth, block_depth, |e, level| {
            let depth = e.eval((depth - level).min(block_depth));
            let a = a.part(e, row, BLOCK_ROWS).below(e, level);
            e.when(is_transposed, |e| {
                e.run(&PACK_LEFT, [a.parts(), args![depth, room_for_a]].concat())
            });
            // A packed panel is a small transposed matrix.
            let panels = Factor {
                data: e.eval(select(is_transposed, room_for_a, a.data)),
                depth_stride: e.eval(select(is_transposed, tile.rows, a.depth_stride)),
                ..a
            };
            let panel_stride = e.eval(select(is_transposed, depth, a.stride));
            e.for_each(zero..b.extent, block_columns, |e, column| {
                let b = b.part(e, column, block_columns).below(e, level);
                e.run(&PACK_RIGHT, [b.parts(), args![depth, room]].concat());
                let c = c.starting_at(e, row, column);
                let rest = args![panel_stride, room, depth, b.extent, c.data, c.stride];
                e.run(&MULTIPLY_BLOCK, [panels.parts(), rest].concat());
            });
        });
    });
    memory::free(e, room);
}
