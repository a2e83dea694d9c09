//! Makes loops over vectors of a hot op. Unlike LLVM's vectorizer, this knows which loops are parallel
//! and which sums may be reordered, so it takes no time.
//!
//! The unit is a *register tile*: some iterations of the innermost loop, times some *rows* of a loop
//! along which an input stands still. In a reduction the tile's sums stay in registers while its terms
//! stream past. That one scheme gives the kernel of a matrix product, of a matrix times a vector, and
//! of a sum along any axis.

use ir_core::passes::{CSE, Pass};
use ir_core::{Builder, Ir, Value};
use itertools::Itertools;
use lowering::dialects::layout::Layout;
use lowering::dialects::linalg::{Access, Generic, Linear};
use lowering::dialects::{arith, memref, scf, vector};
use toy_ir::dialect as toy;

use super::body::{Body, Piece, can_be_vectorized};
use super::hot::each_hot_op;
use crate::cost::{body_cost, contracts, footprint, is_streamed, largest};
use crate::tiling::for_each_tile;
use crate::tuning::{CACHE_BYTES, LANES, MIN_CHAIN, PREFETCH, REGISTERS, STREAMS, Tuning};

pub static VECTORIZE_LOOPS: Pass = Pass::new(
    "vectorize-loops",
    "VectorizeLoops",
    "makes loops over vectors of a hot op",
    |module| {
        let (ir, mut has_changed) = (&module.ir, false);
        let loads = ir.walk(module.op).filter(|&op| ir.is(op, &toy::LOAD));
        let loaded: u64 =
            loads.filter_map(|op| Some(Layout::of_type(ir, ir.result_type(op))?.bytes(ir))).sum();
        each_hot_op(module, |builder, generic, tuning| {
            let applies = !generic.loops.is_empty() && can_be_vectorized(builder, generic);
            if applies {
                let counters = vec![arith::index(builder, 0); generic.loops.len()];
                let ahead =
                    ahead(builder, generic, tuning).filter(|_| loaded >= tuning.cache_bytes);
                Tiles { ahead, ..Tiles::new(builder, generic, tuning) }
                    .parallel_loops(builder, 0, counters, 1);
            }
            has_changed |= applies;
            applies
        })?;
        // The rows of a tile have much in common.
        if has_changed { (CSE.run)(module) } else { Ok(()) }
    },
)
.with_options(&[LANES, REGISTERS, MIN_CHAIN, PREFETCH, CACHE_BYTES, STREAMS]);

struct Tiles<'a> {
    generic: &'a Generic,
    lanes: u64,
    /// Of the innermost loop, in iterations.
    width: u64,
    /// The level of the rows, and how many a tile has.
    rows: Option<(usize, u64)>,
    /// What the iterations will read later on.
    ahead: Option<Access>,
}

