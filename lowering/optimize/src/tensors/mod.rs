//! Passes on tensors, which are values: nothing can change one behind a pass's back.

mod dead_code;
mod fusion;
mod globals;
mod hoist;
mod indices;
mod narrow;
mod order;
mod scalarize;
mod siblings;
mod unroll;

pub use fusion::{FUSE_PRODUCERS, RECOMPUTE};
pub use globals::MARK_GLOBALS;
pub use hoist::HOIST_INVARIANTS;
pub use indices::PROVE_INDICES;
pub use narrow::NARROW_LOADS;
pub use scalarize::SCALARIZE;
pub use siblings::FUSE_SIBLINGS;
