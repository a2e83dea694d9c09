//! The run-time library: what a Toy program needs of the operating system. [`abi`] is what generated
//! code calls. The compiler reads and writes its own files through the same code.
//!
//! The JIT calls the copy in toyc's process, and an executable is linked with one that toyc carries.

#![allow(unsafe_code)]

pub mod abi;
mod arguments;
pub mod exit;
mod futex;
mod input;
mod load;
mod mapping;
pub mod memory;
pub mod output;
pub mod pool;
mod print;
pub mod program;
pub mod scratch;
pub mod signals;
pub mod stdio;

pub use load::{holds_tensors, with_tensor};
pub use toy_formats::{Error, Float, Tensor};
