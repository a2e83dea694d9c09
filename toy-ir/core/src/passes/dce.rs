//! Dead code elimination: erases ops whose results are unused and which leave no other trace.

use smallvec::SmallVec;

use super::Pass;
use crate::{Ir, Op, Traits};

pub static DCE: Pass =
    Pass::new("dce", "DeadCodeElimination", "drops ops whose results are unused", |module| {
        erase_dead_code(&mut module.ir, module.op);
        Ok(())
    });

/// Works backwards, so that an op's dead users are gone when its own turn comes.
pub fn erase_dead_code(ir: &mut Ir, root: Op) {
    erase_inside(ir, root);
}

/// Returns whether an op that leaves a trace is still inside `root`.
fn erase_inside(ir: &mut Ir, root: Op) -> bool {
    let mut any_trace = false;
    for block in ir.nested_blocks(root).rev().collect::<SmallVec<_, 2>>() {
        let mut cursor = ir.last_op(block);
        while let Some(op) = cursor {
            cursor = ir.previous_op(op);
            let has_trace_inside = erase_inside(ir, op);
            let leaves_no_trace = ir.has_any(op, Traits::PURE | Traits::READS | Traits::ALLOCATES)
                || ir.has(op, Traits::NESTED_EFFECTS) && !has_trace_inside;
            if leaves_no_trace && !ir.results(op).any(|result| ir.is_used(result)) {
                ir.erase(op);
            }
            any_trace |= !leaves_no_trace && !ir.has(op, Traits::TERMINATOR);
        }
    }
    any_trace
}
