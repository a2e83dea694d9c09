//! What the conversions say when they have no rule.

use ir_core::builtin::UNREGISTERED;
use ir_core::{Ir, Op};
use toy_source::Diagnostic;

pub fn cannot_lower(ir: &Ir, op: Op, target: &str) -> Diagnostic {
    let error = ir.error(op, format!("toyc cannot lower this `{}` to {target}", ir.name(op)));
    let note = "it supports only the ops, forms and types that its own listings have";
    if ir.is(op, &UNREGISTERED) { error.note(note) } else { error }
}
