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
    for block in ir.nested_blocks(root).rev().collect::<SmallVec<_, 2>>() {
        let mut cursor = ir.last_op(block);
        while let Some(op) = cursor {
            cursor = ir.previous_op(op);
            erase_dead_code(ir, op);
            if is_dead(ir, op) {
                ir.erase(op);
            }
        }
    }
}

fn is_dead(ir: &Ir, op: Op) -> bool {
    let leaves_no_trace = ir.has_any(op, Traits::PURE | Traits::READS | Traits::ALLOCATES)
        || ir.has(op, Traits::NESTED_EFFECTS)
            && ir.body_ops(op).all(|inner| ir.has(inner, Traits::TERMINATOR));
    leaves_no_trace && !ir.results(op).any(|result| ir.is_used(result))
}
