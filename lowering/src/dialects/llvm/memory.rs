//! Addresses, and what reads and writes through them.

use ir_core::text::Piece::{
    self, Attributes, FunctionType, Operand, OperandType, OperandsFrom, ResultType, SharedType,
    Text,
};
use ir_core::{AttributeData, OpDef, Property, Traits};

use super::types::{I64, POINTER, VALUE};

pub static GET_ELEMENT_PTR: OpDef = OpDef {
    summary: "the address of an element, which must be inside the same allocation",
    traits: Traits::PURE,
    operands: &[POINTER, I64],
    results: &[POINTER],
    properties: &[
        Property::ty("elem_type"),
        Property::implied("noWrapFlags", |_, _| "3 : i32".into()),
        Property::implied("rawConstantIndices", |_, _| format!("array<i32: {}>", i32::MIN)),
    ],
    syntax: Some(&[
        Text(" inbounds "),
        Operand(0),
        Text("["),
        Operand(1),
        Text("]"),
        Attributes,
        Text(" : "),
        FunctionType,
        Text(", "),
        Piece::Property("elem_type"),
    ]),
    ..OpDef::named("llvm.getelementptr")
};

pub static LOAD: OpDef = OpDef {
    summary: "reads memory",
    traits: Traits::READS,
    operands: &[POINTER],
    results: &[VALUE],
    properties: PLAIN_ACCESS,
    syntax: Some(&[
        Text(" "),
        Operand(0),
        Attributes,
        Text(" : "),
        OperandType(0),
        Text(" -> "),
        ResultType,
    ]),
    ..OpDef::named("llvm.load")
};

pub static STORE: OpDef = OpDef {
    summary: "writes memory",
    operands: &[VALUE, POINTER],
    properties: PLAIN_ACCESS,
    syntax: Some(&[
        Text(" "),
        OperandsFrom(0),
        Attributes,
        Text(" : "),
        OperandType(0),
        Text(", "),
        OperandType(1),
    ]),
    ..OpDef::named("llvm.store")
};

pub static ALLOCA: OpDef = OpDef {
    summary: "memory on the stack, until the function returns",
    traits: Traits::ALLOCATES,
    operands: &[I64],
    results: &[POINTER],
    properties: &[Property::ty("elem_type"), ALIGNMENT],
    syntax: Some(&[
        Text(" "),
        Operand(0),
        Text(" x "),
        Piece::Property("elem_type"),
        Attributes,
        Text(" : "),
        FunctionType,
    ]),
    ..OpDef::named("llvm.alloca")
};

pub static ATOMIC_ADD: OpDef = OpDef {
    summary: "adds to a counter that threads share, and gives its old value",
    operands: &[POINTER, I64],
    results: &[I64],
    properties: &[
        Property::implied("bin_op", |_, _| "1 : i64".into()),
        Property::implied("ordering", |_, _| "2 : i64".into()),
    ],
    syntax: Some(&[
        Text(" add "),
        OperandsFrom(0),
        Text(" monotonic"),
        Attributes,
        Text(" : "),
        OperandType(0),
        Text(", "),
        SharedType,
    ]),
    ..OpDef::named("llvm.atomicrmw")
};

const PLAIN_ACCESS: &[Property] =
    &[Property::implied("ordering", |_, _| "0 : i64".into()), ALIGNMENT];

const ALIGNMENT: Property =
    Property::new("alignment", "a power of two, up to 4096", |data| match *data {
        AttributeData::Integer { value: bytes @ 1..=4096, .. } => bytes.count_ones() == 1,
        _ => false,
    })
    .in_dictionary();
