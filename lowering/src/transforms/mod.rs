//! Passes over loops and buffers.
//!
//! Fusion and scalar replacement make the code faster, and run under `-opt`. The other three
//! always run, and make a large program cheap to compile and to hold in memory. They leave a
//! program of the tutorial's size as it is.

mod arena;
mod buffers;
pub(crate) mod extract;
mod fusion;
mod kernels;
mod plan_buffers;
mod scalar_replacement;
mod split;

pub use fusion::FUSE_LOOPS;
use ir_core::builtin::{Module, UNREGISTERED};
use ir_core::{Block, Op};
pub use kernels::OUTLINE_KERNELS;
pub use plan_buffers::PLAN_BUFFERS;
pub use scalar_replacement::REPLACE_SCALARS;
pub use split::SPLIT_FUNCTIONS;

use crate::dialects::func;

/// The functions that these passes understand: one block, with no unknown op anywhere.
fn straight_line_functions(module: &Module) -> Vec<(Op, Block)> {
    let ir = &module.ir;
    let body = |function| match *ir.blocks(ir.regions(function)[0]) {
        [body] if ir.walk(function).all(|op| !ir.is(op, &UNREGISTERED)) => Some((function, body)),
        _ => None,
    };
    module.ops_of(&func::FUNC).into_iter().filter_map(body).collect()
}
