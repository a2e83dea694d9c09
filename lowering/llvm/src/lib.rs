//! The llvm dialect to LLVM IR, and that to machine code, which it can run. Knows nothing of Toy.
//! All of the compiler's `unsafe` is here.

#![allow(unsafe_code)]

mod allocator;
mod arithmetic;
mod backend;
mod cores;
mod cpu;
mod debug_info;
mod instructions;
mod jit;
mod stdout;
mod translate;
mod units;

pub use allocator::ExitOnFailure;
pub use backend::Backend;
pub use cpu::{Cpu, NATIVE};
pub use debug_info::DebugInfo;
pub use jit::Executable;

/// Of the LLVM that is linked in, such as `22.1.8`.
pub fn version() -> String {
    let (major, minor, patch) = inkwell::support::get_llvm_version();
    format!("{major}.{minor}.{patch}")
}
