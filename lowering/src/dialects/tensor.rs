//! Tensors as values: every op gives a new one, and changes none. Slices are in `views`.

use ir_core::text::Piece::{Attributes, Operand, ResultType, Text};
use ir_core::{Builder, Constraint, Dialect, Ir, NewOp, OpDef, Traits, Type, TypeData, Value};

use super::forms::{ELEMENT, NUMBERS, TENSOR, reader, verify_element};
use super::layout::Layout;
use super::views::{COLLAPSE_TENSOR, EXPAND_TENSOR, EXTRACT_SLICE, INSERT_SLICE};

pub static DIALECT: Dialect = Dialect::partial(
    "tensor",
    &[&EMPTY, &EXTRACT, &INSERT, &EXTRACT_SLICE, &INSERT_SLICE, &COLLAPSE_TENSOR, &EXPAND_TENSOR],
);

pub static EMPTY: OpDef = OpDef {
    summary: "a tensor of which only the shape matters",
    traits: Traits::PURE,
    results: &[TENSOR],
    syntax: Some(&[Text("("), Text(")"), Attributes, Text(" : "), ResultType]),
    ..OpDef::named("tensor.empty")
};

pub static EXTRACT: OpDef = OpDef { traits: Traits::PURE, ..reader("tensor.extract", &[TENSOR]) };

pub static INSERT: OpDef = OpDef {
    summary: "a tensor with one element replaced",
    traits: Traits::PURE,
    operands: &[NUMBERS, TENSOR],
    more_operands: Some(Constraint::INDEX),
    results: &[TENSOR],
    syntax: Some(&[Text(" "), Operand(0), Text(" into "), ELEMENT]),
    verify: Some(|ir, op| {
        ir.require(
            op,
            ir.operand_type(op, 1) == ir.result_type(op),
            "the result must have the tensor's type",
        )?;
        verify_element(ir, op)
    }),
    ..OpDef::named("tensor.insert")
};

pub fn is_tensor(ir: &Ir, value: Value) -> bool {
    matches!(ir.type_data(ir.type_of(value)), TypeData::Tensor { .. })
}

pub fn empty(builder: &mut Builder, shape: &[u64], element: Type) -> Value {
    let ty =
        Layout { is_buffer: false, shape: shape.into(), element, strided: None }.to_type(builder);
    builder.value(NewOp::new(&EMPTY).result(ty))
}

pub fn extract(
    builder: &mut Builder,
    tensor: Value,
    subscripts: impl IntoIterator<Item = Value>,
) -> Value {
    let element = builder.element_type(builder.type_of(tensor));
    builder.value(NewOp::new(&EXTRACT).operands([tensor]).operands(subscripts).results(element))
}

pub fn insert(
    builder: &mut Builder,
    number: Value,
    tensor: Value,
    subscripts: impl IntoIterator<Item = Value>,
) -> Value {
    let ty = builder.type_of(tensor);
    builder.value(NewOp::new(&INSERT).operands([number, tensor]).operands(subscripts).result(ty))
}
