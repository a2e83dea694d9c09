//! The ops that move numbers between lanes.

use ir_core::text::Piece::{Attributes, Custom, Operand, OperandsFrom, Text};
use ir_core::text::{Directive, Draft, Parsed, Parser, Printer};
use ir_core::{Attribute, AttributeData, Constraint, Ir, Op, OpDef, Property, Traits, Type};
use itertools::Itertools;

use super::types::{I64, VALUE};
use crate::dialects::lanes::{lane_type, lanes};

pub static INSERT_ELEMENT: OpDef = OpDef {
    summary: "a vector with one lane replaced",
    traits: Traits::PURE,
    operands: &[VECTOR, VALUE, I64],
    results: &[VECTOR],
    syntax: Some(&[Custom(Directive { parse: parse_insert, print: print_insert })]),
    verify: Some(|ir, op| {
        let vector = ir.result_type(op);
        let fits = ir.operand_types(op).take(2).eq([vector, lane_type(ir, vector)]);
        ir.require(op, fits, "the number must have the type of the vector's lanes")
    }),
    ..OpDef::named("llvm.insertelement")
};

pub static EXTRACT_ELEMENT: OpDef = OpDef {
    summary: "the number in one lane",
    traits: Traits::PURE,
    operands: &[VECTOR, I64],
    results: &[VALUE],
    syntax: Some(&[
        Text(" "),
        Operand(0),
        Text("["),
        Operand(1),
        Text(" : i64]"),
        Attributes,
        Text(" : "),
        Custom(Directive {
            parse: |parser, draft| {
                let vector = parser.ty()?;
                draft.operand_types.extend([vector, Type::I64]);
                draft.add_result(lane_type(parser.ir, vector));
                Ok(())
            },
            print: |printer, op| _ = printer.ty(printer.ir.operand_type(op, 0)),
        }),
    ]),
    verify: Some(|ir, op| {
        let fits = lane_type(ir, ir.operand_type(op, 0)) == ir.result_type(op);
        ir.require(op, fits, "the number must have the type of the vector's lanes")
    }),
    ..OpDef::named("llvm.extractelement")
};

pub static SHUFFLE_VECTOR: OpDef = OpDef {
    summary: "picks lanes from two vectors laid end to end",
    traits: Traits::PURE,
    operands: &[VECTOR; 2],
    results: &[VECTOR],
    properties: &[Property::any("mask")],
    syntax: Some(&[
        Text(" "),
        OperandsFrom(0),
        Custom(Directive { parse: parse_mask, print: print_mask }),
    ]),
    verify: Some(|ir, op| {
        let from = ir.operand_type(op, 0);
        let to = ir.result_type(op);
        let mask = mask(ir, op);
        let fits = ir.operand_types(op).all_equal()
            && lane_type(ir, from) == lane_type(ir, to)
            && lanes(ir, to) == Some(mask.len() as u64)
            && mask.iter().all(|&lane| Some(lane / 2) < lanes(ir, from));
        ir.require(op, fits, "the mask must pick each lane of the result from the operands")
    }),
    ..OpDef::named("llvm.shufflevector")
};

const VECTOR: Constraint = Constraint {
    description: "a vector",
    accepts: |ir, ty| lanes(ir, ty).is_some() && (VALUE.accepts)(ir, ty),
};

pub fn mask_attribute(ir: &mut Ir, lanes: &[u64]) -> Attribute {
    let values = lanes.iter().map(|&lane| lane as i64).collect();
    ir.intern_attribute(AttributeData::Integers { element: Type::I32, values })
}

/// The lanes that a shuffle picks. It is empty if its mask is anything but a list of those.
pub fn mask(ir: &Ir, op: Op) -> Vec<u64> {
    match ir.property(op, "mask").map(|mask| ir.attribute_data(mask)) {
        Some(AttributeData::Integers { element: Type::I32, values }) => {
            values.iter().map(|&lane| u64::try_from(lane)).try_collect().unwrap_or_default()
        }
        _ => Vec::new(),
    }
}

/// `%number, %vector[%lane : i64] : vector<8xf64>`
fn parse_insert(parser: &mut Parser, draft: &mut Draft) -> Parsed<()> {
    let number = parser.value_name()?;
    parser.expect(",")?;
    parser.operand(draft)?;
    draft.operands.push(number);
    parser.expect("[")?;
    parser.operand(draft)?;
    parser.expect(": i64 ]")?;
    parser.attributes(draft)?;
    parser.expect(":")?;
    let vector = parser.ty()?;
    draft.operand_types.extend([vector, lane_type(parser.ir, vector), Type::I64]);
    draft.add_result(vector);
    Ok(())
}

fn print_insert(printer: &mut Printer, op: Op) {
    let ir = printer.ir;
    printer.text(" ").value(ir.operand(op, 1)).text(", ").value(ir.operand(op, 0));
    printer.text("[").value(ir.operand(op, 2)).text(" : i64]").attributes(op, " ");
    printer.text(" : ").ty(ir.result_type(op));
}

/// `[0, 1] : vector<8xf64>`, which is the type of the operands.
fn parse_mask(parser: &mut Parser, draft: &mut Draft) -> Parsed<()> {
    let mask: Vec<u64> = parser.list("[", "]", Parser::integer)?;
    draft.set("mask", mask_attribute(parser.ir, &mask));
    parser.attributes(draft)?;
    parser.expect(":")?;
    let from = parser.ty()?;
    draft.type_other_operands(from);
    draft.add_result(parser.ir.vector_type(mask.len() as u64, lane_type(parser.ir, from)));
    Ok(())
}

fn print_mask(printer: &mut Printer, op: Op) {
    let ir = printer.ir;
    printer.text(" [").display(mask(ir, op).iter().format(", ")).text("]").attributes(op, " ");
    printer.text(" : ").ty(ir.operand_type(op, 0));
}
