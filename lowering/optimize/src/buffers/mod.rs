//! Passes on `linalg.generic`s over buffers, whose structure still says what each one touches.

mod accesses;
mod blocks;
mod group;
mod in_place;
mod pack;
mod rows;
mod swap;

pub use accesses::{deallocs, replace_allocation};
pub use in_place::UPDATE_IN_PLACE;
pub use pack::PACK_PRODUCTS;
pub use rows::{FUSE_ROWS, PARALLELIZE_LOOPS};
pub use swap::CACHE_LINE;
pub use swap::SWAP_BUFFERS;
