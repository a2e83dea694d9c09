//! The support that is generated into the module that needs it, and the calls to the run-time library.

mod libc;
pub mod library;
pub mod memory;
pub mod print;
pub mod product;
pub mod vector_math;
