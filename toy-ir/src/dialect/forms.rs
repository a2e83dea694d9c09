//! The two forms that most ops on tensors share.

use ir_core::text::Piece::{Attributes, Custom, Operand, OperandType, ResultType, Text};
use ir_core::text::{Directive, Draft, Parsed, Parser, Printer};
use ir_core::{Op, OpDef, Traits};

use super::F64_TENSOR;
use super::shapes::{broadcast, verify_shapes};

// ANCHOR: unary
/// `(%0 : T) to U`. The result has the operand's shape.
pub const fn unary(name: &'static str, summary: &'static str) -> OpDef {
    OpDef {
        summary,
        traits: Traits::PURE,
        operands: &[F64_TENSOR],
        results: &[F64_TENSOR],
        syntax: Some(&[
            Text("("),
            Operand(0),
            Text(" : "),
            OperandType(0),
            Text(")"),
            Attributes,
            Text(" to "),
            ResultType,
        ]),
        verify: Some(verify_shapes),
        infer_shape: Some(|_, _, shapes| Ok(shapes[0].into())),
        ..OpDef::named(name)
    }
}
// ANCHOR_END: unary

/// `%0, %1 : T` if all three types agree, else `%0, %1 : (T, U) -> V`. The operands are broadcast.
pub const fn binary(name: &'static str, summary: &'static str) -> OpDef {
    OpDef {
        operands: &[F64_TENSOR, F64_TENSOR],
        syntax: Some(&[
            Text(" "),
            Operand(0),
            Text(", "),
            Operand(1),
            Attributes,
            Text(" : "),
            Custom(Directive { parse: parse_binary_types, print: print_binary_types }),
        ]),
        infer_shape: Some(broadcast),
        ..unary(name, summary)
    }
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
