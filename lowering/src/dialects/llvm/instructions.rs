//! Arithmetic, memory and branches.

use ir_core::text::Piece::{
    self, Attributes, Custom, FunctionType, ImpliedOperandType, Operand, OperandType, OperandsFrom,
    ResultType, SharedType, Text,
};
use ir_core::text::{Directive, Draft, Parsed, Parser, Printer};
use ir_core::{Constraint, Ir, Op, OpDef, Property, Traits, Type, Verdict};
use itertools::Itertools;
use toy_source::Diagnostic;

use super::types::{BOOLEAN, INTEGER, POINTER, SCALAR};
use crate::dialects::{WITH_SHARED_TYPE, arith};

pub static CONSTANT: OpDef = OpDef {
    traits: Traits::PURE.union(Traits::CONSTANT),
    results: &[SCALAR],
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

/// The null pointer.
pub static ZERO: OpDef = OpDef {
    traits: Traits::PURE,
    results: &[POINTER],
    syntax: Some(&[Attributes, Text(" : "), ResultType]),
    ..OpDef::named("llvm.mlir.zero")
};

pub static ADD: OpDef = arithmetic("llvm.add", &[INTEGER; 2], NO_OVERFLOW_FLAGS);
pub static MUL: OpDef = arithmetic("llvm.mul", &[INTEGER; 2], NO_OVERFLOW_FLAGS);
pub static FADD: OpDef = arithmetic("llvm.fadd", &[Constraint::F64; 2], &[NO_FAST_MATH]);
pub static FSUB: OpDef = arithmetic("llvm.fsub", &[Constraint::F64; 2], &[NO_FAST_MATH]);
pub static FMUL: OpDef = arithmetic("llvm.fmul", &[Constraint::F64; 2], &[NO_FAST_MATH]);
pub static FNEG: OpDef = arithmetic("llvm.fneg", &[Constraint::F64], &[NO_FAST_MATH]);

pub static ICMP: OpDef = OpDef {
    operands: &[Constraint {
        description: "an integer or `!llvm.ptr`",
        accepts: |ir, ty| ty != Type::F64 && (SCALAR.accepts)(ir, ty),
    }; 2],
    properties: &[Property::integer("predicate")],
    ..comparison("llvm.icmp")
};

pub static FCMP: OpDef = OpDef {
    operands: &[Constraint::F64; 2],
    properties: &[Property::integer("predicate"), NO_FAST_MATH],
    ..comparison("llvm.fcmp")
};

pub static SELECT: OpDef = OpDef {
    traits: Traits::PURE,
    operands: &[BOOLEAN, Constraint::F64, Constraint::F64],
    results: &[Constraint::F64],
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
    ..OpDef::named("llvm.select")
};

/// The address of an element, which must be inside the same allocation.
pub static GET_ELEMENT_PTR: OpDef = OpDef {
    traits: Traits::PURE,
    operands: &[POINTER, INTEGER],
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
    traits: Traits::READS,
    operands: &[POINTER],
    results: &[SCALAR],
    properties: NOT_ATOMIC,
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
    operands: &[SCALAR, POINTER],
    properties: NOT_ATOMIC,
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

pub static BR: OpDef = OpDef {
    traits: Traits::TERMINATOR,
    more_operands: Some(SCALAR),
    successors: 1,
    syntax: Some(&[Text(" "), TARGETS, Attributes]),
    ..OpDef::named("llvm.br")
};

pub static COND_BR: OpDef = OpDef {
    traits: Traits::TERMINATOR,
    operands: &[BOOLEAN],
    more_operands: Some(SCALAR),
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
    traits: Traits::TERMINATOR,
    syntax: Some(&[Attributes]),
    ..OpDef::named("llvm.unreachable")
};

pub(super) const NO_FAST_MATH: Property =
    Property::implied("fastmathFlags", |_, _| "#llvm.fastmath<none>".into());
const NO_OVERFLOW_FLAGS: &[Property] =
    &[Property::implied("overflowFlags", |_, _| "0 : i32".into())];
const NOT_ATOMIC: &[Property] = &[Property::implied("ordering", |_, _| "0 : i64".into())];

/// `^bb1(%0 : i64), ^bb2`
const TARGETS: Piece = Custom(Directive { parse: parse_targets, print: print_targets });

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

const fn arithmetic(
    name: &'static str,
    operands: &'static [Constraint],
    properties: &'static [Property],
) -> OpDef {
    OpDef {
        traits: Traits::PURE.union(Traits::SAME_TYPES),
        operands,
        results: &[SCALAR],
        properties,
        syntax: Some(WITH_SHARED_TYPE),
        ..OpDef::named(name)
    }
}

const fn comparison(name: &'static str) -> OpDef {
    OpDef {
        traits: Traits::PURE,
        results: &[BOOLEAN],
        syntax: Some(&[Custom(Directive { parse: parse_comparison, print: print_comparison })]),
        verify: Some(verify_comparison),
        ..OpDef::named(name)
    }
}

fn verify_comparison(ir: &Ir, op: Op) -> Verdict {
    match ir.operand_types(op).all_equal() && predicate(ir, op) < predicates(ir.def(op)).len() {
        true => Ok(()),
        false => Err(ir.error(op, "a comparison needs a known predicate and operands of one type")),
    }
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
    draft.type_other_operands(parser.ty()?);
    draft.add_result(Type::I1);
    Ok(())
}

fn print_comparison(printer: &mut Printer, op: Op) {
    let ir = printer.ir;
    printer.text(" ").string(predicates(ir.def(op))[predicate(ir, op)]).text(" ");
    printer.values(ir.operands(op)).attributes(op, " ").text(" : ").ty(ir.operand_type(op, 0));
}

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
