//! Which ops the passes here look at.

use ir_core::Builder;
use ir_core::builtin::Module;
use lowering::dialects::check;
use lowering::dialects::func::Temperature;
use lowering::dialects::linalg::Generic;

use crate::tuning::Tuning;
use crate::walk::{Outcome, each_function, generics_in, on_buffers};

/// `rewrite` gives whether it has inserted ops that replace the one that it is given. An op that can
/// fail keeps its order, so that the first bad index is the one that is reported.
pub fn each_hot_op(
    module: &mut Module,
    mut rewrite: impl FnMut(&mut Builder, &Generic, &Tuning) -> bool,
) -> Outcome {
    each_function(module, |ir, function, tuning| {
        if Temperature::of(ir, function) != Some(Temperature::Hot) {
            return;
        }
        for op in generics_in(ir, function) {
            let generic = on_buffers(ir, op).filter(|it| {
                !check::may_fail(ir, op) && (it.is_parallel() || it.combiners(ir).is_some())
            });
            if generic
                .is_some_and(|generic| rewrite(&mut Builder::before(ir, op), &generic, tuning))
            {
                ir.erase(op);
            }
        }
    })
}
