//! `toy.print`, as loops around `printf`.

use ir_core::Value;

use super::emitter::Emitter;
use super::libc::{Function, Text};
use crate::dialects::llvm;

pub fn print(emitter: &mut Emitter, buffer: Value, shape: &[u64]) {
    print_from(emitter, buffer, shape, &mut Vec::new());
}

/// Loops over the dimensions that have no subscript yet.
fn print_from(emitter: &mut Emitter, buffer: Value, shape: &[u64], subscripts: &mut Vec<Value>) {
    let Some(&extent) = shape.get(subscripts.len()) else {
        let address = emitter.element_address(buffer, shape, subscripts);
        let number = emitter.load(address);
        return print_number(emitter, number);
    };
    emitter.counted_loop(0..extent as i64, |emitter, counter| {
        subscripts.push(counter);
        print_from(emitter, buffer, shape, subscripts);
        if subscripts.len() < shape.len() {
            let newline = emitter.text(Text::Newline);
            emitter.call_libc(Function::Printf, &[newline]);
        }
        subscripts.pop();
    });
}

/// `printf` shows the sign of a NaN, which depends on the processor and on what LLVM folds.
fn print_number(emitter: &mut Emitter, number: Value) {
    let plain_nan = emitter.builder.float_attribute(f64::NAN.copysign(1.0));
    let plain_nan = emitter.constant(plain_nan);
    let is_nan = emitter.compare(&llvm::FCMP, "uno", [number, number]);
    let number = emitter.arithmetic(&llvm::SELECT, &[is_nan, plain_nan, number]);
    let format = emitter.text(Text::Number);
    emitter.call_libc(Function::Printf, &[format, number]);
}
