//! Makes doubles in C order of any other elements, a tile at a time, on all the cores.

use ir_core::Type;

use super::header::{Encoding, Format};
use super::{Extents, extent};
use crate::dialects::func::Temperature;
use crate::dialects::llvm::{ASHR, FPEXT, SITOFP, TRUNC, UITOFP};
use crate::emit::{Emitter, Expr, Var, args, load, select, unpack};
use crate::runtime::threads::in_parallel;

const TILE_SIDE: u64 = 256;

pub fn convert(e: &mut Emitter, format: Format, shape: Extents, from: Var, to: Var) {
    let Format { encoding, is_fortran } = format;
    let Extents { extents, rank, count } = shape;
    // In C order, all the elements count as one row.
    let last_axis = e.eval(select(is_fortran, rank - 1, 0));
    let columns = e.eval(select(is_fortran, extent(extents, last_axis), count));
    let rows = e.eval(count / columns);
    let width = e.eval(select(is_fortran, TILE_SIDE, TILE_SIDE.pow(2)));
    let across = e.eval((columns - 1) / width + 1);
    let tiles = e.eval(((rows - 1) / TILE_SIDE + 1) * across);

    let mut captured = vec![encoding.kind, encoding.size, encoding.is_big_endian];
    captured.extend([from, to, extents, last_axis, rows, columns, width, across]);
    in_parallel(e, Temperature::Cold, tiles, &captured, |e, tile, captured| {
        let [kind, size, is_big_endian] = unpack(&captured[..3]);
        let [from, to, extents, last_axis, rows, columns, width, across] = unpack(&captured[3..]);
        let top = e.eval(tile / across * TILE_SIDE);
        let left = e.eval(tile % across * width);
        let bottom = e.eval((top + TILE_SIDE).min(rows));
        let width = e.eval((columns - left).min(width));
        // In Fortran order, the elements of a row lie as far apart as there are rows.
        let stride = e.eval(rows * size);
        e.for_each(top..bottom, 1, |e, row| {
            let first = start_of_row(e, row, extents, last_axis);
            let source = e.eval(from.at_byte(first * size + left * stride));
            let target = e.eval(to.at(row * columns + left));
            convert_run(e, Encoding { kind, size, is_big_endian }, source, stride, target, width);
        });
    });
}

/// The row's subscripts, from its last to its first, are the digits of where it starts.
fn start_of_row(e: &mut Emitter, row: Var, extents: Var, last_axis: Var) -> Var {
    let zero = e.eval(0);
    let last = e.fold(0.into()..last_axis + 1, 1, &[zero, row], |e, step, state| {
        let [start, subscripts] = unpack(state);
        let extent = e.eval(select(step.equals(0), 1, extent(extents, last_axis - step)));
        vec![e.eval(start * extent + subscripts % extent), e.eval(subscripts / extent)]
    });
    last[0]
}

/// Converts `count` elements that lie `stride` bytes apart.
fn convert_run(
    e: &mut Emitter,
    Encoding { kind, size, is_big_endian }: Encoding,
    source: Var,
    stride: Var,
    target: Var,
    count: Var,
) {
    let spare_bits = e.eval(Expr::from(64) - size * 8);
    // Reading the word that ends with an element never leaves the file, since a header precedes.
    let source = e.eval(source.at_byte(size - 8));
    let is_float = e.eval(kind.equals(b'f'));
    // Each is given the element in the top bits of a word.
    let mut convert_if = |applies: Expr, number: &dyn Fn(Expr) -> Expr| {
        e.when(applies, |e| {
            e.times(count, |e, index| {
                let word = e.eval(load(Type::I64, source.at_byte(index * stride)));
                let swapped = Expr::Intrinsic("bswap", args![word]) << spare_bits;
                e.store(target.at(index), number(select(is_big_endian, swapped, word)));
            });
        });
    };
    convert_if(is_float & size.equals(8), &|top| top.bits_as(Type::F64));
    convert_if(is_float & size.equals(4), &|top| {
        (top >> 32).cast(&TRUNC, Type::I32).bits_as(Type::F32).cast(&FPEXT, Type::F64)
    });
    convert_if(kind.equals(b'i'), &|top| {
        Expr::Binary(&ASHR, None, Box::new([top, spare_bits.into()])).cast(&SITOFP, Type::F64)
    });
    convert_if(kind.equals(b'u'), &|top| (top >> spare_bits).cast(&UITOFP, Type::F64));
    convert_if(kind.equals(b'b'), &|top| select((top >> spare_bits).equals(0), 0.0, 1.0));
}
