//! The ops that reach outside the program. They outlive the lowering to loops, so they take buffers
//! as well as tensors.

use ir_core::text::Piece::{self, Attributes, Operand, OperandType, ResultType, Text};
use ir_core::{AttributeData, Constraint, Ir, Op, OpDef, Property, Traits, Type};

use super::shapes::verify_limits;

pub static PRINT: OpDef = OpDef {
    summary: "prints a tensor",
    traits: Traits::OUTPUTS,
    operands: &[NUMBERS],
    syntax: Some(&[Text(" "), Operand(0), Attributes, Text(" : "), OperandType(0)]),
    ..OpDef::named("toy.print")
};

/// If its type has no shape, shape inference reads one from the file. As a buffer it is constant,
/// and `memref.dealloc` releases it.
pub static LOAD: OpDef = OpDef {
    summary: "the array in a .npy file",
    traits: Traits::READS,
    results: &[NUMBERS],
    properties: &[PATH],
    syntax: Some(&[Text(" "), Piece::Property(PATH.name), Attributes, Text(" : "), ResultType]),
    verify: Some(|ir, op| verify_limits(ir, op, ir.result_type(op))),
    ..OpDef::named("toy.load")
};

pub static SAVE: OpDef = OpDef {
    summary: "replaces a .npy file with a tensor",
    traits: Traits::OUTPUTS,
    operands: &[NUMBERS],
    properties: &[PATH],
    syntax: Some(&[
        Text(" "),
        Operand(0),
        Text(" to "),
        Piece::Property(PATH.name),
        Attributes,
        Text(" : "),
        OperandType(0),
    ]),
    ..OpDef::named("toy.save")
};

pub const PATH: Property = Property::new(
    "path",
    "the path of a file",
    |path| matches!(path, AttributeData::String(text) if !text.is_empty() && !text.contains('\0')),
);

const NUMBERS: Constraint = Constraint {
    description: "a tensor or a memref of f64",
    accepts: |ir, ty| ir.element_type(ty) == Some(Type::F64),
};

pub fn accesses_file(ir: &Ir, op: Op) -> bool {
    ir.is(op, &LOAD) || ir.is(op, &SAVE)
}

/// The file of a `toy.load` or a `toy.save`.
pub fn path(ir: &Ir, op: Op) -> &str {
    ir.text_property(op, PATH.name).unwrap_or_default()
}
