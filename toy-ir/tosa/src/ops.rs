//! The ops. Which element types they take depends on the target, and so is left to `tosa-validate`.

use ir_core::{AttributeData, Constraint, OpDef, Property, Traits, Type};

use crate::types::{
    ANY_SHAPE, BOOLS, FLOATS, INDICES, MATRICES, SHIFT, TENSOR, TENSOR_WITH_AXES, ZERO_POINT,
};
use crate::{attributes, syntax, verify};

#[rustfmt::skip]
pub static ALL: &[&OpDef] = &[
    &CONST, &CONST_SHAPE, &CAST,
    &ADD, &SUB, &MUL, &POW, &MAXIMUM, &MINIMUM, &EQUAL, &GREATER, &GREATER_EQUAL, &SELECT,
    &NEGATE, &RECIPROCAL, &ABS, &FLOOR, &EXP, &LOG, &TANH, &RSQRT, &SIN, &COS, &ERF,
    &RESHAPE, &TRANSPOSE, &REVERSE, &SLICE, &CONCAT, &GATHER,
    &MATMUL, &REDUCE_SUM, &REDUCE_MAX, &REDUCE_MIN, &ARGMAX,
];

/// MLIR reads it only in the generic form, so it is printed only in that.
pub static CONST: OpDef = OpDef {
    properties: &[VALUES],
    syntax: None,
    verify: Some(verify::constant),
    ..operator("tosa.const", "the tensor `values`", &[])
};

pub static CONST_SHAPE: OpDef = OpDef {
    results: &[ANY_SHAPE],
    properties: &[VALUES],
    verify: Some(verify::constant_shape),
    ..operator("tosa.const_shape", "the shape `values`", &[])
};

pub static CAST: OpDef = OpDef {
    verify: Some(verify::cast),
    ..operator("tosa.cast", "each element as the result's type", &[TENSOR])
};

pub static POW: OpDef = binary("tosa.pow", "the left to the power of the right, with broadcasting");
pub static ADD: OpDef = binary("tosa.add", "the element-wise sum, with broadcasting");
pub static SUB: OpDef = binary("tosa.sub", "the element-wise difference, with broadcasting");

pub static MUL: OpDef = OpDef {
    verify: Some(verify::product),
    ..operator(
        "tosa.mul",
        "the element-wise product, with broadcasting; for i32, shifted to the right",
        &[TENSOR, TENSOR, SHIFT],
    )
};

pub static MAXIMUM: OpDef = OpDef {
    properties: &[NAN_MODE],
    ..binary("tosa.maximum", "the larger of each pair of elements, with broadcasting")
};

pub static MINIMUM: OpDef = OpDef {
    properties: &[NAN_MODE],
    ..binary("tosa.minimum", "the smaller of each pair of elements, with broadcasting")
};

pub static EQUAL: OpDef = comparison("tosa.equal", "whether the two are equal");
pub static GREATER: OpDef = comparison("tosa.greater", "whether the left is greater");
pub static GREATER_EQUAL: OpDef =
    comparison("tosa.greater_equal", "whether the left is greater or equal");

pub static SELECT: OpDef = OpDef {
    verify: Some(verify::selection),
    ..operator(
        "tosa.select",
        "the second operand where the first holds, else the third",
        &[BOOLS, TENSOR, TENSOR],
    )
};

pub static NEGATE: OpDef = OpDef {
    verify: Some(verify::negation),
    ..operator(
        "tosa.negate",
        "flips each sign, given the zero points of the input and the result",
        &[TENSOR, ZERO_POINT, ZERO_POINT],
    )
};

pub static RECIPROCAL: OpDef = unary("tosa.reciprocal", "1 over each element");
pub static ABS: OpDef = unary("tosa.abs", "the magnitude of each element");
pub static EXP: OpDef = unary("tosa.exp", "e to the power of each element");
pub static LOG: OpDef = unary("tosa.log", "the natural logarithm of each element");
pub static TANH: OpDef = unary("tosa.tanh", "the hyperbolic tangent of each element");
pub static FLOOR: OpDef = unary("tosa.floor", "rounds each element down");
pub static SIN: OpDef =
    OpDef { operands: &[FLOATS], ..unary("tosa.sin", "the sine of each element") };
pub static COS: OpDef =
    OpDef { operands: &[FLOATS], ..unary("tosa.cos", "the cosine of each element") };
pub static ERF: OpDef = unary("tosa.erf", "the error function of each element");
pub static RSQRT: OpDef = unary("tosa.rsqrt", "1 over the square root of each element");

