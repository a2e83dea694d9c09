//! A dialect of our own, for what can go wrong only when the program runs.

use ir_core::passes::{Rewriter, Rewritten};
use ir_core::{
    Builder, Constraint, Dialect, Ir, NewOp, Op, OpDef, OpView, Property, Traits, Type, Value,
};

use super::arith;
use super::forms::CONVERSION;

pub static DIALECT: Dialect = Dialect { ops: &[&INTEGER], ..Dialect::named("check") };

/// An unused one may be dropped, but none may be moved to where it would not have run.
pub static INTEGER: OpDef = OpDef {
    summary: "a number as an index; ends the program unless it is whole and from `min` to `max`",
    traits: Traits::PURE,
    operands: &[Constraint {
        description: "`f64` or `index`",
        accepts: |_, ty| ty == Type::F64 || ty == Type::INDEX,
    }],
    results: &[Constraint::INDEX],
    properties: &[
        Property::integer("min").required_in_dictionary(),
        Property::integer("max").required_in_dictionary(),
        Property::string("what").required_in_dictionary(),
    ],
    syntax: Some(CONVERSION),
    verify: Some(|ir, op| {
        let is_exact = |name| {
            ir.integer_property(op, name).is_some_and(|end| (-MAX_EXACT..=MAX_EXACT).contains(&end))
        };
        ir.require(op, is_exact("min") && is_exact("max"), "the range must be within 2^53")
    }),
    patterns: &[fold],
    ..OpDef::named("check.integer")
};

/// Up to here, f64 holds every whole number.
pub const MAX_EXACT: i64 = 1 << 53;

/// The `what` of a subscript, whose extent is then `max + 1`.
pub const INDEX: &str = "index";

pub struct Integer {
    pub number: Value,
    pub min: i64,
    pub max: i64,
}

impl OpView for Integer {
    fn of(ir: &Ir, op: Op) -> Option<Self> {
        let number = ir.is(op, &INTEGER).then(|| ir.operand(op, 0))?;
        Some(Integer {
            number,
            min: ir.integer_property(op, "min")?,
            max: ir.integer_property(op, "max")?,
        })
    }
}

impl Integer {
    /// The number, if it is a constant that passes.
    pub fn constant(&self, ir: &Ir) -> Option<i64> {
        let passes = |number: &f64| {
            number.fract() == 0.0 && (self.min as f64..=self.max as f64).contains(number)
        };
        arith::as_float(ir, self.number).filter(passes).map(|number| number as i64)
    }

    /// `what` names the number in the message.
    pub fn build(self, builder: &mut Builder, what: &str) -> Value {
        let op = NewOp::new(&INTEGER)
            .operands([self.number])
            .property("min", builder.integer_attribute(self.min, Type::I64))
            .property("max", builder.integer_attribute(self.max, Type::I64))
            .property("what", builder.string_attribute(what));
        builder.value(op.result(Type::INDEX))
    }
}

/// Whether `op`, or anything inside it, may end the program.
pub fn may_fail(ir: &Ir, op: Op) -> bool {
    ir.walk(op).any(|inner| ir.is(inner, &INTEGER))
}

/// A constant that passes needs no check.
fn fold(rewriter: &mut Rewriter<'_>, op: Op) -> Option<Rewritten> {
    let known = rewriter.view::<Integer>(op)?.constant(rewriter)?;
    Some(rewriter.replace_with_new(op, |ir| {
        NewOp::new(&arith::CONSTANT)
            .property("value", ir.integer_attribute(known, Type::INDEX))
            .result(Type::INDEX)
    }))
}
