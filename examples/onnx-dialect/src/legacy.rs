//! `func`, `return` and `constant unit`, from before MLIR moved them into dialects.

use ir_core::function::{self, Convention, Signature};
use ir_core::text::{Directive, Piece};
use ir_core::{Constraint, Dialect, OpDef, Traits, TypeData};

pub static DIALECT: Dialect = Dialect { ops: &[&FUNC, &RETURN, &UNIT], ..Dialect::named("std") };

static FUNC: OpDef = OpDef {
    traits: Traits::ISOLATED,
    properties: &[function::NAME, function::TYPE],
    regions: 1,
    syntax: Some(function::FUNCTION_SYNTAX),
    verify: Some(|ir, op| function::verify_function(ir, op, Signature::of(ir, op))),
    ..OpDef::named("func")
};

static RETURN: OpDef = OpDef {
    traits: Traits::TERMINATOR,
    more_operands: Some(Constraint::ANY),
    syntax: Some(function::RETURN_SYNTAX),
    verify: Some(|ir, op| CONVENTION.verify_return(ir, op)),
    ..OpDef::named("return")
};

static CONVENTION: Convention =
    Convention { function: &FUNC, signature: Signature::of, fits: |_, a, b| a == b };

/// Stands for an operand that is left out.
static UNIT: OpDef = OpDef {
    traits: Traits::PURE,
    results: &[Constraint::ANY],
    syntax: Some(&[Piece::Custom(Directive {
        parse: |parser, draft| {
            draft.add_result(parser.ir.intern_type(TypeData::None));
            parser.expect("unit")
        },
        print: |printer, _| _ = printer.text(" unit"),
    })]),
    result_name: Some(|_, _| "cst".to_owned()),
    ..OpDef::named("constant")
};
