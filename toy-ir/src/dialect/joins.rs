//! The ops that join several tensors into one.

use ir_core::{Ir, Mismatch, Op, OpDef, OpView, Operands, Shape, Value};
use toy_source::wording::spell_shape;

use super::forms::binary;
use super::known;
use super::types::F64_TENSOR;

pub static STACK: OpDef = OpDef {
    operands: &[F64_TENSOR],
    more_operands: Some(F64_TENSOR),
    infer_shape: Some(stacked_shape),
    ..binary("toy.stack", "tensors of one shape, along a new first dimension")
};

pub static CONCAT: OpDef = OpDef {
    more_operands: Some(F64_TENSOR),
    infer_shape: Some(joined_shape),
    ..binary("toy.concat", "tensors end to end, along the axis that the last operand gives")
};

#[derive(Clone)]
pub struct Concat {
    pub inputs: Vec<Value>,
    /// Counted from the first.
    pub axis: usize,
}

impl OpView for Concat {
    fn of(ir: &Ir, op: Op) -> Option<Self> {
        let axis = ir.is(op, &CONCAT).then(|| known::with_operands(ir, op, concat_axis))??.ok()?;
        Some(Concat { inputs: ir.operands(op).take(ir.operands(op).len() - 1).collect(), axis })
    }
}

pub fn concat_axis(operands: &Operands) -> Result<usize, Mismatch> {
    let axis = known::integer(operands, operands.len() - 1, "the axis")
        .map_err(|mismatch| mismatch.help("the axis comes last: `concat(a, b, 0)`"))?;
    known::dimension("concat", axis, operands[0]).map_err(|mismatch| match operands[0] {
        [] => mismatch.help("`[a, b]` makes a vector of scalars"),
        _ => mismatch,
    })
}

fn stacked_shape(_: &Ir, _: Op, shapes: &Operands) -> Result<Shape, Mismatch> {
    if let Some(other) = shapes.iter().find(|shape| shape.iter().ne(shapes[0])) {
        let (first, other) = (spell_shape(shapes[0]), spell_shape(other));
        return Err(Mismatch::new(format!("cannot stack shape {first} with shape {other}"))
            .help("all that is between `[` and `]` has one shape; `concat` joins end to end"));
    }
    Ok([shapes.len() as u64].into_iter().chain(shapes[0].iter().copied()).collect())
}

fn joined_shape(_: &Ir, _: Op, operands: &Operands) -> Result<Shape, Mismatch> {
    let axis = concat_axis(operands)?;
    let mut shape = Shape::from(operands[0]);
    for &other in &operands[1..operands.len() - 1] {
        let agrees = |dimension| dimension == axis || shape[dimension] == other[dimension];
        if other.len() != shape.len() || !(0..shape.len()).all(agrees) {
            let (first, other) = (spell_shape(operands[0]), spell_shape(other));
            let message = format!("cannot join shape {first} and shape {other} along axis {axis}");
            return Err(Mismatch::new(message).help("all the other extents must be equal"));
        }
        shape[axis] += other[axis];
    }
    Ok(shape)
}
