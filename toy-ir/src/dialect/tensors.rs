//! Literals, and the ops that rearrange a tensor: each with its syntax, its shape rule and its
//! simplifications.

use ir_core::passes::{Rewriter, Rewritten};
use ir_core::text::Piece::{Attributes, Operand, OperandType, ResultType, Text, TypedValue};
use ir_core::{
    Attribute, AttributeData, Constraint, Elements, Ir, NewOp, Op, OpDef, OpView, Property, Traits,
    Type, Value, Verdict,
};

use super::forms::unary;
use super::{F64_TENSOR, shapes};

pub static CONSTANT: OpDef = OpDef {
    summary: "a literal",
    traits: Traits::PURE.union(Traits::CONSTANT),
    results: &[F64_TENSOR],
    properties: &[Property::new("value", "a `dense` tensor of f64", |value| {
        matches!(value, AttributeData::Dense { .. })
    })],
    syntax: Some(&[Attributes, Text(" "), TypedValue("value")]),
    verify: Some(verify_constant),
    ..OpDef::named("toy.constant")
};

// ANCHOR: transpose
pub static TRANSPOSE: OpDef = OpDef {
    infer_shape: Some(|_, _, shapes| Ok(shapes[0].iter().rev().copied().collect())),
    patterns: &[cancel_transposes],
    ..unary("toy.transpose", "reverses the dimensions")
};
// ANCHOR_END: transpose

pub static RESHAPE: OpDef = OpDef {
    results: &[Constraint {
        description: "a tensor of f64 with a fixed shape",
        accepts: |ir, ty| super::is_tensor(ir, ty) && ty != Type::UNRANKED_TENSOR,
    }],
    infer_shape: Some(|ir, op, shapes| {
        shapes::reshaped(shapes[0], ir.shape(ir.result_type(op)).unwrap_or_default())
    }),
    patterns: &[drop_identity, merge_reshapes, reshape_constant],
    ..unary("toy.reshape", "the same elements in another shape, or one element filling it")
};

/// Inlining makes one where it passes a tensor for a parameter of another type.
pub static CAST: OpDef = OpDef {
    syntax: Some(&[
        Text(" "),
        Operand(0),
        Attributes,
        Text(" : "),
        OperandType(0),
        Text(" to "),
        ResultType,
    ]),
    patterns: &[drop_identity],
    ..unary("toy.cast", "forgets or asserts a shape")
};

#[derive(Clone, Copy)]
pub struct Constant {
    pub ty: Type,
    pub elements: Elements,
}

#[derive(Clone, Copy)]
struct Transpose {
    input: Value,
}

#[derive(Clone, Copy)]
struct Reshape {
    input: Value,
    ty: Type,
}

impl Constant {
    /// `value` is a dense attribute.
    pub fn op(ir: &Ir, value: Attribute) -> NewOp {
        NewOp::new(&CONSTANT).property("value", value).results(ir.type_of_attribute(value))
    }
}

impl OpView for Constant {
    fn of(ir: &Ir, op: Op) -> Option<Self> {
        let value = ir.is(op, &CONSTANT).then(|| ir.property(op, "value"))??;
        ir.as_dense(value).map(|(ty, elements)| Constant { ty, elements })
    }
}

impl OpView for Transpose {
    fn of(ir: &Ir, op: Op) -> Option<Self> {
        ir.is(op, &TRANSPOSE).then(|| Transpose { input: ir.operand(op, 0) })
    }
}

impl OpView for Reshape {
    fn of(ir: &Ir, op: Op) -> Option<Self> {
        ir.is(op, &RESHAPE).then(|| Reshape { input: ir.operand(op, 0), ty: ir.result_type(op) })
    }
}

// ANCHOR: cancel
/// Reversing the dimensions twice restores the original tensor.
fn cancel_transposes(rewriter: &mut Rewriter<'_>, op: Op) -> Option<Rewritten> {
    let outer: Transpose = rewriter.view(op)?;
    let inner: Transpose = rewriter.producer(outer.input)?;
    Some(rewriter.replace(op, inner.input))
}
// ANCHOR_END: cancel

/// A reshape or a cast to the type that a value has already does nothing.
fn drop_identity(rewriter: &mut Rewriter<'_>, op: Op) -> Option<Rewritten> {
    let input = rewriter.operand(op, 0);
    (rewriter.type_of(input) == rewriter.result_type(op)).then(|| rewriter.replace(op, input))
}

/// Of two reshapes in a row, only the second matters.
fn merge_reshapes(rewriter: &mut Rewriter<'_>, op: Op) -> Option<Rewritten> {
    let outer: Reshape = rewriter.view(op)?;
    let inner: Reshape = rewriter.producer(outer.input)?;
    let merged = NewOp::new(&RESHAPE).operands([inner.input]).result(outer.ty);
    Some(rewriter.replace_with_new(op, |_| merged))
}

/// A reshaped constant is a constant, and shares the elements.
fn reshape_constant(rewriter: &mut Rewriter<'_>, op: Op) -> Option<Rewritten> {
    let Reshape { input, ty } = rewriter.view(op)?;
    let Constant { ty: input_type, elements } = rewriter.producer(input)?;
    shapes::reshaped(rewriter.shape(input_type)?, rewriter.shape(ty)?).ok()?;
    Some(rewriter.replace_with_new(op, |ir| {
        let value = ir.intern_attribute(AttributeData::Dense { ty, elements });
        Constant::op(ir, value)
    }))
}

fn verify_constant(ir: &Ir, op: Op) -> Verdict {
    let Some(Constant { ty, .. }) = ir.view(op) else { return Ok(()) };
    let result = ir.result_type(op);
    if !super::are_compatible(ir, ty, result) {
        let (value, result) = (ir.spell_type(ty), ir.spell_type(result));
        return Err(ir.error(op, format!("this constant's value is a `{value}`, not a `{result}`")));
    }
    shapes::verify_limits(ir, op, ty)
}
