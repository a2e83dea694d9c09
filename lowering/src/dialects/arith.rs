//! Arithmetic on single numbers.

use ir_core::text::Piece::{Attributes, Text, TypedValue};
use ir_core::{
    Attribute, Builder, Constraint, Dialect, Ir, NewOp, Op, OpDef, Property, Traits, Type, Value,
};

use super::WITH_SHARED_TYPE;

pub static DIALECT: Dialect = Dialect::partial("arith", &[&CONSTANT, &ADDF, &SUBF, &MULF, &NEGF]);

pub static CONSTANT: OpDef = OpDef {
    traits: Traits::PURE.union(Traits::CONSTANT),
    results: &[Constraint {
        description: "`f64` or `index`",
        accepts: |_, ty| ty == Type::F64 || ty == Type::INDEX,
    }],
    properties: &[Property::any("value")],
    syntax: Some(&[Attributes, Text(" "), TypedValue("value")]),
    result_name: Some(|ir, op| match ir.integer_property(op, "value") {
        Some(value) => format!("c{value}"),
        None => "cst".to_owned(),
    }),
    verify: Some(verify_constant),
    ..OpDef::named("arith.constant")
};

pub static ADDF: OpDef = on_floats("arith.addf", &[Constraint::F64; 2]);
pub static SUBF: OpDef = on_floats("arith.subf", &[Constraint::F64; 2]);
pub static MULF: OpDef = on_floats("arith.mulf", &[Constraint::F64; 2]);
pub static NEGF: OpDef = on_floats("arith.negf", &[Constraint::F64]);

const fn on_floats(name: &'static str, operands: &'static [Constraint]) -> OpDef {
    OpDef {
        traits: Traits::PURE,
        operands,
        results: &[Constraint::F64],
        properties: const { &[Property::implied("fastmath", |_, _| "#arith.fastmath<none>".into())] },
        syntax: Some(WITH_SHARED_TYPE),
        ..OpDef::named(name)
    }
}

pub fn constant(builder: &mut Builder, value: Attribute) -> Value {
    let ty = builder.type_of_attribute(value);
    builder.value(NewOp::new(&CONSTANT).property("value", value).results(ty))
}

/// For the constants of any dialect.
pub(super) fn verify_constant(ir: &Ir, op: Op) -> ir_core::Verdict {
    let ty = ir.property(op, "value").and_then(|value| ir.type_of_attribute(value));
    match ty == Some(ir.result_type(op)) {
        true => Ok(()),
        false => Err(ir.error(op, "this constant's value must be a number of its result's type")),
    }
}
