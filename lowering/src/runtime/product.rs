//! `C += A B`, blocked for the caches and the registers in the manner of Goto and van de Geijn.
//!
//! Blocks of A and B are first packed, that is, copied in the order in which they will be read. So
//! the operands may have any strides. A tile of C then stays in registers while a panel of each
//! streams past. Every element sums its terms in one order, however the threads share the work.

use ir_core::Type;
use ir_core::builtin::Processor;

use super::memory::{self, CACHE_LINE};
use super::threads::{THREAD_COUNT, in_parallel};
use crate::emit::{C, Emitter, Expr, Routine, Var, args, load, select};

/// A panel of A, of this depth, stays in the first cache; a block of B stays in the second.
const BLOCK_DEPTH: u64 = 384;
const BLOCK_COLUMNS: u64 = 192;
const BLOCK_ROWS: u64 = 1008;

/// A thread is worth starting for this many multiplications.
const LEAST_TERMS_IN_A_TASK: u64 = 1 << 21;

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
    let spread =
        |factor: Factor<u64>| args![factor.data, factor.extent, factor.stride, factor.depth_stride];
    e.run(&MULTIPLY, [args![tasks], spread(a), spread(b), args![depth, c]].concat());
}

static MULTIPLY: Routine = {
    use C::{Long, Pointer};
    Routine {
        name: "toy_multiply",
        inputs: &[Long, Pointer, Long, Long, Long, Pointer, Long, Long, Long, Long, Pointer],
        result: None,
        body: Some(share_out),
    }
};

/// The part of C that the registers hold.
#[derive(Clone, Copy)]
struct Tile {
    rows: u64,
    /// In each row.
    vectors: u64,
    lanes: u64,
}

/// A block of a factor, as packed: panels of a tile's width, each in order of depth.
#[derive(Clone, Copy)]
struct Packed {
    data: Var,
    extent: Var,
}

impl Tile {
    /// It leaves registers for a row of B and a number of A, and for a product if there is no FMA.
    fn of(Processor { lanes, vector_registers }: Processor) -> Tile {
        let (rows, vectors) = if vector_registers >= 32 { (8, 3) } else { (6, 2) };
        Tile { rows, vectors, lanes }
    }

    fn columns(self) -> u64 {
        self.vectors * self.lanes
    }
}

impl Factor<Var> {
    fn from_parts(parts: &[Var]) -> Self {
        Factor { data: parts[0], extent: parts[1], stride: parts[2], depth_stride: parts[3] }
    }

    fn below(self, e: &mut Emitter, level: Var) -> Self {
        Factor { data: e.eval(self.data.at(level * self.depth_stride)), ..self }
    }

    /// At most `extent` of it, from `start` on.
    fn part(self, e: &mut Emitter, start: Var, extent: impl Into<Expr>) -> Self {
        let data = e.eval(self.data.at(start * self.stride));
        Factor { data, extent: e.eval((self.extent - start).min(extent)), ..self }
    }
}

/// Gives each thread a band of C, across its longer side.
fn share_out(e: &mut Emitter, parameters: &[Var]) {
    let (tasks, product) =
        (e.eval(THREAD_COUNT.call(args![]).min(parameters[0])), &parameters[1..]);
    let tile = Tile::of(e.symbols.processor);
    let (rows, columns) = (product[1], product[5]);
    let is_wide = e.eval(columns.above(rows));
    let granule = e.eval(select(is_wide, tile.columns(), tile.rows));
    let side = e.eval(select(is_wide, columns, rows));
    let band = e.eval(((side - 1) / (tasks * granule) + 1) * granule);
    let tasks = e.eval((side - 1) / band + 1);

    in_parallel(e, tasks, &[&[is_wide, band], product].concat(), |e, task, captured| {
        let &[is_wide, band, ref factors @ .., depth, c] = captured else { unreachable!() };
        let (a, b) = (Factor::from_parts(factors), Factor::from_parts(&factors[4..]));
        let start = e.eval(task * band);
        let (row, column) = (e.eval(select(is_wide, 0, start)), e.eval(select(is_wide, start, 0)));
        let c = Matrix { data: c, stride: b.extent }.from(e, row, column);
        let a = a.part(e, row, select(is_wide, a.extent, band));
        let b = b.part(e, column, select(is_wide, band, b.extent));
        multiply_blocks(e, tile, [a, b], depth, c);
    });
    e.finish(&[]);
}

#[derive(Clone, Copy)]
struct Matrix {
    data: Var,
    stride: Var,
}

impl Matrix {
    fn from(self, e: &mut Emitter, row: Var, column: impl Into<Expr>) -> Matrix {
        Matrix { data: e.eval(self.data.at(row * self.stride + column)), ..self }
    }
}

fn multiply_blocks(e: &mut Emitter, tile: Tile, [a, b]: [Factor<Var>; 2], depth: Var, c: Matrix) {
    let room_for_b = memory::allocate(e, (BLOCK_COLUMNS + BLOCK_ROWS) * BLOCK_DEPTH * 8);
    let (room_for_a, zero) = (e.eval(room_for_b.at(BLOCK_COLUMNS * BLOCK_DEPTH)), e.eval(0));
    e.for_each(zero..a.extent, BLOCK_ROWS, |e, row| {
        let a = a.part(e, row, BLOCK_ROWS);
        e.for_each(zero..depth, BLOCK_DEPTH, |e, level| {
            let depth = e.eval((depth - level).min(BLOCK_DEPTH));
            let a = a.below(e, level);
            let a = pack(e, a, depth, [tile.rows, tile.rows], room_for_a);
            e.for_each(zero..b.extent, BLOCK_COLUMNS, |e, column| {
                let b = b.part(e, column, BLOCK_COLUMNS).below(e, level);
                let b = pack(e, b, depth, [tile.columns(), tile.lanes], room_for_b);
                let c = c.from(e, row, column);
                multiply_panels(e, tile, [a, b], depth, c);
            });
        });
    });
    memory::free(e, room_for_b);
}

