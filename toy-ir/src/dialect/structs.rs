//! Structs. Every one starts as a literal, and no loop or branch carries one, so after inlining
//! they all fold away.

use ir_core::passes::{Rewriter, Rewritten};
use ir_core::text::Piece::{
    self, Attributes, FunctionType, Integer, Operand, OperandType, OperandsFrom, ResultType, Text,
};
use ir_core::{
    Attribute, Constraint, Ir, NewOp, Op, OpDef, OpView, Property, Traits, Type, Value, Verdict,
};
use toy_source::wording::counted;

use super::constant::{Constant, verify_limits};
use super::types::{STRUCT_TYPE, TENSOR_OR_STRUCT, are_compatible, field_type, field_types};

pub static STRUCT: OpDef = OpDef {
    summary: "a struct of computed values",
    traits: Traits::PURE,
    more_operands: Some(TENSOR_OR_STRUCT),
    results: &[ANY_STRUCT],
    syntax: Some(&[Text(" "), OperandsFrom(0), Attributes, Text(" : "), FunctionType]),
    verify: Some(verify_fields),
    ..OpDef::named("toy.struct")
};

pub static STRUCT_CONSTANT: OpDef = OpDef {
    summary: "a struct literal: an array of dense tensors and further arrays",
    traits: Traits::PURE.union(Traits::CONSTANT),
    results: &[ANY_STRUCT],
    properties: &[Property::array("value")],
    syntax: Some(&[Text(" "), Piece::Property("value"), Attributes, Text(" : "), ResultType]),
    verify: Some(|ir, op| {
        let value = ir.property(op, "value");
        value.map_or(Ok(()), |value| verify_value(ir, op, value, ir.result_type(op)))
    }),
    ..OpDef::named("toy.struct_constant")
};

pub static STRUCT_ACCESS: OpDef = OpDef {
    summary: "a field of a struct, by its position",
    traits: Traits::PURE,
    operands: &[ANY_STRUCT],
    results: &[TENSOR_OR_STRUCT],
    properties: &[Property::integer("index")],
    syntax: Some(&[
        Text(" "),
        Operand(0),
        Text("["),
        Integer("index"),
        Text("]"),
        Attributes,
        Text(" : "),
        OperandType(0),
        Text(" -> "),
        ResultType,
    ]),
    verify: Some(verify_access),
    patterns: &[access_constant, access_computed],
    ..OpDef::named("toy.struct_access")
};

const ANY_STRUCT: Constraint =
    Constraint { description: "a `!toy.struct`", accepts: |ir, ty| field_types(ir, ty).is_some() };

#[derive(Clone, Copy)]
pub struct StructAccess {
    pub input: Value,
    pub index: usize,
}

#[derive(Clone, Copy)]
struct StructConstant {
    value: Attribute,
}

impl StructAccess {
    pub fn op(self, ir: &mut Ir) -> NewOp {
        let index = ir.integer_attribute(self.index as i64, Type::I64);
        let field = field_type(ir, ir.type_of(self.input), self.index);
        NewOp::new(&STRUCT_ACCESS).operands([self.input]).results(field).property("index", index)
    }
}

impl OpView for StructAccess {
    fn of(ir: &Ir, op: Op) -> Option<Self> {
        let index = ir.is(op, &STRUCT_ACCESS).then(|| ir.integer_property(op, "index"))??;
        Some(StructAccess { input: ir.operand(op, 0), index: index.try_into().ok()? })
    }
}

impl OpView for StructConstant {
    fn of(ir: &Ir, op: Op) -> Option<Self> {
        let value = ir.is(op, &STRUCT_CONSTANT).then(|| ir.property(op, "value"))??;
        Some(StructConstant { value })
    }
}

// ANCHOR: access
/// A field of a constant is a constant.
fn access_constant(rewriter: &mut Rewriter<'_>, op: Op) -> Option<Rewritten> {
    let access: StructAccess = rewriter.view(op)?;
    let whole: StructConstant = rewriter.producer(access.input)?;
    let field = rewriter.as_array(whole.value)?[access.index];
    Some(rewriter.replace_with_new(op, |ir| match ir.as_array(field) {
        Some(_) => NewOp::new(&STRUCT_CONSTANT).property("value", field).result(ir.result_type(op)),
        None => Constant::op(ir, field),
    }))
}
// ANCHOR_END: access

/// A field of a computed struct is the value that it was made from.
fn access_computed(rewriter: &mut Rewriter<'_>, op: Op) -> Option<Rewritten> {
    let access: StructAccess = rewriter.view(op)?;
    let whole = rewriter.defining_op(access.input).filter(|&whole| rewriter.is(whole, &STRUCT))?;
    Some(rewriter.replace(op, rewriter.operand(whole, access.index)))
}

fn verify_fields(ir: &Ir, op: Op) -> Verdict {
    let fit = field_types(ir, ir.result_type(op)).is_some_and(|fields| {
        fields.len() == ir.operands(op).len()
            && fields.zip(ir.operand_types(op)).all(|(field, ty)| are_compatible(ir, field, ty))
    });
    ir.require(op, fit, "the operands of `toy.struct` must have the types of its fields")
}

fn verify_value(ir: &Ir, op: Op, value: Attribute, ty: Type) -> Verdict {
    match (ir.as_array(value), field_types(ir, ty), ir.as_dense(value)) {
        (Some(values), Some(types), _) if values.len() == types.len() => {
            values.iter().zip(types).try_for_each(|(&value, ty)| verify_value(ir, op, value, ty))
        }
        (Some(values), Some(types), _) => {
            let (values, fields) = (counted(values.len(), "value"), counted(types.len(), "field"));
            Err(ir.error(op, format!("this gives {values} to a struct with {fields}")))
        }
        (_, _, Some((actual, _))) if are_compatible(ir, actual, ty) => {
            verify_limits(ir, op, actual)
        }
        _ => {
            let value = ir.spell_attribute(value);
            let ty = ir.spell_type(ty);
            Err(ir.error(op, format!("a field of type `{ty}` cannot hold `{value}`")))
        }
    }
}

fn verify_access(ir: &Ir, op: Op) -> Verdict {
    let fields = ir.type_parameters(ir.operand_type(op, 0), &STRUCT_TYPE).unwrap_or_default();
    let index = ir.integer_property(op, "index").unwrap_or_default();
    match usize::try_from(index).ok().and_then(|index| fields.get(index)?.as_type()) {
        Some(field) if field == ir.result_type(op) => verify_limits(ir, op, field),
        Some(field) => {
            let (field, result) = (ir.spell_type(field), ir.spell_type(ir.result_type(op)));
            Err(ir.error(op, format!("field {index} is a `{field}`, not a `{result}`")))
        }
        None => {
            let fields = counted(fields.len(), "field");
            let error =
                ir.error(op, format!("there is no field {index} in a struct with {fields}"));
            Err(error.help("fields are numbered from 0"))
        }
    }
}
