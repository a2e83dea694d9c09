//! What TOSA cannot express, said in Toy's terms.

use ir_core::{Diagnostic, Ir, Op, Type, Verdict};
use tosa::Level;
use toy_ir::dialect::{self as toy, Constant, Indexing, Range, Subscript};
use toy_source::wording::{grouped, spell_shape};

use super::TARGET;
use lowering::cannot_lower;

const LEVEL: Level = Level::EIGHT_K;
const MAX_EXACT: u64 = 1 << f32::MANTISSA_DIGITS;

/// Every tensor of `main` is the result of an op, so operands need no check of their own.
pub fn check(ir: &Ir, op: Op) -> Verdict {
    if !ir.regions(op).is_empty() {
        return Err(cannot_say(ir, op));
    }
    if largest_position(ir, op) > MAX_EXACT as f64 {
        let message =
            format!("this counts past {}, where f32 skips whole numbers", grouped(MAX_EXACT));
        return Err(ir.error(op, message).note("TOSA has no f64"));
    }
    ir.result_types(op).try_for_each(|ty| check_tensor(ir, op, ty))?;
    let Some(Constant { elements, .. }) = ir.view(op) else { return Ok(()) };
    ir.numbers(elements).try_for_each(|number| check_number(ir, op, number))
}

/// The error for an op that has no equivalent.
pub fn cannot_say(ir: &Ir, op: Op) -> Diagnostic {
    let reason = match ir.def(op) {
        _ if !ir.regions(op).is_empty() => {
            Some("TOSA's profiles have no loops or branches; `where` chooses between values")
        }
        def if *def == toy::RANDOM => {
            Some("TOSA's profiles have no 64-bit integers; `load` the numbers")
        }
        def if *def == toy::UPDATE => {
            Some("indices in a tensor may repeat, which `tosa.scatter` forbids")
        }
        _ => None,
    };
    cannot_lower(ir, op, TARGET).maybe_help(reason.map(str::to_owned))
}

/// Of those that the op gives or takes as floats, or lists in a constant.
fn largest_position(ir: &Ir, op: Op) -> f64 {
    if let Some(Range { start }) = ir.view(op) {
        let length = ir.element_count(ir.result_type(op)).unwrap_or_default();
        return start.abs().max(start + length as f64);
    }
    let Some(Indexing { source, subscripts, update }) = ir.view(op) else { return 0.0 };
    let axes = subscripts.iter().zip(ir.shape(ir.type_of(source)).unwrap_or_default());
    let counted = axes.filter(|(subscript, _)| match subscript {
        Subscript::Slice { step: -1 | 1, .. } | Subscript::Fixed(_) => update.is_some(),
        _ => true,
    });
    counted.map(|(_, &extent)| extent).max().unwrap_or_default() as f64
}

fn check_tensor(ir: &Ir, op: Op, ty: Type) -> Verdict {
    let Some(shape) = ir.shape(ty).filter(|_| toy::is_tensor(ir, ty)) else {
        let help = "it must give a tensor whose shape is known, as `-emit=mlir -opt` shows them";
        return Err(cannot_lower(ir, op, TARGET).help(help));
    };
    let max_elements = LEVEL.max_bytes / size_of::<f32>() as u64;
    let limit = if shape.len() > LEVEL.max_dimensions {
        format!("{} dimensions", LEVEL.max_dimensions)
    } else if ir.element_count(ty).is_none_or(|count| count > max_elements) {
        format!("{} elements", grouped(max_elements))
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
    let (min, max) = (f32::MIN_POSITIVE, f32::MAX);
    let message = format!("the number {number:e} is too {fault} for f32, and TOSA has no f64");
    let help = format!("besides 0, f32 holds magnitudes from {min:.1e} to {max:.1e}");
    Err(ir.error(op, message).help(help))
}
