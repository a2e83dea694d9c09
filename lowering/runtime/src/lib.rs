//! The run-time library: what a Toy program needs of the operating system. [`abi`] is what generated
//! code calls. The compiler reads and writes its own files through the same code.
//!
//! The JIT calls the copy in toyc's process, and an executable is linked with one that toyc carries.

#![allow(unsafe_code)]

pub mod abi;
mod arguments;
pub mod exit;
mod input;
mod load;
pub mod output;
pub mod pool;
mod print;
pub mod program;
pub mod scratch;
mod words;

/// Files, signals and standard output, which every system has in its own way.
#[cfg_attr(unix, path = "unix/mod.rs")]
#[cfg_attr(windows, path = "windows/mod.rs")]
mod os;

/// What only makes a program faster, and only Linux offers.
#[cfg_attr(target_os = "linux", path = "linux/mod.rs")]
#[cfg_attr(not(target_os = "linux"), path = "not_linux.rs")]
mod speedups;

pub use load::{holds_tensors, with_tensor};
pub use os::{signals, stdio};
pub use speedups::advise_huge_pages;
pub use toy_formats::{Error, Float, Tensor};