impl<'a> Tiles<'a> {
    fn new(ir: &Ir, generic: &'a Generic, tuning: &Tuning) -> Self {
        let innermost = generic.loops.len() - 1;
        let columns = generic.loops[innermost];
        let shared_along = |level: usize| {
            let shared = generic
                .inputs
                .iter()
                .filter(|input| input.follows(innermost) && !input.follows(level));
            shared
                .map(|input| (footprint(generic, input), level))
                .max()
                .filter(|_| !generic.loops[level].is_reduction)
        };
        let level = (0..innermost)
            .filter_map(shared_along)
            .max()
            .filter(|_| !generic.is_parallel())
            .map(|(_, level)| level);
        // The rows of a transposed read share its cache lines.
        let is_across = |access: &&Access| access.stride(ir, innermost).abs() > tuning.lanes as i64;
        let along = |access: &Access| {
            (0..innermost)
                .find(|&level| access.stride(ir, level) == 1 && !generic.loops[level].is_reduction)
        };
        let level = level.or_else(|| generic.inputs.iter().filter(is_across).find_map(along));
        let is_chain = body_cost(ir, generic) >= tuning.min_chain;
        let is_gathered =
            generic.accesses().any(|access| !matches!(access.stride(ir, innermost), 0 | 1));
        // In registers, for one row and for all. A quarter of them stay free for what is loaded.
        let (in_row, in_all) = match level {
            _ if is_gathered => (1, if is_chain { 2 } else { 8 }),
            None if generic.is_parallel() && !is_chain => (2, 2),
            None => (4, 4),
            Some(_) if is_chain => (1, 4),
            Some(_) if columns.is_reduction => (2, 8),
            Some(_) => (tuning.panel_width() / tuning.lanes, tuning.registers * 3 / 4),
        };
        let width = (in_row * tuning.lanes).min(columns.extent);
        let max_rows = (in_all / width.div_ceil(tuning.lanes)).clamp(1, 8);
        // A number of rows that leaves none over saves a second copy of the code.
        let divisor = |extent: u64| {
            (max_rows.div_ceil(3) * 2..=max_rows).rfind(|&rows| extent.is_multiple_of(rows))
        };
        let rows =
            level.map(|level| (level, divisor(generic.loops[level].extent).unwrap_or(max_rows)));
        Tiles { generic, lanes: tuning.lanes, width, rows, ahead: None }
    }

    /// The parallel loops from `level` on. The tile so far has `height` rows.
    fn parallel_loops(
        &self,
        builder: &mut Builder,
        level: usize,
        counters: Vec<Value>,
        height: u64,
    ) {
        let (loops, innermost) = (&self.generic.loops, self.generic.loops.len() - 1);
        let Some(level) = (level..loops.len()).find(|&level| !loops[level].is_reduction) else {
            return self.sum_along_lanes(builder, counters, height);
        };
        let rows = self.rows.filter(|&(own, _)| own == level).map(|(_, rows)| rows);
        let size = if level == innermost { self.width } else { rows.unwrap_or(1) };
        for_each_tile(builder, &scf::FOR, loops[level].extent, size, |inner, tile| {
            let mut counters = counters.clone();
            counters[level] = tile.start;
            match level == innermost {
                true => self.compute_tile(inner, counters, &self.pieces(height, 0, tile.size)),
                false => self.parallel_loops(
                    inner,
                    level + 1,
                    counters,
                    if rows.is_some() { tile.size } else { height },
                ),
            }
        });
    }

    // ANCHOR: tile
    /// Each lane has an element of the output to itself.
    fn compute_tile(&self, builder: &mut Builder, counters: Vec<Value>, pieces: &[Piece]) {
        let (mut body, outputs) = (Body::new(self.generic, &counters), &self.generic.outputs);
        let places = || pieces.iter().cartesian_product(outputs);
        let results = if self.generic.is_parallel() {
            pieces.iter().flat_map(|piece| body.evaluate(builder, piece, &[])).collect()
        } else {
            let sums = places().map(|(piece, output)| body.load(builder, output, piece)).collect();
            self.reduction_loops(builder, 0, counters.clone(), pieces, sums, 1)
        };
        places()
            .zip(results)
            .for_each(|((piece, output), vector)| body.store(builder, output, piece, vector));
    }
    // ANCHOR_END: tile

    /// The innermost loop is a reduction, so each lane has a part of the sum. They are combined at the
    /// end, and then once more for the iterations that fill no whole tile.
    fn sum_along_lanes(&self, builder: &mut Builder, counters: Vec<Value>, height: u64) {
        let extent = self.generic.loops[self.generic.loops.len() - 1].extent;
        let combiners = self.generic.combiners(builder).unwrap_or_default();
        let rest = extent % self.width;
        for (start, width, tiles) in
            [(0, self.width, extent / self.width), (extent - rest, rest, 1)]
        {
            let pieces = self.pieces(height, start, width);
            let places =
                || pieces.iter().cartesian_product(self.generic.outputs.iter().zip(&combiners));
            let mut identity = |piece: &Piece, number| {
                let number = arith::float(builder, number);
                vector::broadcast(builder, number, piece.width)
            };
            let sums = places()
                .map(|(piece, (_, combiner))| identity(piece, combiner.identity))
                .collect_vec();
            let sums = if sums.is_empty() {
                sums
            } else {
                self.reduction_loops(builder, 0, counters.clone(), &pieces, sums, tiles)
            };
            for ((piece, (output, combiner)), sum) in places().zip(sums) {
                let place = Body::new(self.generic, &counters).place(builder, output, piece, 0);
                let terms = [
                    memref::load(builder, output.array, place.clone()),
                    vector::reduce(builder, combiner.def, sum),
                ];
                let total = arith::apply(builder, combiner.def, &terms);
                memref::store(builder, total, output.array, place);
            }
        }
    }

