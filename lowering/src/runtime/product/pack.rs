//! Copies a block of a factor into panels, each of which is then read from start to end.

use ir_core::Type;

use super::{Factor, Tile};
use crate::emit::C::{Long, Pointer};
use crate::emit::{Emitter, Routine, Var, load, select, unpack};

/// Takes the parts of a factor, its depth, and the room for the panels.
pub static PACK_LEFT: Routine = Routine {
    name: "toy_pack_left",
    inputs: &[Pointer, Long, Long, Long, Long, Pointer],
    result: None,
    is_weak: false,
    body: Some(|e, parameters| {
        let tile = Tile::of(e.symbols.processor);
        pack(e, parameters, tile.rows, tile.rows);
    }),
};

pub static PACK_RIGHT: Routine = Routine {
    name: "toy_pack_right",
    body: Some(|e, parameters| {
        let tile = Tile::of(e.symbols.processor);
        pack(e, parameters, tile.columns(), tile.lanes);
    }),
    ..PACK_LEFT
};

/// A panel has `width` lines. Where those do not lie side by side, they are gathered `run` at a
/// time, which divides `width`.
fn pack(e: &mut Emitter, parameters: &[Var], width: u64, run: u64) {
    let factor = Factor::from_parts(&parameters[..4]);
    let [depth, room] = unpack(&parameters[4..]);
    let panel_row = e.builder.vector_type(width, Type::F64);
    let zero = e.eval(0);
    let contiguous = e.eval(select(factor.stride.equals(1), factor.extent / width * width, 0));
    e.when(contiguous.above(0), |e| {
        e.times(depth, |e, step| {
            e.for_each(zero..contiguous, width, |e, start| {
                let source = factor.data.at(step * factor.depth_stride + start);
                e.store(room.at(start * depth + step * width), load(panel_row, source));
            });
        });
    });
    e.when(contiguous.below(factor.extent), |e| {
        let end = e.eval((factor.extent + (width - 1)) / width * width);
        e.for_each(contiguous..end, run, |e, start| {
            let target = e.eval(room.at(start / width * width * depth + start % width));
            let lines = factor.lines(e, start, run);
            e.times(depth, |e, step| {
                let offset = e.eval(step * factor.depth_stride);
                let numbers = lines.iter().map(|line| load(Type::F64, line.at(offset)));
                let numbers = e.vector_of(numbers.collect());
                e.store(target.at(step * width), numbers);
            });
        });
    });
    e.finish(&[]);
}
