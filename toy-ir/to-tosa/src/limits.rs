//! What TOSA cannot express, said in Toy's terms.

use ir_core::{Ir, Op, Type, Verdict};
use tosa::Level;
use toy_ir::dialect::{self as toy, Constant};
use toy_source::wording::{grouped, spell_shape};

use super::TARGET;
use lowering::cannot_lower;

const LEVEL: Level = Level::EIGHT_K;

/// Every tensor of `main` is the result of an op, so operands need no check of their own.
pub fn check(ir: &Ir, op: Op) -> Verdict {
    ir.result_types(op).try_for_each(|ty| check_tensor(ir, op, ty))?;
    let Some(Constant { elements, .. }) = ir.view(op) else { return Ok(()) };
    ir.numbers(elements).try_for_each(|number| check_number(ir, op, number))
}

fn check_tensor(ir: &Ir, op: Op, ty: Type) -> Verdict {
    let Some(shape) = ir.shape(ty).filter(|_| toy::is_tensor(ir, ty)) else {
        let help = "it must give a tensor whose shape is known, as `-emit=mlir -opt` shows them";
        return Err(cannot_lower(ir, op, TARGET).help(help));
    };
    let most_elements = LEVEL.most_bytes / size_of::<f32>() as u64;
    let limit = if shape.len() > LEVEL.most_dimensions {
        format!("{} dimensions", LEVEL.most_dimensions)
    } else if ir.element_count(ty).is_none_or(|count| count > most_elements) {
        format!("{} elements", grouped(most_elements))
    } else {
        return Ok(());
    };
    let shape = spell_shape(shape);
    let error = ir.error(op, format!("the shape {shape} is over TOSA's limit of {limit}"));
    Err(error.note(format!("the export is for TOSA's level {}", LEVEL.name)))
}

/// A target may take a subnormal number for zero, and its reciprocal may be infinite.
fn check_number(ir: &Ir, op: Op, number: f64) -> Verdict {
    if (number as f32).is_normal() || number == 0.0 || !number.is_finite() {
        return Ok(());
    }
    let fault = if number.abs() < 1.0 { "small" } else { "large" };
    let (least, most) = (f32::MIN_POSITIVE, f32::MAX);
    let message = format!("the number {number:e} is too {fault} for f32, and TOSA has no f64");
    let help = format!("besides 0, f32 holds magnitudes from {least:.1e} to {most:.1e}");
    Err(ir.error(op, message).help(help))
}
