//! Which shapes fit together, and what to say when they do not.

use ir_core::{Ir, Mismatch, Op, Shape, Type, Verdict};
use smallvec::SmallVec;
use toy_source::wording::{counted, grouped, spell_shape};
use toy_source::{Diagnostic, Span, limits};

/// A tensor whose shape is known.
#[derive(Clone, Copy)]
pub struct KnownTensor {
    /// A ranked tensor type.
    pub ty: Type,
    /// Where the tensor was made.
    pub origin: Span,
}

// ANCHOR: broadcast
/// NumPy's rule: lined up from the last, extents are equal, or one is 1 or missing and is repeated.
pub fn broadcast(ir: &Ir, op: Op, shapes: &[&[u64]]) -> Result<Shape, Mismatch> {
    let (left, right) = (shapes[0], shapes[1]);
    let (longer, shorter) = if left.len() < right.len() { (right, left) } else { (left, right) };
    let mut shape = Shape::from(longer);
    for (extent, &other) in shape.iter_mut().rev().zip(shorter.iter().rev()) {
        if *extent == 1 {
            *extent = other;
        } else if other != 1 && other != *extent {
            return Err(no_broadcast(super::spelling(ir.def(op)), left, right));
        }
    }
    Ok(shape)
}
// ANCHOR_END: broadcast

fn no_broadcast(name: &str, left: &[u64], right: &[u64]) -> Mismatch {
    let help = match (left, right) {
        ([_, columns], [rows, _]) if name == "*" && columns == rows => {
            "`*` is element-wise; the matrix product is `@`".to_owned()
        }
        _ if left.iter().eq(right.iter().rev()) => {
            format!("`{name}` is element-wise; the shapes would fit if one side were transposed")
        }
        _ => format!(
            "`{name}` is element-wise: from the last, dimensions must be equal, or one of them 1"
        ),
    };
    let (left, right) = (spell_shape(left), spell_shape(right));
    let message = format!("`{name}` cannot combine shape {left} with shape {right}");
    Mismatch { message, help: Some(help) }
}

pub fn reshaped(from: &[u64], to: &[u64]) -> Result<Shape, Mismatch> {
    let [have, need] = [from, to].map(|shape| shape.iter().product::<u64>());
    if have == need || have == 1 {
        return Ok(to.into());
    }
    let (from, to) = (spell_shape(from), spell_shape(to));
    let have = counted(have as usize, "element");
    let need = grouped(need);
    let message =
        format!("cannot reshape from shape {from} to shape {to}: it has {have}, not {need}");
    let help = "a reshape keeps all the elements; only a single one can fill a shape";
    Err(Mismatch { message, help: Some(help.to_owned()) })
}

/// The shape of the result of `op`, if it has a rule, for operands with these shapes.
pub fn infer(ir: &Ir, op: Op, operands: &[KnownTensor]) -> Option<Result<Shape, Diagnostic>> {
    let rule = ir.def(op).infer_shape?;
    let shapes: SmallVec<_, 2> = operands.iter().filter_map(|each| ir.shape(each.ty)).collect();
    let declared = ir.shape(ir.result_type(op));
    let mismatch = match (rule(ir, op, &shapes), declared) {
        (Ok(shape), Some(declared)) if *shape != *declared => contradiction(&shape, declared),
        (Ok(shape), _) => match limits::check_shape(&shape) {
            Ok(()) => return Some(Ok(shape)),
            Err(message) => Mismatch { message, help: None },
        },
        (Err(mismatch), _) => mismatch,
    };
    Some(Err(explain(ir, op, operands, mismatch)))
}

/// For a value that turns out not to be what its type says.
pub fn contradiction(actual: &[u64], declared: &[u64]) -> Mismatch {
    let (actual, declared) = (spell_shape(actual), spell_shape(declared));
    Mismatch {
        message: format!("the shape here is {actual}, but the type says {declared}"),
        help: None,
    }
}

pub fn explain(ir: &Ir, op: Op, operands: &[KnownTensor], mismatch: Mismatch) -> Diagnostic {
    let sides: &[&str] =
        if operands.len() == 2 { &["left side", "right side"] } else { &["value"] };
    let error = ir.error(op, mismatch.message).here("does not fit").maybe_help(mismatch.help);
    sides.iter().zip(operands).fold(error, |error, (side, operand)| {
        let shape = spell_shape(ir.shape(operand.ty).unwrap_or_default());
        error.label(operand.origin, format!("the {side} gets its shape, {shape}, here"))
    })
}

/// Checks an op whose types all have shapes. The others are left to shape inference.
pub fn verify_shapes(ir: &Ir, op: Op) -> Verdict {
    let mut types = ir.operand_types(op).chain(ir.result_types(op));
    types.clone().try_for_each(|ty| verify_limits(ir, op, ty))?;
    if types.any(|ty| ty == Type::UNRANKED_TENSOR) {
        return Ok(());
    }
    let shaped = |value| KnownTensor { ty: ir.type_of(value), origin: ir.value_span(value) };
    let operands: SmallVec<_, 2> = ir.operands(op).map(shaped).collect();
    infer(ir, op, &operands).transpose().map(drop)
}

pub fn verify_limits(ir: &Ir, op: Op, ty: Type) -> Verdict {
    limits::check_shape(ir.shape(ty).unwrap_or_default()).map_err(|message| ir.error(op, message))
}
