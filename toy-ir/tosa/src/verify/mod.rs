//! What must hold of each op on any target. As in MLIR, a rank or an extent that is not known fits
//! any other.

mod common;
mod movement;
mod strict;

use ir_core::Extent::{Dynamic, Fixed};
use ir_core::{Diagnostic, Ir, Op, ScalarKind, Shaped, Type, Verdict};

use self::common::{axis, broadcast, integer_bits, output_fits, same_elements, same_storage};
pub use self::movement::{concatenation, gather, reshape, reversal, slice, transposition};
pub use self::strict::strictly;
use crate::checked::Checked;
use crate::types::{quantized, shape_rank};

pub fn constant(ir: &Ir, op: Op) -> Verdict {
    let op = Checked { ir, op };
    let values = values_type(op)?;
    let output = op.output();
    let [stored, given] = [values.extents, output.extents].map(Option::unwrap_or_default);
    op.require(stored == given, || "must have the shape of its `values`".into())?;
    same_storage(op, values.element, output.element)
}

pub fn constant_shape(ir: &Ir, op: Op) -> Verdict {
    let rank = shape_rank(ir, ir.result_type(op)).unwrap_or_default();
    let op = Checked { ir, op };
    let values = values_type(op)?;
    let fits = match values.fixed_shape().as_deref() {
        Some(&[count]) => count == rank || (count, rank) == (1, 0),
        _ => false,
    };
    op.require(fits && values.element == Type::INDEX, || {
        format!("needs a `tensor<{rank}xindex>` as its `values`")
    })
}

pub fn elementwise(ir: &Ir, op: Op) -> Verdict {
    let count = ir.operands(op).len();
    let op = Checked { ir, op };
    (0..count).try_for_each(|i| same_elements(op, op.input(i).element, op.output().element))?;
    output_fits(op, broadcast(op, count)?)
}

pub fn cast(ir: &Ir, op: Op) -> Verdict {
    let op = Checked { ir, op };
    output_fits(op, op.input(0).extents)
}

pub fn comparison(ir: &Ir, op: Op) -> Verdict {
    let op = Checked { ir, op };
    same_elements(op, op.input(0).element, op.input(1).element)?;
    output_fits(op, broadcast(op, 2)?)
}

pub fn selection(ir: &Ir, op: Op) -> Verdict {
    let op = Checked { ir, op };
    (1..3).try_for_each(|index| same_elements(op, op.input(index).element, op.output().element))?;
    output_fits(op, broadcast(op, 3)?)
}

pub fn product(ir: &Ir, op: Op) -> Verdict {
    let op = Checked { ir, op };
    let [left, right, result] = [op.input(0), op.input(1), op.output()].map(|t| t.element);
    same_elements(op, left, right)?;
    if let Some(result_bits) = integer_bits(ir, result) {
        op.require(integer_bits(ir, left).is_some_and(|bits| bits <= result_bits), || {
            format!("cannot give `{}` from `{}`", ir.spell_type(result), ir.spell_type(left))
        })?;
    } else {
        same_elements(op, left, result)?;
        let shift = op.constant_number(2).unwrap_or_default();
        op.require(shift == 0.0, || format!("needs a shift of 0 for floats, not {shift}"))?;
    }
    // Of the result's shape MLIR checks only the rank.
    output_fits(op, broadcast(op, 2)?.map(|extents| extents.iter().map(|_| Dynamic).collect()))
}

pub fn negation(ir: &Ir, op: Op) -> Verdict {
    let op = Checked { ir, op };
    let input = op.input(0);
    let output = op.output().element;
    match [input.element, output].iter().all(|&element| quantized(ir, element).is_some()) {
        true => same_storage(op, input.element, output)?,
        false => same_elements(op, input.element, output)?,
    }
    zero_point(op, 1, input.element)?;
    zero_point(op, 2, input.element)?;
    output_fits(op, input.extents)
}

/// Like MLIR, this leaves the extents to [`strictly`].
pub fn matrix_product(ir: &Ir, op: Op) -> Verdict {
    let op = Checked { ir, op };
    let (left, right) = (op.input(0).element, op.input(1).element);
    let width = |element| quantized(ir, element).map(|stored| stored.bits);
    op.require(width(left) == width(right), || {
        "needs both operands quantized to one width, or neither".into()
    })?;
    zero_point(op, 2, left)?;
    zero_point(op, 3, right)
}

pub fn reduction(ir: &Ir, op: Op) -> Verdict {
    let op = Checked { ir, op };
    let input = op.input(0);
    let output = op.output();
    same_elements(op, input.element, output.element)?;
    let mut extents = input.extents.or(output.extents);
    let axis = axis(op, extents.as_ref())?;
    extents.iter_mut().for_each(|extents| extents[axis] = Fixed(1));
    output_fits(op, extents)
}

pub fn argmax(ir: &Ir, op: Op) -> Verdict {
    let op = Checked { ir, op };
    let is_integer = ir.scalar(op.output().element).is_some_and(|s| s.kind != ScalarKind::Float);
    op.require(is_integer, || "must give a tensor of integers".into())?;
    let Some(mut extents) = op.input(0).extents else { return Ok(()) };
    extents.remove(axis(op, Some(&extents))?);
    output_fits(op, Some(extents))
}

fn values_type(op: Checked) -> Result<Shaped, Diagnostic> {
    let ir = op.ir;
    let ty = ir.property(op.op, "values").and_then(|values| ir.type_of_any_value(values));
    ty.and_then(|ty| ir.shaped(ty))
        .ok_or_else(|| op.error("needs a `dense` tensor as its `values`"))
}

/// Operand `index` is the number that stands for zero in a tensor of `element`.
fn zero_point(op: Checked, index: usize, element: Type) -> Verdict {
    let own = op.input(index).element;
    same_storage(op, element, own)?;
    let value = op.constant_number(index).unwrap_or_default();
    op.require(value == 0.0 || integer_bits(op.ir, own) == Some(8), || {
        format!("takes a zero point other than 0 only for `i8`, and this one is {value}")
    })
}
