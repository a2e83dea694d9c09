//! Functions on buffers and numbers.

use ir_core::function::{self, Convention, Signature};
use ir_core::{
    Attribute, Builder, Constraint, Dialect, Ir, NewOp, Op, OpDef, Property, SymbolUse, Traits,
    Value,
};

pub static DIALECT: Dialect = Dialect::partial("func", &[&FUNC, &CALL, &RETURN]);

pub static FUNC: OpDef = OpDef {
    summary: "a function on buffers and numbers",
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
    verify: Some(|ir, op| function::verify_function(ir, op, Signature::of(ir, op))),
    ..OpDef::named("func.func")
};

pub static CALL: OpDef = OpDef {
    summary: "calls a function",
    more_operands: Some(Constraint::ANY),
    more_results: Some(Constraint::ANY),
    properties: &[function::CALLEE],
    syntax: Some(function::CALL_SYNTAX),
    symbol_use: Some(SymbolUse {
        property: "callee",
        kind: "function",
        target: &FUNC,
        verify: |ir, call, callee| CONVENTION.verify_call(ir, call, callee),
    }),
    ..OpDef::named("func.call")
};

pub static RETURN: OpDef = OpDef {
    summary: "ends a function",
    traits: Traits::TERMINATOR,
    more_operands: Some(Constraint::ANY),
    syntax: Some(function::RETURN_SYNTAX),
    verify: Some(|ir, op| CONVENTION.verify_return(ir, op)),
    ..OpDef::named("func.return")
};

/// Calls a function that returns nothing. `callee` is a symbol reference.
pub fn call(
    builder: &mut Builder,
    callee: Attribute,
    arguments: impl IntoIterator<Item = Value>,
) -> Op {
    builder.insert(NewOp::new(&CALL).property(function::CALLEE.name, callee).operands(arguments))
}

/// Marks an argument that is the only way to its memory.
pub const UNALIASED: &str = "llvm.noalias";

static CONVENTION: Convention =
    Convention { function: &FUNC, signature: Signature::of, fits: |_, a, b| a == b };

/// Whether a function runs long enough to repay optimizing it. Those of a small program have none.
#[derive(Clone, Copy, PartialEq)]
pub enum Temperature {
    Cold,
    Hot,
}

impl Temperature {
    const ATTRIBUTE: &str = "toy.temperature";

    pub fn of(ir: &Ir, function: Op) -> Option<Temperature> {
        let name = ir.as_text(ir.annotation(function, Self::ATTRIBUTE)?)?;
        Some(if name == "hot" { Temperature::Hot } else { Temperature::Cold })
    }

    /// That of the function in which `op` is.
    pub fn around(ir: &Ir, op: Op) -> Option<Temperature> {
        let function =
            std::iter::successors(Some(op), |&op| ir.parent_op(op)).find(|&op| ir.is(op, &FUNC))?;
        Temperature::of(ir, function)
    }

    pub fn mark(self, ir: &mut Ir, function: Op) {
        let name = ir.string_attribute(if self == Temperature::Hot { "hot" } else { "cold" });
        ir.annotate(function, Self::ATTRIBUTE, name);
    }
}
