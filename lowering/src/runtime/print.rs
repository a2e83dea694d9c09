//! `toy.print`, as loops around `printf`, or around something quicker that gives the same bytes.

use ir_core::Type;

use super::{libc, stdout};
use crate::dialects::llvm::{FPTOSI, SITOFP, TRUNC};
use crate::emit::{C, Emitter, Expr, Routine, Var, args, load, select, unpack};

/// From this many elements, the quicker way repays compiling it; and then, optimizing it.
const LEAST_FOR_QUICK_DIGITS: u64 = 1 << 13;
const LEAST_FOR_OPTIMIZED_DIGITS: u64 = 1 << 18;

pub fn print(e: &mut Emitter, buffer: Var, shape: &[u64]) {
    let count: u64 = shape.iter().product();
    if count >= LEAST_FOR_OPTIMIZED_DIGITS {
        e.symbols.mark_hot(&PRINT_NUMBER);
    }
    print_from(e, buffer, 0.into(), shape, count >= LEAST_FOR_QUICK_DIGITS);
}

// ANCHOR: print
/// Prints the part at `index` among those of this shape.
fn print_from(e: &mut Emitter, buffer: Var, index: Expr, shape: &[u64], is_long: bool) {
    let Some((&extent, inner)) = shape.split_first() else {
        let number = e.eval(load(Type::F64, buffer.at(index)));
        return if is_long { e.run(&PRINT_NUMBER, args![number]) } else { with_printf(e, number) };
    };
    e.times(extent, |e, counter| {
        print_from(e, buffer, index * extent + counter, inner, is_long);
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

static PRINT_NUMBER: Routine = Routine {
    name: "toy_print_number",
    inputs: &[C::Double],
    result: None,
    body: Some(print_number),
};

/// Counts in millionths, and leaves to `printf` the numbers for which that might not be exact.
fn print_number(e: &mut Emitter, parameters: &[Var]) {
    const DECIMALS: u64 = 6;
    const LONGEST: u64 = 32;
    let number = parameters[0];
    let is_small = e.eval(number.abs().below(1e12));
    let magnitude = e.eval(select(is_small, number.abs(), 0.0));
    let whole = e.eval(magnitude.cast(&FPTOSI, Type::I64));
    // Only the multiplication and the addition round, by far less than the margin below.
    let scaled = e.eval((magnitude - whole.cast(&SITOFP, Type::F64)) * 1e6 + 0.5);
    let decimals = e.eval(scaled.cast(&FPTOSI, Type::I64));
    let distance_from_middle = (scaled - decimals.cast(&SITOFP, Type::F64) - 0.5).abs();
    let is_clear_of_a_tie = distance_from_middle.below(0.499_999);
    e.when((is_small & is_clear_of_a_tie).equals(0), |e| {
        with_printf(e, number);
        e.finish(&[]);
    });

    // The text is written backwards, from its end.
    let text = e.local(LONGEST / 8);
    let put = |e: &mut Emitter, position: Expr, character: Expr| {
        let character = e.eval(character);
        e.store(text.at_byte(position), character.cast(&TRUNC, Type::I8));
    };
    let take_digit = |e: &mut Emitter, position: Expr, number: Var| {
        let rest = e.eval(number / 10);
        put(e, position, number - rest * 10 + b'0');
        rest
    };
    let space = LONGEST - 1;
    let point = space - DECIMALS - 1;
    let mut digits = e.eval(whole * 1_000_000 + decimals);
    for position in (point + 1..space).rev() {
        digits = take_digit(e, position.into(), digits);
    }
    put(e, space.into(), b' '.into());
    put(e, point.into(), b'.'.into());
    let first = [e.eval(point), digits];
    let start = e.repeat(&first, |e, state| {
        let [previous, digits] = unpack(state);
        let position = e.eval(previous - 1);
        let rest = take_digit(e, position.into(), digits);
        (rest.differs(0), vec![position, rest])
    })[0];
    // The minus sign is always there, and the sign bit says whether the text starts with it.
    put(e, start - 1, b'-'.into());
    let start = e.eval(start - (number.bits_as(Type::I64) >> 63));
    let stream = stdout::stream(e);
    e.run(&libc::FWRITE, args![text.at_byte(start), 1, Expr::from(LONGEST) - start, stream]);
    e.finish(&[]);
}
