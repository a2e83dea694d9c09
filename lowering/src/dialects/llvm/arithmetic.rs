//! Constants, arithmetic, comparisons and conversions. Most take vectors too, lane by lane.

use ir_core::text::Piece::{
    self, Attributes, Custom, Operand, OperandType, OperandsFrom, ResultType, SharedType, Text,
};
use ir_core::text::{Directive, Draft, Parsed, Parser, Printer};
use ir_core::{Constraint, Ir, Op, OpDef, Property, Traits, Type, Verdict};
use itertools::Itertools;
use toy_source::Diagnostic;

use super::types::{BOOLEANS, FLOATS, INTEGERS, POINTER, VALUE, bits, lanes, with_lanes_of};
use crate::dialects::{WITH_SHARED_TYPE, arith};

pub static CONSTANT: OpDef = OpDef {
    summary: "a number",
    traits: Traits::PURE.union(Traits::CONSTANT),
    results: &[VALUE],
    properties: &[Property::any("value")],
    syntax: Some(&[
        Text("("),
        Piece::Property("value"),
        Text(")"),
        Attributes,
        Text(" : "),
        ResultType,
    ]),
    verify: Some(arith::verify_constant),
    ..OpDef::named("llvm.mlir.constant")
};

pub static ZERO: OpDef = OpDef {
    summary: "the null pointer, or a vector of zeros",
    traits: Traits::PURE,
    results: &[VALUE],
    syntax: Some(&[Attributes, Text(" : "), ResultType]),
    ..OpDef::named("llvm.mlir.zero")
};

pub static ADD: OpDef = on_integers("llvm.add", "the sum", MAY_WRAP);
pub static SUB: OpDef = on_integers("llvm.sub", "the difference", MAY_WRAP);
pub static MUL: OpDef = on_integers("llvm.mul", "the product", MAY_WRAP);
pub static UDIV: OpDef = on_integers("llvm.udiv", "the quotient, without signs", &[]);
pub static UREM: OpDef = on_integers("llvm.urem", "the remainder, without signs", &[]);
pub static AND: OpDef = on_integers("llvm.and", "the bits that are in both", &[]);
pub static OR: OpDef = on_integers("llvm.or", "the bits that are in either", &[]);
pub static SHL: OpDef = on_integers("llvm.shl", "shifts left", MAY_WRAP);
pub static LSHR: OpDef = on_integers("llvm.lshr", "shifts right, filling with zeros", &[]);
pub static ASHR: OpDef = on_integers("llvm.ashr", "shifts right, keeping the sign", &[]);

pub static FADD: OpDef = on_floats("llvm.fadd", "the sum", &[FLOATS; 2]);
pub static FSUB: OpDef = on_floats("llvm.fsub", "the difference", &[FLOATS; 2]);
pub static FMUL: OpDef = on_floats("llvm.fmul", "the product", &[FLOATS; 2]);
pub static FDIV: OpDef = on_floats("llvm.fdiv", "the quotient", &[FLOATS; 2]);
pub static FNEG: OpDef = on_floats("llvm.fneg", "flips the sign", &[FLOATS]);

pub static TRUNC: OpDef =
    OpDef { properties: MAY_WRAP, ..cast("llvm.trunc", "to fewer bits", &[INTEGERS], &[INTEGERS]) };
pub static ZEXT: OpDef = cast("llvm.zext", "to more bits, adding zeros", &[INTEGERS], &[INTEGERS]);
pub static SITOFP: OpDef =
    cast("llvm.sitofp", "a signed integer as a float", &[INTEGERS], &[FLOATS]);
pub static UITOFP: OpDef =
    cast("llvm.uitofp", "an unsigned integer as a float", &[INTEGERS], &[FLOATS]);
pub static FPTOSI: OpDef = cast("llvm.fptosi", "the whole part of a float", &[FLOATS], &[INTEGERS]);
pub static FPEXT: OpDef = cast("llvm.fpext", "an f32 as an f64", &[FLOATS], &[FLOATS]);
pub static PTRTOINT: OpDef =
    cast("llvm.ptrtoint", "an address as a number", &[POINTER], &[INTEGERS]);
pub static BITCAST: OpDef = OpDef {
    verify: Some(|ir, op| {
        let keeps_bits = bits(ir, ir.operand_type(op, 0)) == bits(ir, ir.result_type(op));
        ir.require(op, keeps_bits, "a bitcast must keep the number of bits")
    }),
    ..cast("llvm.bitcast", "the same bits as another type", &[VALUE], &[VALUE])
};

pub static ICMP: OpDef = OpDef {
    operands: &[Constraint {
        description: "integers or `!llvm.ptr`",
        accepts: |ir, ty| (INTEGERS.accepts)(ir, ty) || (POINTER.accepts)(ir, ty),
    }; 2],
    properties: &[Property::integer("predicate")],
    ..comparison("llvm.icmp", "compares integers or pointers")
};

