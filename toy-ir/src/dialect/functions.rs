//! Functions, which are generic over shapes until they are inlined.

use ir_core::function::{self, Convention, Signature};
use ir_core::text::Piece::{Attributes, TypedOperands};
use ir_core::{Ir, Op, OpDef, SymbolUse, Traits, Verdict};

use super::constant::verify_limits;
use super::tensors::CAST;
use super::types::{TENSOR_OR_STRUCT, are_compatible};

/// Its visibility is an attribute, not a property, as in the tutorial.
pub static FUNC: OpDef = OpDef {
    summary: "a function of one block; a private one is dropped once inlined",
    traits: Traits::ISOLATED.union(Traits::INLINABLE),
    properties: &[
        function::NAME,
        function::TYPE,
        function::ARGUMENT_ATTRIBUTES,
        function::RESULT_ATTRIBUTES,
    ],
    regions: 1,
    syntax: Some(function::FUNCTION_SYNTAX),
    verify: Some(verify_function),
    ..OpDef::named("toy.func")
};

pub static GENERIC_CALL: OpDef = OpDef {
    summary: "calls a function with tensors of any shape",
    more_operands: Some(TENSOR_OR_STRUCT),
    more_results: Some(TENSOR_OR_STRUCT),
    properties: &[
        function::CALLEE,
        function::ARGUMENT_ATTRIBUTES.in_dictionary(),
        function::RESULT_ATTRIBUTES.in_dictionary(),
    ],
    syntax: Some(function::CALL_SYNTAX),
    verify: Some(|ir, op| ir.result_types(op).try_for_each(|ty| verify_limits(ir, op, ty))),
    symbol_use: Some(SymbolUse {
        property: "callee",
        kind: "function",
        target: &FUNC,
        verify: |ir, call, callee| CONVENTION.verify_call(ir, call, callee),
    }),
    inline_with_cast: Some(&CAST),
    ..OpDef::named("toy.generic_call")
};

pub static RETURN: OpDef = OpDef {
    summary: "ends a function, with or without a value",
    traits: Traits::TERMINATOR,
    more_operands: Some(TENSOR_OR_STRUCT),
    syntax: Some(&[TypedOperands, Attributes]),
    verify: Some(|ir, op| CONVENTION.verify_return(ir, op)),
    ..OpDef::named("toy.return")
};

static CONVENTION: Convention =
    Convention { function: &FUNC, signature: Signature::of, fits: are_compatible };

fn verify_function(ir: &Ir, op: Op) -> Verdict {
    let signature = Signature::of(ir, op);
    function::verify_function(ir, op, signature.clone())?;
    let Signature { inputs, results, .. } = signature.unwrap_or_default();
    if results.len() > 1 {
        return Err(ir.error(op, "a `toy.func` returns at most one value"));
    }
    for ty in inputs.into_iter().chain(results) {
        if !(TENSOR_OR_STRUCT.accepts)(ir, ty) {
            let ty = ir.spell_type(ty);
            let message = format!("a `toy.func` works on tensors and structs, not `{ty}`");
            return Err(ir.error(op, message));
        }
        verify_limits(ir, op, ty)?;
    }
    if ir.blocks(ir.regions(op)[0]).len() != 1 {
        return Err(ir.error(op, "a `toy.func` must have a body of exactly one block"));
    }
    // That it is the last op is checked for all terminators alike.
    if !ir.body_ops(op).any(|inner| ir.is(inner, &RETURN)) {
        return Err(ir.error(op, "this function does not end with `toy.return`"));
    }
    Ok(())
}
