//! The toy dialect: its ops, how a syntax tree becomes them, and what shapes they have. It knows
//! nothing of loops over elements, and does no I/O.

pub mod dialect;
mod entry_point;
mod files;
mod inspection;
mod interpreter;
mod irgen;
mod parameters;
mod shape_inference;

pub use entry_point::CHECK_MAIN;
pub use files::{Files, NarrowFloat, NoFiles, StoredTensor, Unloadable, files_of, provide_files};
pub use inspection::Inspection;
pub use interpreter::{Host, InMemory, Tensor, interpret};
pub use irgen::{IrgenOptions, Noted, generate};
pub use parameters::{Argument, BindError, MAIN, bind_parameters};
pub use shape_inference::{CHECK_SHAPES, INFER_SHAPES};

/// Wraps a recursion that follows calls, which may go far deeper than the native stack.
fn with_stack<T>(step: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(64 << 10, 4 << 20, step)
}
