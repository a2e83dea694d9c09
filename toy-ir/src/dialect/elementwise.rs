//! The ops that treat each element alike. Those of several operands broadcast, as in NumPy.

use ir_core::OpDef;

use super::forms::{binary, unary};
use super::types::F64_TENSOR;

/// What Toy writes with a symbol.
#[rustfmt::skip]
pub const OPERATORS: &[&OpDef] = &[
    &ADD, &SUB, &MUL, &DIV, &NEG,
    &LESS, &LESS_EQUAL, &GREATER, &GREATER_EQUAL, &EQUAL, &NOT_EQUAL, &AND, &OR,
];

/// What Toy calls by name: `exp(a)` is `toy.exp`.
#[rustfmt::skip]
pub const FUNCTIONS: &[&OpDef] = &[
    &WHERE, &MAXIMUM, &MINIMUM, &POW,
    &ABS, &FLOOR, &SQRT, &EXP, &LOG, &TANH, &SIN, &COS, &ERF,
];

pub static ADD: OpDef = binary("toy.add", "the sum");
pub static SUB: OpDef = binary("toy.sub", "the difference");
pub static MUL: OpDef = binary("toy.mul", "the element-wise product");
pub static DIV: OpDef = binary("toy.div", "the quotient");
pub static NEG: OpDef = unary("toy.neg", "flips the sign, that of zero too");

pub static LESS: OpDef = binary("toy.less", "1 where the left is less, else 0");
pub static LESS_EQUAL: OpDef = binary("toy.less_equal", "1 where the left is less or equal");
pub static GREATER: OpDef = binary("toy.greater", "1 where the left is greater");
pub static GREATER_EQUAL: OpDef =
    binary("toy.greater_equal", "1 where the left is greater or equal");
pub static EQUAL: OpDef = binary("toy.equal", "1 where the two are equal");
pub static NOT_EQUAL: OpDef = binary("toy.not_equal", "1 where the two differ, or one is NaN");
pub static AND: OpDef = binary("toy.and", "1 where neither is 0");
pub static OR: OpDef = binary("toy.or", "1 where at least one is not 0");

pub static WHERE: OpDef = OpDef {
    operands: &[F64_TENSOR, F64_TENSOR, F64_TENSOR],
    ..binary("toy.where", "the second operand where the first is not 0, else the third")
};
pub static MAXIMUM: OpDef = binary("toy.maximum", "the larger element, or NaN if either is");
pub static MINIMUM: OpDef = binary("toy.minimum", "the smaller element, or NaN if either is");
pub static POW: OpDef = binary("toy.pow", "the left to the power of the right");
pub static ABS: OpDef = unary("toy.abs", "the absolute value");
pub static FLOOR: OpDef = unary("toy.floor", "rounds down");
pub static SQRT: OpDef = unary("toy.sqrt", "the square root");
pub static EXP: OpDef = unary("toy.exp", "e to the power of each element");
pub static LOG: OpDef = unary("toy.log", "the natural logarithm");
pub static TANH: OpDef = unary("toy.tanh", "the hyperbolic tangent");
pub static SIN: OpDef = unary("toy.sin", "the sine");
pub static COS: OpDef = unary("toy.cos", "the cosine");
pub static ERF: OpDef = unary("toy.erf", "the error function");