pub static FCMP: OpDef = OpDef {
    operands: &[FLOATS; 2],
    properties: &[Property::integer("predicate"), NO_FAST_MATH],
    ..comparison("llvm.fcmp", "compares floats")
};

pub static SELECT: OpDef = OpDef {
    summary: "one of two values",
    traits: Traits::PURE,
    operands: &[BOOLEANS, VALUE, VALUE],
    results: &[VALUE],
    properties: &[NO_FAST_MATH],
    syntax: Some(&[
        Text(" "),
        OperandsFrom(0),
        Attributes,
        Text(" : "),
        OperandType(0),
        Text(", "),
        SharedType,
    ]),
    verify: Some(|ir, op| {
        let fits = ir.operand_types(op).skip(1).all(|ty| ty == ir.result_type(op));
        ir.require(op, fits, "both choices must have the type of the result")?;
        verify_lanes(ir, op)
    }),
    ..OpDef::named("llvm.select")
};

pub(super) const NO_FAST_MATH: Property =
    Property::implied("fastmathFlags", |_, _| "#llvm.fastmath<none>".into());
const MAY_WRAP: &[Property] = &[Property::implied("overflowFlags", |_, _| "0 : i32".into())];

/// The names of a comparison's predicates, by their number.
pub fn predicates(def: &OpDef) -> &'static [&'static str] {
    match *def == ICMP {
        true => &["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"],
        false => &[
            "_false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "ueq", "ugt", "uge", "ult",
            "ule", "une", "uno", "_true",
        ],
    }
}

/// The number of the predicate of a verified comparison.
pub fn predicate(ir: &Ir, op: Op) -> usize {
    ir.integer_property(op, "predicate").unwrap_or_default() as usize
}

const fn on_integers(
    name: &'static str,
    summary: &'static str,
    properties: &'static [Property],
) -> OpDef {
    OpDef { results: &[INTEGERS], properties, ..on_floats(name, summary, &[INTEGERS; 2]) }
}

const fn on_floats(
    name: &'static str,
    summary: &'static str,
    operands: &'static [Constraint],
) -> OpDef {
    OpDef {
        summary,
        traits: Traits::PURE.union(Traits::SAME_TYPES),
        operands,
        results: &[FLOATS],
        properties: &[NO_FAST_MATH],
        syntax: Some(WITH_SHARED_TYPE),
        ..OpDef::named(name)
    }
}

const fn cast(
    name: &'static str,
    summary: &'static str,
    operands: &'static [Constraint],
    results: &'static [Constraint],
) -> OpDef {
    OpDef {
        summary,
        traits: Traits::PURE,
        operands,
        results,
        syntax: Some(&[
            Text(" "),
            Operand(0),
            Attributes,
            Text(" : "),
            OperandType(0),
            Text(" to "),
            ResultType,
        ]),
        verify: Some(verify_lanes),
        ..OpDef::named(name)
    }
}

const fn comparison(name: &'static str, summary: &'static str) -> OpDef {
    OpDef {
        summary,
        traits: Traits::PURE,
        results: &[BOOLEANS],
        syntax: Some(&[Custom(Directive { parse: parse_comparison, print: print_comparison })]),
        verify: Some(verify_comparison),
        ..OpDef::named(name)
    }
}

fn verify_lanes(ir: &Ir, op: Op) -> Verdict {
    let fits = ir.operand_types(op).chain(ir.result_types(op)).map(|ty| lanes(ir, ty)).all_equal();
    ir.require(op, fits, "the operands and the result must have the same number of lanes")
}

fn verify_comparison(ir: &Ir, op: Op) -> Verdict {
    let is_known = predicate(ir, op) < predicates(ir.def(op)).len();
    let fits = is_known && ir.operand_types(op).all_equal();
    ir.require(op, fits, "a comparison needs a known predicate and operands of one type")?;
    verify_lanes(ir, op)
}

fn parse_comparison(parser: &mut Parser, draft: &mut Draft) -> Parsed<()> {
    let name = parser.string()?;
    let Some(number) = predicates(draft.def()).iter().position(|&known| known == name) else {
        return Err(Diagnostic::error(draft.span, format!("there is no predicate `{name}`")));
    };
    draft.set("predicate", parser.ir.integer_attribute(number as i64, Type::I64));
    parser.operands(draft)?;
    parser.attributes(draft)?;
    parser.expect(":")?;
    let ty = parser.ty()?;
    draft.type_other_operands(ty);
    draft.add_result(with_lanes_of(parser.ir, ty, Type::I1));
    Ok(())
}

fn print_comparison(printer: &mut Printer, op: Op) {
    let ir = printer.ir;
    printer.text(" ").string(predicates(ir.def(op))[predicate(ir, op)]).text(" ");
    printer.values(ir.operands(op)).attributes(op, " ").text(" : ").ty(ir.operand_type(op, 0));
}
