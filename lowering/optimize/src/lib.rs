//! All that exists for speed. A program means the same without any of these passes, and every number
//! that steers them is in [`Tuning`].
//!
//! | module | works on | decides |
//! |---|---|---|
//! | `tensors` | linalg on tensors | what is computed together, and what stays in registers |
//! | `buffers` | linalg on buffers | where results go, and how the cores share the work |
//! | `kernels` | one `linalg.generic` each | the order of its loops, its tiles and its vectors |
//! | `functions` | loops and calls | how memory and code are laid out |

mod buffers;
mod cost;
mod functions;
mod kernels;
mod math;
mod tensors;
mod tiling;
mod tuning;
mod walk;

pub use buffers::{FUSE_ROWS, PACK_PRODUCTS, PARALLELIZE_LOOPS, SWAP_BUFFERS, UPDATE_IN_PLACE};
pub use functions::{OUTLINE_KERNELS, PLAN_BUFFERS, SPLIT_FUNCTIONS};
pub use kernels::{COALESCE_LOOPS, INTERCHANGE_LOOPS, TILE_LOOPS, VECTORIZE_LOOPS};
pub use math::EXPAND_MATH;
pub use tensors::{
    FUSE_PRODUCERS, FUSE_SIBLINGS, HOIST_INVARIANTS, MARK_GLOBALS, NARROW_LOADS, PROVE_INDICES,
    RECOMPUTE, SCALARIZE,
};
pub use tuning::Tuning;
