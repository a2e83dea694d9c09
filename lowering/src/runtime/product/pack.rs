//! Copies a block of a factor into panels, each of which is then read from start to end.

use ir_core::Type;

use super::Factor;
use crate::emit::{Emitter, Var, load, select};

/// `width` is that of a panel, and a multiple of `run`.
pub fn pack(e: &mut Emitter, factor: Factor<Var>, depth: Var, [width, run]: [u64; 2], room: Var) {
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
    e.when(contiguous.below(factor.extent), |e| {
        let end = e.eval((factor.extent + (width - 1)) / width * width);
        e.for_each(contiguous..end, run, |e, start| {
            let target = e.eval(room.at(start / width * width * depth + start % width));
            let lines = factor.lines(e, start, run);
            e.times(depth, |e, step| {
                let offset = e.eval(step * factor.depth_stride);
                let numbers =
                    e.vector_of(lines.iter().map(|line| load(Type::F64, line.at(offset))));
                e.store(target.at(step * width), numbers);
            });
        });
    });
}
