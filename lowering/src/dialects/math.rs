//! Functions of a single number.

use ir_core::{Constraint, Dialect, OpDef};

use super::arith::on_floats;

pub static DIALECT: Dialect = Dialect::partial("math", &[&EXP, &LOG, &SQRT, &TANH, &ABSF]);

pub static EXP: OpDef = function("math.exp", "e to the power of a number");
pub static LOG: OpDef = function("math.log", "the natural logarithm");
pub static SQRT: OpDef = function("math.sqrt", "the square root");
pub static TANH: OpDef = function("math.tanh", "the hyperbolic tangent");
pub static ABSF: OpDef = function("math.absf", "the absolute value");

const fn function(name: &'static str, summary: &'static str) -> OpDef {
    on_floats(name, summary, &[Constraint::F64])
}
