//! Passes that decide which functions and allocations there are. They run without `-opt` too, and make
//! a large program cheap to compile and to hold. One of the tutorial's size stays as it is.

mod extract;
mod offsets;
mod outline;
mod plan_buffers;
mod split;

pub use outline::OUTLINE_KERNELS;
pub use plan_buffers::PLAN_BUFFERS;
pub use split::SPLIT_FUNCTIONS;
