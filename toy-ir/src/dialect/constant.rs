//! Literals.

use ir_core::text::Piece::{Attributes, Text, TypedValue};
use ir_core::{
    Attribute, AttributeData, Elements, Ir, NewOp, Op, OpDef, OpView, Property, Traits, Type,
    Verdict,
};
use toy_source::limits;

use super::types::{F64_TENSOR, are_compatible};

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

#[derive(Clone, Copy)]
pub struct Constant {
    pub ty: Type,
    pub elements: Elements,
}

impl Constant {
    /// `value` is a dense attribute.
    pub fn op(ir: &Ir, value: Attribute) -> NewOp {
        NewOp::new(&CONSTANT).property("value", value).results(ir.type_of_attribute(value))
    }

    /// `numbers` are all the elements, or one to repeat.
    pub fn of_numbers(ir: &mut Ir, shape: &[u64], numbers: &[f64]) -> NewOp {
        let ty = ir.tensor_type(shape);
        let value = ir.dense_attribute(ty, numbers);
        Constant::op(ir, value)
    }
}

impl OpView for Constant {
    fn of(ir: &Ir, op: Op) -> Option<Self> {
        let value = ir.is(op, &CONSTANT).then(|| ir.property(op, "value"))??;
        ir.as_dense(value).map(|(ty, elements)| Constant { ty, elements })
    }
}

fn verify_constant(ir: &Ir, op: Op) -> Verdict {
    let Some(Constant { ty, .. }) = ir.view(op) else { return Ok(()) };
    let result = ir.result_type(op);
    if !are_compatible(ir, ty, result) {
        let (value, result) = (ir.spell_type(ty), ir.spell_type(result));
        return Err(ir.error(op, format!("this constant's value is a `{value}`, not a `{result}`")));
    }
    verify_limits(ir, op, ty)
}

pub fn verify_limits(ir: &Ir, op: Op, ty: Type) -> Verdict {
    limits::check_shape(ir.shape(ty).unwrap_or_default()).map_err(|message| ir.error(op, message))
}
