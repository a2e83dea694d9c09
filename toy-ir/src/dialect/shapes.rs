//! Applies an op's shape rule, and says what is wrong if the shapes do not fit.

use ir_core::{Ir, Mismatch, Op, Operands, Shape, Type, Verdict};
use toy_source::wording::spell_shape;
use toy_source::{Diagnostic, Span, limits};

use super::constant::verify_limits;
use super::known;
use super::types::F64_TENSOR;

// ANCHOR: broadcast
/// NumPy's rule: lined up from the last, extents are equal, or one is 1 or missing and is repeated.
pub fn broadcast(left: &[u64], right: &[u64]) -> Option<Shape> {
    let (longer, shorter) = if left.len() < right.len() { (right, left) } else { (left, right) };
    let mut shape = Shape::from(longer);
    for (extent, &other) in shape.iter_mut().rev().zip(shorter.iter().rev()) {
        if *extent == 1 {
            *extent = other;
        } else if other != 1 && other != *extent {
            return None;
        }
    }
    Some(shape)
}
// ANCHOR_END: broadcast

/// The shape of the result of `op`, which has a rule.
pub fn infer(ir: &Ir, op: Op, operands: &Operands) -> Result<Shape, Mismatch> {
    let rule = ir.def(op).infer_shape.expect("the op has a shape rule");
    let shape = rule(ir, op, operands)?;
    match ir.shape(ir.result_type(op)) {
        Some(declared) if *shape != *declared => Err(contradiction(&shape, declared)),
        _ => limits::check_shape(&shape).map(|()| shape).map_err(Mismatch::new),
    }
}

/// For a value that turns out not to be what its type says.
pub fn contradiction(actual: &[u64], declared: &[u64]) -> Mismatch {
    let (actual, declared) = (spell_shape(actual), spell_shape(declared));
    Mismatch::new(format!("the shape here is {actual}, but the type says {declared}"))
}

/// `operand` gives the shape of the operand at a position, and where it got that shape.
pub fn explain<'a>(
    ir: &Ir,
    op: Op,
    mismatch: Mismatch,
    operand: impl Fn(usize) -> (&'a [u64], Span),
) -> Diagnostic {
    let constraints = ir.def(op).operands.iter();
    let sides: &[&str] =
        match constraints.take_while(|each| each.description == F64_TENSOR.description).count() {
            1 if ir
                .def(op)
                .more_operands
                .is_none_or(|more| more.description != F64_TENSOR.description) =>
            {
                &["value"]
            }
            2 => &["left side", "right side"],
            _ => &[],
        };
    let error = ir.error(op, mismatch.message).here("does not fit").maybe_help(mismatch.help);
    sides.iter().enumerate().fold(error, |error, (position, side)| {
        let (shape, origin) = operand(position);
        error.label(origin, format!("the {side} gets its shape, {}, here", spell_shape(shape)))
    })
}

/// Checks an op whose types all have shapes. The others are left to shape inference, as is an op
/// with an operand that is still to be worked out.
pub fn verify_shapes(ir: &Ir, op: Op) -> Verdict {
    let mut types = ir.operand_types(op).chain(ir.result_types(op));
    types.clone().try_for_each(|ty| verify_limits(ir, op, ty))?;
    if types.any(|ty| ty == Type::UNRANKED_TENSOR) {
        return Ok(());
    }
    let verdict = known::with_operands(ir, op, |operands| match infer(ir, op, operands) {
        Err(mismatch) if mismatch.unknown.is_none() => {
            let operand = |position| (operands[position], ir.value_span(ir.operand(op, position)));
            Err(explain(ir, op, mismatch, operand))
        }
        _ => Ok(()),
    });
    verdict.unwrap_or(Ok(()))
}
