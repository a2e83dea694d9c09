//! From tensors to loops over buffers, and from those to the llvm dialect. Knows nothing of
//! inkwell.
//!
//! Every shape is static, so a buffer is a bare pointer and every loop has constant bounds.

mod check_buffers;
pub mod dialects;
mod elementwise;
mod emit;
mod nest;
mod runtime;
mod schedule;
mod symbol_names;
mod to_llvm;
mod toy_to_affine;
mod transforms;

pub use check_buffers::CHECK_BUFFERS;
pub use schedule::{
    COALESCE_LOOPS, INTERCHANGE_LOOPS, PACK_PRODUCTS, PARALLELIZE_LOOPS, TILE_LOOPS,
    VECTORIZE_LOOPS,
};
pub use to_llvm::TO_LLVM;
pub use toy_to_affine::TOY_TO_AFFINE;
pub use transforms::{
    FUSE_LOOPS, FUSE_ROWS, OUTLINE_KERNELS, PLAN_BUFFERS, RECOMPUTE, REPLACE_SCALARS,
    SPLIT_FUNCTIONS, UPDATE_IN_PLACE,
};

use ir_core::builtin::UNREGISTERED;
use ir_core::{Ir, Op};
use toy_source::Diagnostic;

/// The error for an op that a conversion has no rule for.
pub fn cannot_lower(ir: &Ir, op: Op, target: &str) -> Diagnostic {
    let error = ir.error(op, format!("toyc cannot lower this `{}` to {target}", ir.name(op)));
    let note = "it supports only the ops, forms and types that its own listings have";
    if ir.is(op, &UNREGISTERED) { error.note(note) } else { error }
}
