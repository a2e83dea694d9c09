//! Arithmetic on single numbers.

use ir_core::text::Piece::{Attributes, Text, TypedValue};
use ir_core::{
    Attribute, Builder, Constraint, Dialect, Ir, NewOp, Op, OpDef, Property, Traits, Type, Value,
    Verdict,
};

use super::WITH_SHARED_TYPE;

pub static DIALECT: Dialect =
    Dialect::partial("arith", &[&CONSTANT, &ADDF, &SUBF, &MULF, &DIVF, &MAXIMUMF, &NEGF]);

pub static CONSTANT: OpDef = OpDef {
    summary: "a number or an index",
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

pub static ADDF: OpDef = on_floats("arith.addf", "the sum", &[Constraint::F64; 2]);
pub static SUBF: OpDef = on_floats("arith.subf", "the difference", &[Constraint::F64; 2]);
pub static MULF: OpDef = on_floats("arith.mulf", "the product", &[Constraint::F64; 2]);
pub static DIVF: OpDef = on_floats("arith.divf", "the quotient", &[Constraint::F64; 2]);
pub static MAXIMUMF: OpDef =
    on_floats("arith.maximumf", "the larger, or NaN if either is", &[Constraint::F64; 2]);
pub static NEGF: OpDef = on_floats("arith.negf", "flips the sign", &[Constraint::F64]);

/// Marks the op that adds a term to a `sum`, `max` or `@`, whose terms may come in any order.
pub const ANY_ORDER: &str = "toy.any_order";

/// The number that changes nothing, for the ops that can combine terms in any order.
pub fn identity(def: &OpDef) -> Option<f64> {
    match def {
        def if *def == ADDF => Some(0.0),
        def if *def == MAXIMUMF => Some(f64::NEG_INFINITY),
        _ => None,
    }
}

pub(super) const fn on_floats(
    name: &'static str,
    summary: &'static str,
    operands: &'static [Constraint],
) -> OpDef {
    OpDef {
        summary,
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
pub(super) fn verify_constant(ir: &Ir, op: Op) -> Verdict {
    let ty = ir.property(op, "value").and_then(|value| ir.type_of_any_value(value));
    let fits = ty == Some(ir.result_type(op));
    ir.require(op, fits, "this constant's value must be a number of its result's type")
}