    /// The reductions from `level` on, which carry `sums`. If the innermost is one, it takes `tiles` steps.
    fn reduction_loops(
        &self,
        builder: &mut Builder,
        level: usize,
        counters: Vec<Value>,
        pieces: &[Piece],
        sums: Vec<Value>,
        tiles: u64,
    ) -> Vec<Value> {
        let loops = &self.generic.loops;
        let Some(level) = (level..loops.len()).find(|&level| loops[level].is_reduction) else {
            let mut body = Body::new(self.generic, &counters);
            self.ahead
                .iter()
                .cartesian_product(pieces)
                .for_each(|(access, piece)| body.prefetch(builder, access, piece));
            let sums = sums.chunks(self.generic.outputs.len());
            return pieces
                .iter()
                .zip(sums)
                .flat_map(|(piece, sums)| body.evaluate(builder, piece, sums))
                .collect();
        };
        let (steps, step) =
            if level + 1 == loops.len() { (tiles, self.width) } else { (loops[level].extent, 1) };
        if steps == 1 {
            return self.reduction_loops(builder, level + 1, counters, pieces, sums, tiles);
        }
        let bounds = scf::up_to(builder, steps * step, step);
        let op = scf::counted_loop(builder, &scf::FOR, bounds, &sums, |inner, counter, sums| {
            let mut counters = counters;
            counters[level] = counter;
            self.reduction_loops(inner, level + 1, counters, pieces, sums.to_vec(), tiles)
        });
        builder.results(op).collect()
    }

    /// The vectors of a tile. LLVM spreads one over several registers only if its width is a power of 2.
    fn pieces(&self, height: u64, start: u64, width: u64) -> Vec<Piece> {
        let next = |left: u64| if left > self.lanes { 1 << left.ilog2() } else { left };
        let starts = std::iter::successors(Some(0), |&done| Some(done + next(width - done)))
            .take_while(|&done| done < width);
        let piece = |(row, done): (u64, u64)| {
            let mut first = (0..self.generic.loops.len()).map(Linear::counter).collect_vec();
            self.rows.into_iter().for_each(|(level, _)| first[level].constant = row as i64);
            first[self.generic.loops.len() - 1].constant = (start + done) as i64;
            Piece { first, width: next(width - done) }
        };
        (0..height).cartesian_product(starts.collect_vec()).map(piece).collect()
    }
}

/// A matrix times a vector reads each element once, from memory. The processor's own prefetching stops
/// at the end of each page, so this asks for the rows that come next.
fn ahead(ir: &Ir, generic: &Generic, tuning: &Tuning) -> Option<Access> {
    let mut matrix = largest(generic).clone();
    let is_in_sequence =
        is_streamed(generic, &matrix) && matrix.stride(ir, generic.loops.len() - 1) == 1;
    let (layout, rows) = (Layout::of(ir, matrix.array), matrix.subscripts.len().checked_sub(2)?);
    let row_bytes = (layout.strides()[rows] as u64 * layout.element_bytes(ir)).max(1);
    matrix.subscripts[rows].constant +=
        tuning.prefetch.div_ceil(row_bytes).max(tuning.streams) as i64;
    (is_in_sequence && contracts(ir, generic)).then_some(matrix)
}
