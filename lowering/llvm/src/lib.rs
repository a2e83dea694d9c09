//! The llvm dialect to LLVM IR, and that to machine code, which it can run. Knows nothing of Toy.

#![allow(unsafe_code)]

mod arithmetic;
mod backend;
mod cpu;
mod debug_info;
mod instructions;
mod jit;
mod out_of_memory;
mod translate;
mod units;

pub use backend::Backend;
pub use cpu::Cpu;
pub use debug_info::DebugInfo;
pub use jit::Executable;
pub use out_of_memory::on_out_of_memory;

/// Of the LLVM that is linked in, such as `22.1.8`.
pub fn version() -> String {
    let (major, minor, patch) = inkwell::support::get_llvm_version();
    format!("{major}.{minor}.{patch}")
}
