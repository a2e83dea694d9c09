//! The ops that treat each element alike. Those of two operands broadcast, as in NumPy.

use ir_core::OpDef;

use super::forms::{binary, unary};

/// What Toy writes with a symbol.
pub const OPERATORS: &[&OpDef] = &[&ADD, &SUB, &MUL, &DIV, &NEG];

/// What Toy calls by name: `exp(a)` is `toy.exp`.
pub const FUNCTIONS: &[&OpDef] = &[&MAXIMUM, &EXP, &LOG, &SQRT, &TANH, &ABS];

pub static ADD: OpDef = binary("toy.add", "the sum");
pub static SUB: OpDef = binary("toy.sub", "the difference");
pub static MUL: OpDef = binary("toy.mul", "the element-wise product");
pub static DIV: OpDef = binary("toy.div", "the quotient");
pub static NEG: OpDef = unary("toy.neg", "flips the sign, that of zero too");

pub static MAXIMUM: OpDef = binary("toy.maximum", "the larger element, or NaN if either is");
pub static EXP: OpDef = unary("toy.exp", "e to the power of each element");
pub static LOG: OpDef = unary("toy.log", "the natural logarithm");
pub static SQRT: OpDef = unary("toy.sqrt", "the square root");
pub static TANH: OpDef = unary("toy.tanh", "the hyperbolic tangent");
pub static ABS: OpDef = unary("toy.abs", "the absolute value");
