//! Constants, arithmetic, comparisons and conversions. Most take vectors too, lane by lane.

use ir_core::text::Directive;
use ir_core::text::Piece::{
    self, Attributes, Custom, OperandType, OperandsFrom, ResultType, SharedType, Text,
};
use ir_core::{Constraint, OpDef, Property, Traits};

use super::types::{INTEGERS, POINTER, VALUE};
use crate::dialects::arith::{
    parse_comparison, print_comparison, verify_choice, verify_comparison,
};
use crate::dialects::forms::{BOOLEANS, FLOATS, arithmetic, cast, verify_constant};
use crate::dialects::lanes::bits;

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
    verify: Some(verify_constant),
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
pub static SDIV: OpDef = on_integers("llvm.sdiv", "the quotient, rounded towards zero", &[]);
pub static SREM: OpDef = on_integers("llvm.srem", "the remainder, with the dividend's sign", &[]);
pub static XOR: OpDef = on_integers("llvm.xor", "the bits that are in just one", &[]);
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
    OpDef { properties: MAY_WRAP, ..cast("llvm.trunc", "to fewer bits", &[INTEGERS, INTEGERS]) };
pub static ZEXT: OpDef = cast("llvm.zext", "to more bits, adding zeros", &[INTEGERS, INTEGERS]);
pub static SITOFP: OpDef = cast("llvm.sitofp", "a signed integer as a float", &[INTEGERS, FLOATS]);
pub static UITOFP: OpDef =
    cast("llvm.uitofp", "an unsigned integer as a float", &[INTEGERS, FLOATS]);
pub static FPTOSI: OpDef = cast("llvm.fptosi", "the whole part of a float", &[FLOATS, INTEGERS]);
pub static FPEXT: OpDef = cast("llvm.fpext", "to a wider float", &[FLOATS, FLOATS]);
pub static PTRTOINT: OpDef = cast("llvm.ptrtoint", "an address as a number", &[POINTER, INTEGERS]);
pub static INTTOPTR: OpDef = cast("llvm.inttoptr", "a number as an address", &[INTEGERS, POINTER]);
pub static BITCAST: OpDef = OpDef {
    verify: Some(|ir, op| {
        let keeps_bits = bits(ir, ir.operand_type(op, 0)) == bits(ir, ir.result_type(op));
        ir.require(op, keeps_bits, "a bitcast must keep the number of bits")
    }),
    ..cast("llvm.bitcast", "the same bits as another type", &[VALUE, VALUE])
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
    verify: Some(verify_choice),
    ..OpDef::named("llvm.select")
};

pub(super) const NO_FAST_MATH: Property =
    Property::implied("fastmathFlags", |_, _| "#llvm.fastmath<none>".into());
const MAY_WRAP: &[Property] = &[Property::implied("overflowFlags", |_, _| "0 : i32".into())];

const fn on_integers(
    name: &'static str,
    summary: &'static str,
    properties: &'static [Property],
) -> OpDef {
    OpDef { properties, ..arithmetic(name, summary, &[INTEGERS; 2]) }
}

const fn on_floats(
    name: &'static str,
    summary: &'static str,
    operands: &'static [Constraint],
) -> OpDef {
    OpDef { properties: &[NO_FAST_MATH], ..arithmetic(name, summary, operands) }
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
