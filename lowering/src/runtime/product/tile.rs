//! The part of C that the registers hold.

use ir_core::Type;
use ir_core::builtin::Processor;

use super::{Factor, Matrix};
use crate::emit::C::{Long, Pointer};
use crate::emit::{Emitter, Expr, Routine, Var, load, unpack};
use crate::runtime::memory::{CACHE_LINE, NUMBER_BYTES};

/// Adds the product of a block of A and a packed block of B to C.
pub static MULTIPLY_BLOCK: Routine = Routine {
    name: "toy_multiply_block",
    inputs: &[Pointer, Long, Long, Long, Long, Pointer, Long, Long, Pointer, Long],
    result: None,
    body: Some(multiply_block),
    is_weak: false,
};

#[derive(Clone, Copy)]
pub struct Tile {
    pub rows: u64,
    /// In each row.
    vectors: u64,
    pub lanes: u64,
    /// The size of a block of B, which stays in the second cache while a panel of A stays in the
    /// first.
    pub block_depth: u64,
    pub block_columns: u64,
}

/// The panel that starts with row `n` of A is `n * panel_stride` numbers into it.
fn multiply_block(e: &mut Emitter, parameters: &[Var]) {
    let a = Factor::from_parts(&parameters[..4]);
    let [panel_stride, b, depth, columns, data, stride] = unpack(&parameters[4..]);
    let c = Matrix { data, stride };
    let tile = Tile::of(e.symbols.processor);
    let zero = e.eval(0);
    e.for_each(zero..a.extent, tile.rows, |e, row| {
        let rows = e.eval((a.extent - row).min(tile.rows));
        let panel = Factor { data: e.eval(a.data.at(row * panel_stride)), extent: rows, ..a };
        let lines = panel.lines(e, zero, tile.rows);
        e.for_each(zero..columns, tile.columns(), |e, column| {
            let b = e.eval(b.at(column * depth));
            let c = c.starting_at(e, row, column);
            tile.prefetch(e, c);
            let sums = tile.multiply(e, &lines, a.depth_stride, b, depth);
            let columns = e.eval((columns - column).min(tile.columns()));
            tile.add(e, &sums, rows, columns, c);
        });
    });
    e.finish(&[]);
}

impl Tile {
    /// It leaves registers for a row of B and a number of A, and for a product if there is no FMA.
    /// Processors with more registers have larger caches too.
    pub fn of(Processor { lanes, vector_registers }: Processor) -> Tile {
        match vector_registers {
            32.. => Tile { rows: 8, vectors: 3, lanes, block_depth: 384, block_columns: 192 },
            _ => Tile { rows: 6, vectors: 2, lanes, block_depth: 256, block_columns: 96 },
        }
    }

    pub fn columns(self) -> u64 {
        self.vectors * self.lanes
    }

    /// Gives the vectors of the tile, row by row. `a` has the start of each row.
    fn multiply(self, e: &mut Emitter, a: &[Var], stride: Var, b: Var, depth: Var) -> Vec<Var> {
        let vector = e.builder.vector_type(self.lanes, Type::F64);
        let zeros = vec![e.eval_as(0.0.into(), vector); (self.rows * self.vectors) as usize];
        e.fold(0.into()..Expr::from(depth), 1, &zeros, |e, step, sums| {
            let offset = e.eval(step * stride);
            let b = e.eval(b.at(step * self.columns()));
            let of_b: Vec<Var> =
                (0..self.vectors).map(|n| e.eval(load(vector, b.at(n * self.lanes)))).collect();
            let mut next = Vec::new();
            for (line, sums) in a.iter().zip(sums.chunks(of_b.len())) {
                let of_a = e.eval(load(Type::F64, line.at(offset)));
                let of_a = e.splat(of_a, self.lanes);
                for (&of_b, &sum) in of_b.iter().zip(sums) {
                    next.push(e.eval(of_a.mul_add(of_b, sum)));
                }
            }
            next
        })
    }

    /// At an edge of C, fewer rows or columns count than the tile has.
    fn add(self, e: &mut Emitter, sums: &[Var], rows: Var, columns: Var, c: Matrix) {
        let add_to = |e: &mut Emitter, target: Var, term: Var| {
            e.store(target, load(e.type_of(term), target) + term);
        };
        let is_whole = e.eval(rows.equals(self.rows) & columns.equals(self.columns()));
        e.when(is_whole, |e| {
            for (index, &sum) in (0..).zip(sums) {
                let target =
                    c.starting_at(e, index / self.vectors, index % self.vectors * self.lanes);
                add_to(e, target.data, sum);
            }
        });
        e.when(is_whole.equals(0), |e| {
            let spilled = e.local(self.rows * self.columns());
            for (index, &sum) in (0..).zip(sums) {
                e.store(spilled.at(index * self.lanes), sum);
            }
            e.times(rows, |e, row| {
                e.times(columns, |e, column| {
                    let sum = e.eval(load(Type::F64, spilled.at(row * self.columns() + column)));
                    let target = c.starting_at(e, row, column);
                    add_to(e, target.data, sum);
                });
            });
        });
    }

    /// C then arrives while its tile is computed. It does no harm to ask for what is past the end.
    fn prefetch(self, e: &mut Emitter, c: Matrix) {
        let [for_writing, keeping, as_data] = [1, 3, 1].map(|flag| e.c_int(flag));
        for row in 0..self.rows {
            let start = c.starting_at(e, row, 0).data;
            for offset in (0..=self.columns() * NUMBER_BYTES).step_by(CACHE_LINE as usize) {
                let address = e.eval(start.at_byte(offset));
                e.call_outside("llvm.prefetch.p0", &[address, for_writing, keeping, as_data], None);
            }
        }
    }
}
