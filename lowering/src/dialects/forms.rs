//! The constraints and the pieces of syntax that several dialects share.

use ir_core::text::Piece::{
    self, Attributes, Custom, Operand, OperandType, OperandsFrom, ResultType, SharedType, Text,
};
use ir_core::text::{Directive, Draft, Parsed, Parser, Printer, Syntax};
use ir_core::{Constraint, Ir, Op, OpDef, Property, Traits, Type, Verdict};
use itertools::Itertools;
use toy_source::Diagnostic;

use super::lanes::{bits, is_float, lane_type, verify_lanes};
use super::layout::Layout;

pub const NUMBERS: Constraint = Constraint {
    description: "a number, or a vector of them",
    accepts: |ir, ty| bits(ir, ty).is_some(),
};
pub const DOUBLES: Constraint = Constraint {
    description: "`f64`, or a vector of it",
    accepts: |ir, ty| lane_type(ir, ty) == Type::F64,
};
pub const FLOATS: Constraint = Constraint {
    description: "a float, or a vector of them",
    accepts: |ir, ty| is_float(ir, lane_type(ir, ty)),
};
pub const BOOLEAN: Constraint = Constraint { description: "`i1`", accepts: |_, ty| ty == Type::I1 };
pub const BOOLEANS: Constraint = Constraint {
    description: "`i1`, or a vector of it",
    accepts: |ir, ty| lane_type(ir, ty) == Type::I1,
};
pub const TENSOR: Constraint = Constraint {
    description: "a tensor of fixed shape",
    accepts: |ir, ty| Layout::of_type(ir, ty).is_some_and(|layout| !layout.is_buffer),
};
pub const BUFFER: Constraint = Constraint {
    description: "a memref of fixed shape and strides",
    accepts: |ir, ty| Layout::of_type(ir, ty).is_some_and(|layout| layout.is_buffer),
};

/// `%0, %1 : T`
pub const WITH_SHARED_TYPE: Syntax =
    &[Text(" "), OperandsFrom(0), Attributes, Text(" : "), SharedType];

/// `%0 : T to U`
pub const CONVERSION: Syntax =
    &[Text(" "), Operand(0), Attributes, Text(" : "), OperandType(0), Text(" to "), ResultType];

/// `%buffer[%i, %j] : T`, where the buffer is the last of the operands that the op declares.
pub const ELEMENT: Piece = Custom(Directive { parse: parse_element, print: print_element });

/// An op that works lane by lane, on operands of its result's type.
pub const fn arithmetic(
    name: &'static str,
    summary: &'static str,
    operands: &'static [Constraint],
) -> OpDef {
    OpDef {
        summary,
        traits: Traits::PURE.union(Traits::SAME_TYPES),
        operands,
        results: operands.split_at(1).0,
        syntax: Some(WITH_SHARED_TYPE),
        ..OpDef::named(name)
    }
}

/// `types` are those of the operand and of the result.
pub const fn cast(
    name: &'static str,
    summary: &'static str,
    types: &'static [Constraint; 2],
) -> OpDef {
    let (operands, results) = types.split_at(1);
    OpDef {
        summary,
        traits: Traits::PURE,
        operands,
        results,
        syntax: Some(CONVERSION),
        verify: Some(verify_lanes),
        ..OpDef::named(name)
    }
}

/// An op that reads an element of its operand.
pub const fn reader(name: &'static str, operands: &'static [Constraint]) -> OpDef {
    OpDef {
        summary: "reads an element",
        traits: Traits::READS,
        operands,
        more_operands: Some(Constraint::INDEX),
        results: &[NUMBERS],
        syntax: Some(&[Text(" "), ELEMENT]),
        verify: Some(verify_element),
        ..OpDef::named(name)
    }
}

/// A property that says how many of the operands are in each group.
pub const fn segments(sizes: fn(&Ir, Op) -> String) -> Property {
    Property::implied("operandSegmentSizes", sizes)
}

/// The text of `array<i64: 1, 2>`.
pub fn dense_array(element: &str, values: impl IntoIterator<Item: std::fmt::Display>) -> String {
    match values.into_iter().join(", ") {
        values if values.is_empty() => format!("array<{element}>"),
        values => format!("array<{element}: {values}>"),
    }
}

pub fn verify_constant(ir: &Ir, op: Op) -> Verdict {
    let ty = ir.property(op, "value").and_then(|value| ir.type_of_any_value(value));
    let fits = ty == Some(ir.result_type(op));
    ir.require(op, fits, "this constant's value must be a number of its result's type")
}

/// The position, among the operands of a load or a store, of what it accesses.
pub fn accessed_position(ir: &Ir, op: Op) -> usize {
    ir.def(op).operands.len() - 1
}

pub fn verify_element(ir: &Ir, op: Op) -> Verdict {
    verify_access(ir, op, ir.operands(op).len() - accessed_position(ir, op) - 1)
}

pub fn verify_access(ir: &Ir, op: Op, subscripts: usize) -> Verdict {
    let position = accessed_position(ir, op);
    let Layout { shape, element, .. } = Layout::of(ir, ir.operand(op, position));
    let rank = shape.len();
    if subscripts != rank {
        return Err(ir.error(op, format!("this needs one subscript for each of {rank} dimensions")));
    }
    let moved = if position == 0 { ir.result_type(op) } else { ir.operand_type(op, 0) };
    let moved = if ir.name(op).starts_with("vector.") { lane_type(ir, moved) } else { moved };
    ir.require(op, moved == element, "the number must have the type of the elements")
}

/// Reads the `: T` after an element, which gives the types of all the operands and results.
pub fn parse_accessed_type(parser: &mut Parser, draft: &mut Draft) -> Parsed<()> {
    parser.attributes(draft)?;
    parser.expect(":")?;
    let span = parser.here();
    let ty = parser.ty()?;
    let Some(shaped) = parser.ir.shaped(ty) else {
        return Err(Diagnostic::error(span, "expected a memref or a tensor"));
    };
    let is_vector = draft.def().name.starts_with("vector.");
    let moved =
        if is_vector { parser.expect(",").and_then(|()| parser.ty())? } else { shaped.element };
    match draft.def().operands.len() {
        1 => draft.add_result(moved),
        _ => draft.operand_types.push(moved),
    }
    if draft.def().name == "tensor.insert" {
        draft.add_result(ty);
    }
    draft.operand_types.push(ty);
    draft.type_other_operands(Type::INDEX);
    Ok(())
}

fn parse_element(parser: &mut Parser, draft: &mut Draft) -> Parsed<()> {
    parser.operand(draft)?;
    parser.list("[", "]", |parser| parser.operand(draft))?;
    parse_accessed_type(parser, draft)
}

fn print_element(printer: &mut Printer, op: Op) {
    let (ir, position) = (printer.ir, accessed_position(printer.ir, op));
    printer.value(ir.operand(op, position)).text("[").values(ir.operands(op).skip(position + 1));
    printer.text("]").attributes(op, " ").text(" : ").ty(ir.operand_type(op, position));
    if ir.name(op).starts_with("vector.") {
        printer.text(", ").ty(if position == 0 {
            ir.result_type(op)
        } else {
            ir.operand_type(op, 0)
        });
    }
}
