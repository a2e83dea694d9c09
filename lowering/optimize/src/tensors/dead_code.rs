//! A `linalg.generic` is pure only on tensors, which its traits cannot say.

use ir_core::{Ir, Op, Traits};
use lowering::dialects::linalg;

pub fn is_pure(ir: &Ir, op: Op) -> bool {
    ir.has(op, Traits::PURE) || ir.is(op, &linalg::GENERIC) && !ir.results(op).is_empty()
}

pub fn is_dead(ir: &Ir, op: Op) -> bool {
    is_pure(ir, op) && !ir.results(op).any(|result| ir.is_used(result))
}

pub fn erase_dead_code(ir: &mut Ir, function: Op) {
    for op in ir.walk(function).collect::<Vec<_>>().into_iter().rev() {
        if is_dead(ir, op) {
            ir.erase(op);
        }
    }
}
