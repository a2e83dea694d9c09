//! The ops on tensors, each with its syntax, its shape rule and its simplifications.

use ir_core::passes::{Rewriter, Rewritten};
use ir_core::text::Piece::{
    Attributes, Custom, Operand, OperandType, ResultType, Text, TypedValue,
};
use ir_core::text::{Directive, Draft, Parsed, Parser, Printer, Syntax};
use ir_core::{
    Attribute, AttributeData, Constraint, Elements, Ir, NewOp, Op, OpDef, OpView, Property, Traits,
    Type, Value, Verdict,
};

use super::F64_TENSOR;
use super::shapes::{self, elementwise, verify_shapes};

/// A literal.
pub static CONSTANT: OpDef = OpDef {
    traits: Traits::PURE.union(Traits::CONSTANT),
    results: &[F64_TENSOR],
    properties: &[Property::new("value", "a `dense` tensor of f64", |value| {
        matches!(value, AttributeData::Dense { .. })
    })],
    syntax: Some(&[Attributes, Text(" "), TypedValue("value")]),
    verify: Some(verify_constant),
    ..OpDef::named("toy.constant")
};

pub static ADD: OpDef =
    OpDef { infer_shape: Some(|shapes, _| elementwise('+', shapes)), ..binary("toy.add") };

pub static SUB: OpDef =
    OpDef { infer_shape: Some(|shapes, _| elementwise('-', shapes)), ..binary("toy.sub") };

/// The element-wise product.
pub static MUL: OpDef =
    OpDef { infer_shape: Some(|shapes, _| elementwise('*', shapes)), ..binary("toy.mul") };

/// Flips the sign. It is not `0 - x`, which loses `-0`.
pub static NEG: OpDef = unary("toy.neg");

/// Reverses the dimensions of a tensor.
pub static TRANSPOSE: OpDef = OpDef {
    infer_shape: Some(|shapes, _| Ok(shapes[0].iter().rev().copied().collect())),
    patterns: &[cancel_transposes],
    ..unary("toy.transpose")
};

/// Gives the same elements, in row-major order, another shape. One element fills any shape.
pub static RESHAPE: OpDef = OpDef {
    results: &[Constraint {
        description: "a tensor of f64 with a fixed shape",
        accepts: |ir, ty| super::is_tensor(ir, ty) && ty != Type::UNRANKED_TENSOR,
    }],
    infer_shape: Some(|shapes, target| shapes::reshaped(shapes[0], target.unwrap_or_default())),
    patterns: &[drop_identity, merge_reshapes, reshape_constant],
    ..unary("toy.reshape")
};

/// Forgets or asserts a tensor's shape, where inlining passes it for a parameter of another type.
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
    ..unary("toy.cast")
};

/// The one op that outlives the lowering to loops, so it takes buffers too.
pub static PRINT: OpDef = OpDef {
    traits: Traits::OUTPUTS,
    operands: &[Constraint {
        description: "a tensor or a memref of f64",
        accepts: |ir, ty| ir.element_type(ty) == Some(Type::F64),
    }],
    syntax: Some(&[Text(" "), Operand(0), Attributes, Text(" : "), OperandType(0)]),
    ..OpDef::named("toy.print")
};

const fn unary(name: &'static str) -> OpDef {
    OpDef {
        traits: Traits::PURE,
        operands: &[F64_TENSOR],
        results: &[F64_TENSOR],
        syntax: Some(UNARY_WITH_TYPES),
        verify: Some(verify_shapes),
        infer_shape: Some(|shapes, _| Ok(shapes[0].into())),
        ..OpDef::named(name)
    }
}

const fn binary(name: &'static str) -> OpDef {
    OpDef { operands: &[F64_TENSOR, F64_TENSOR], syntax: Some(BINARY), ..unary(name) }
}

/// `(%0 : T) to U`
const UNARY_WITH_TYPES: Syntax = &[
    Text("("),
    Operand(0),
    Text(" : "),
    OperandType(0),
    Text(")"),
    Attributes,
    Text(" to "),
    ResultType,
];

/// `%0, %1 : T` if all three types agree, else `%0, %1 : (T, U) -> V`
const BINARY: Syntax = &[
    Text(" "),
    Operand(0),
    Text(", "),
    Operand(1),
    Attributes,
    Text(" : "),
    Custom(Directive { parse: parse_binary_types, print: print_binary_types }),
];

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

/// Reversing the dimensions twice restores the original tensor.
fn cancel_transposes(rewriter: &mut Rewriter<'_>, op: Op) -> Option<Rewritten> {
    let outer: Transpose = rewriter.view(op)?;
    let inner: Transpose = rewriter.producer(outer.input)?;
    Some(rewriter.replace(op, inner.input))
}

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
    let (Some(Constant { ty, .. }), result) = (ir.view(op), ir.result_type(op)) else {
        return Ok(());
    };
    if !super::are_compatible(ir, ty, result) {
        let (value, result) = (ir.spell_type(ty), ir.spell_type(result));
        return Err(ir.error(op, format!("this constant's value is a `{value}`, not a `{result}`")));
    }
    shapes::verify_limits(ir, op, ty)
}

fn parse_binary_types(parser: &mut Parser, draft: &mut Draft) -> Parsed<()> {
    if parser.at("(") {
        return parser.op_type(draft);
    }
    let ty = parser.ty()?;
    draft.type_other_operands(ty);
    draft.add_result(ty);
    Ok(())
}

fn print_binary_types(printer: &mut Printer, op: Op) {
    let result = printer.ir.result_type(op);
    if printer.ir.operand_types(op).all(|ty| ty == result) {
        printer.ty(result);
    } else {
        printer.function_type_of(op);
    }
}