pub static RESHAPE: OpDef = OpDef {
    verify: Some(verify::reshape),
    ..operator("tosa.reshape", "the same elements in another shape", &[TENSOR, ANY_SHAPE])
};

pub static TRANSPOSE: OpDef = OpDef {
    results: &[TENSOR_WITH_AXES],
    properties: &[Property::new("perms", "an `array<i32: ...>`", |data| {
        matches!(data, AttributeData::Integers { element: Type::I32, .. })
    })
    .required_in_dictionary()],
    verify: Some(verify::transposition),
    ..operator("tosa.transpose", "puts the dimensions in the order `perms`", &[TENSOR_WITH_AXES])
};

pub static REVERSE: OpDef = OpDef {
    verify: Some(verify::reversal),
    ..reduction("tosa.reverse", "the elements in the opposite order along `axis`")
};

pub static SLICE: OpDef = OpDef {
    results: &[TENSOR_WITH_AXES],
    verify: Some(verify::slice),
    ..operator(
        "tosa.slice",
        "a block of a tensor, given its start and its shape",
        &[TENSOR_WITH_AXES, ANY_SHAPE, ANY_SHAPE],
    )
};

pub static CONCAT: OpDef = OpDef {
    more_operands: Some(TENSOR_WITH_AXES),
    verify: Some(verify::concatenation),
    ..reduction("tosa.concat", "tensors end to end along `axis`")
};

pub static GATHER: OpDef = OpDef {
    results: &[MATRICES],
    verify: Some(verify::gather),
    ..operator(
        "tosa.gather",
        "for each matrix of a batch, the rows that its indices pick",
        &[MATRICES, INDICES],
    )
};

pub static MATMUL: OpDef = OpDef {
    results: &[MATRICES],
    verify: Some(verify::matrix_product),
    ..operator(
        "tosa.matmul",
        "the products of two batches of matrices, given their zero points",
        &[MATRICES, MATRICES, ZERO_POINT, ZERO_POINT],
    )
};

pub static REDUCE_SUM: OpDef =
    reduction("tosa.reduce_sum", "the sums along `axis`, which stays with extent 1");

pub static REDUCE_MAX: OpDef = OpDef {
    properties: &[AXIS, NAN_MODE],
    ..reduction("tosa.reduce_max", "the largest elements along `axis`, which stays with extent 1")
};

pub static REDUCE_MIN: OpDef = OpDef {
    properties: &[AXIS, NAN_MODE],
    ..reduction("tosa.reduce_min", "the smallest elements along `axis`, which stays with extent 1")
};

pub static ARGMAX: OpDef = OpDef {
    results: &[TENSOR],
    properties: &[AXIS, NAN_MODE],
    verify: Some(verify::argmax),
    ..reduction("tosa.argmax", "where the largest elements are along `axis`, which is dropped")
};

const VALUES: Property = Property::new("values", "a `dense` tensor", |data| {
    matches!(data, AttributeData::Dense { .. } | AttributeData::Typed { .. })
})
.required_in_dictionary();

const AXIS: Property = Property::new("axis", "an i32 such as `0 : i32`", |data| {
    matches!(data, AttributeData::Integer { ty: Type::I32, .. })
})
.required_in_dictionary();

const NAN_MODE: Property = Property::new(
    "nan_mode",
    "`PROPAGATE` or `IGNORE`",
    |data| matches!(data, AttributeData::Dialect(mode) if *mode.def == attributes::NAN_MODE),
)
.in_dictionary();

const fn operator(
    name: &'static str,
    summary: &'static str,
    operands: &'static [Constraint],
) -> OpDef {
    OpDef {
        summary,
        traits: Traits::PURE,
        operands,
        results: &[TENSOR],
        syntax: Some(syntax::OPERATOR),
        ..OpDef::named(name)
    }
}

const fn unary(name: &'static str, summary: &'static str) -> OpDef {
    OpDef { verify: Some(verify::elementwise), ..operator(name, summary, &[TENSOR]) }
}

const fn binary(name: &'static str, summary: &'static str) -> OpDef {
    OpDef { operands: &[TENSOR, TENSOR], ..unary(name, summary) }
}

const fn comparison(name: &'static str, summary: &'static str) -> OpDef {
    OpDef { results: &[BOOLS], verify: Some(verify::comparison), ..binary(name, summary) }
}

const fn reduction(name: &'static str, summary: &'static str) -> OpDef {
    OpDef {
        results: &[TENSOR_WITH_AXES],
        properties: &[AXIS],
        verify: Some(verify::reduction),
        ..operator(name, summary, &[TENSOR_WITH_AXES])
    }
}
