//! `toy.print`, as loops around `printf`, or around something quicker that gives the same bytes.

use ir_core::Type;

use super::{libc, library};
use crate::emit::{Emitter, Expr, Var, args, load, select};

/// A shorter print takes under 0.2 ms, and its listing stays as the tutorial has it.
const MIN_ELEMENTS_FOR_LIBRARY: u64 = 1 << 10;

pub fn print(e: &mut Emitter, buffer: Var, shape: &[u64]) {
    if shape.iter().product::<u64>() < MIN_ELEMENTS_FOR_LIBRARY {
        return print_from(e, buffer, 0.into(), shape);
    }
    let is_left = library::try_to_print(e, buffer, shape);
    e.when(is_left, |e| print_from(e, buffer, 0.into(), shape));
}

// ANCHOR: print
/// Prints the part at `index` among those of this shape.
fn print_from(e: &mut Emitter, buffer: Var, index: Expr, shape: &[u64]) {
    let Some((&extent, inner)) = shape.split_first() else {
        let number = e.eval(load(Type::F64, buffer.at(index)));
        return with_printf(e, number);
    };
    e.times(extent, |e, counter| {
        print_from(e, buffer, index * extent + counter, inner);
        if !inner.is_empty() {
            e.run(&libc::PRINTF, args!["\n"]);
        }
    });
}
// ANCHOR_END: print

/// `printf` shows the sign of a NaN, which depends on the processor and on what LLVM folds.
fn with_printf(e: &mut Emitter, number: Var) {
    let number = select(number.differs(number), f64::NAN.copysign(1.0), number);
    e.run(&libc::PRINTF, args!["%f ", number]);
}
