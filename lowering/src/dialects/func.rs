//! Functions on buffers and numbers.

use ir_core::function::{self, IDENTICAL, Signature};
use ir_core::{Constraint, Dialect, Ir, Op, OpDef, Property, SymbolUse, Traits};

pub static DIALECT: Dialect = Dialect::partial("func", &[&FUNC, &CALL, &RETURN]);

/// Marks a function that runs long enough to repay optimizing it.
pub const HOT: &str = "hot";
/// Marks a function that would take longer to optimize than it takes to run.
pub const COLD: &str = "cold";

pub static FUNC: OpDef = OpDef {
    traits: Traits::ISOLATED,
    properties: &[
        function::NAME,
        function::TYPE,
        function::ARGUMENT_ATTRIBUTES,
        function::RESULT_ATTRIBUTES,
        Property::string("sym_visibility").optional(),
    ],
    regions: 1,
    syntax: Some(function::FUNCTION_SYNTAX),
    default_dialect: Some("func"),
    verify: Some(|ir, op| function::verify_function(ir, op, signature(ir, op))),
    ..OpDef::named("func.func")
};

pub static CALL: OpDef = OpDef {
    more_operands: Some(Constraint::ANY),
    more_results: Some(Constraint::ANY),
    properties: &[function::CALLEE],
    syntax: Some(function::CALL_SYNTAX),
    symbol_use: Some(SymbolUse {
        property: "callee",
        kind: "function",
        target: &FUNC,
        verify: |ir, call, callee| {
            let signature = signature(ir, callee).unwrap_or_default();
            function::verify_call(ir, call, callee, signature, IDENTICAL)
        },
    }),
    ..OpDef::named("func.call")
};

pub static RETURN: OpDef = OpDef {
    traits: Traits::TERMINATOR,
    more_operands: Some(Constraint::ANY),
    syntax: Some(function::RETURN_SYNTAX),
    verify: Some(|ir, op| function::verify_return(ir, op, signature, IDENTICAL)),
    ..OpDef::named("func.return")
};

fn signature(ir: &Ir, function: Op) -> Option<Signature> {
    Signature::of(ir, function).filter(|_| ir.is(function, &FUNC))
}