/// `width` is that of a panel, and a multiple of `run`.
fn pack(
    e: &mut Emitter,
    factor: Factor<Var>,
    depth: Var,
    [width, run]: [u64; 2],
    room: Var,
) -> Packed {
    let (panel_row, zero) = (e.builder.vector_type(width, Type::F64), e.eval(0));
    let contiguous = e.eval(select(factor.stride.equals(1), factor.extent / width * width, 0));
    e.when(contiguous.above(0), |e| {
        e.times(depth, |e, step| {
            e.for_each(zero..contiguous, width, |e, start| {
                let source = factor.data.at(step * factor.depth_stride + start);
                e.store(room.at(start * depth + step * width), load(panel_row, source));
            });
        });
    });
    // The last panel is filled up with repeats, whose products are thrown away.
    e.when(contiguous.below(factor.extent), |e| {
        let (last, end) =
            (e.eval(factor.extent - 1), e.eval((factor.extent + (width - 1)) / width * width));
        e.for_each(contiguous..end, run, |e, start| {
            let target = e.eval(room.at(start / width * width * depth + start % width));
            let line = |lane| e.eval(factor.data.at((start + lane).min(last) * factor.stride));
            let lines: Vec<Var> = (0..run).map(line).collect();
            e.times(depth, |e, step| {
                let offset = e.eval(step * factor.depth_stride);
                let numbers =
                    e.vector_of(lines.iter().map(|line| load(Type::F64, line.at(offset))));
                e.store(target.at(step * width), numbers);
            });
        });
    });
    Packed { data: room, extent: factor.extent }
}

fn multiply_panels(e: &mut Emitter, tile: Tile, [a, b]: [Packed; 2], depth: Var, c: Matrix) {
    let (sums, zero) = (e.local(tile.rows * tile.columns()), e.eval(0));
    e.for_each(zero..a.extent, tile.rows, |e, row| {
        let rows = e.eval((a.extent - row).min(tile.rows));
        e.for_each(zero..b.extent, tile.columns(), |e, column| {
            let c = c.from(e, row, column);
            prefetch(e, c, rows, tile.columns());
            let panels = [e.eval(a.data.at(row * depth)), e.eval(b.data.at(column * depth))];
            multiply_tile(e, tile, panels, depth, sums);
            let columns = e.eval((b.extent - column).min(tile.columns()));
            add_tile(e, tile, sums, [rows, columns], c);
        });
    });
}

fn multiply_tile(e: &mut Emitter, tile: Tile, [a, b]: [Var; 2], depth: Var, result: Var) {
    let vector = e.builder.vector_type(tile.lanes, Type::F64);
    let zeros = vec![e.eval_as(0.0.into(), vector); (tile.rows * tile.vectors) as usize];
    let sums = e.fold(0.into()..Expr::from(depth), 1, &zeros, |e, step, sums| {
        let (a, b) = (e.eval(a.at(step * tile.rows)), e.eval(b.at(step * tile.columns())));
        let of_b: Vec<Var> =
            (0..tile.vectors).map(|n| e.eval(load(vector, b.at(n * tile.lanes)))).collect();
        let mut next = Vec::new();
        for (row, sums) in (0..).zip(sums.chunks(of_b.len())) {
            let of_a = e.eval(load(Type::F64, a.at(row)));
            let of_a = e.splat(of_a, tile.lanes);
            next.extend(of_b.iter().zip(sums).map(|(&of_b, &sum)| e.eval(of_a.mul_add(of_b, sum))));
        }
        next
    });
    for (index, sum) in (0..).zip(sums) {
        e.store(result.at(index * tile.lanes), sum);
    }
}

/// At an edge of C, fewer rows or columns count than the tile has.
fn add_tile(e: &mut Emitter, tile: Tile, sums: Var, [rows, columns]: [Var; 2], c: Matrix) {
    let whole_row = e.builder.vector_type(tile.columns(), Type::F64);
    e.times(rows, |e, row| {
        let (source, target) = (e.eval(sums.at(row * tile.columns())), c.from(e, row, 0).data);
        let add = |e: &mut Emitter, ty, column: Expr| {
            let target = e.eval(target.at(column.clone()));
            e.store(target, load(ty, target) + load(ty, source.at(column)));
        };
        e.when(columns.equals(tile.columns()), |e| add(e, whole_row, 0.into()));
        e.when(columns.below(tile.columns()), |e| {
            e.times(columns, |e, column| add(e, Type::F64, column.into()));
        });
    });
}

/// C then arrives while its tile is computed.
fn prefetch(e: &mut Emitter, c: Matrix, rows: Var, columns: u64) {
    let [for_writing, keeping, as_data] = [1, 3, 1].map(|flag| e.eval_as(flag.into(), Type::I32));
    e.times(rows, |e, row| {
        let start = c.from(e, row, 0).data;
        for offset in (0..=columns * 8).step_by(CACHE_LINE as usize) {
            let address = e.eval(start.at_byte(offset));
            e.call_outside("llvm.prefetch.p0", &[address, for_writing, keeping, as_data], None);
        }
    });
}
