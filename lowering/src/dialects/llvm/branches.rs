//! The ops that end a block, other than `llvm.return`.

use ir_core::text::Piece::{self, Attributes, Custom, ImpliedOperandType, Operand, Text};
use ir_core::text::{Directive, Draft, Parsed, Parser, Printer};
use ir_core::{Op, OpDef, Property, Traits, Type};
use itertools::Itertools;

use super::types::VALUE;
use crate::dialects::forms::BOOLEAN;

pub static BR: OpDef = OpDef {
    summary: "goes to a block",
    traits: Traits::TERMINATOR,
    more_operands: Some(VALUE),
    successors: 1,
    syntax: Some(&[Text(" "), TARGETS, Attributes]),
    ..OpDef::named("llvm.br")
};

pub static COND_BR: OpDef = OpDef {
    summary: "goes to one of two blocks",
    traits: Traits::TERMINATOR,
    operands: &[BOOLEAN],
    more_operands: Some(VALUE),
    successors: 2,
    properties: &[Property::implied("operandSegmentSizes", |ir, op| {
        let counts = ir.successors(op).iter().map(|&block| ir.arguments(block).len());
        format!("array<i32: 1, {}>", counts.format(", "))
    })],
    syntax: Some(&[
        Text(" "),
        Operand(0),
        ImpliedOperandType(Type::I1),
        Text(", "),
        TARGETS,
        Attributes,
    ]),
    ..OpDef::named("llvm.cond_br")
};

pub static UNREACHABLE: OpDef = OpDef {
    summary: "follows a call that does not return",
    traits: Traits::TERMINATOR,
    syntax: Some(&[Attributes]),
    ..OpDef::named("llvm.unreachable")
};

/// `^bb1(%0 : i64), ^bb2`
const TARGETS: Piece = Custom(Directive { parse: parse_targets, print: print_targets });

fn parse_targets(parser: &mut Parser, draft: &mut Draft) -> Parsed<()> {
    let target = |parser: &mut Parser| {
        draft.add_successor(parser.successor()?);
        if parser.eat("(") {
            parser.typed_operands(draft)?;
            parser.expect(")")?;
        }
        Ok(())
    };
    parser.separated(target).map(drop)
}

fn print_targets(printer: &mut Printer, op: Op) {
    let ir = printer.ir;
    printer.list(ir.successors(op).iter().enumerate(), |printer, (index, &block)| {
        printer.block_name(block);
        if !ir.arguments(block).is_empty() {
            printer.text("(").typed_values(ir.successor_operands(op, index)).text(")");
        }
    });
}
