//! The toy dialect: its ops, how a syntax tree becomes them, and what shapes they have. Knows
//! nothing of loops.

pub mod dialect;
mod entry_point;
mod interpreter;
mod irgen;
pub mod npy;
mod shape_inference;

pub use entry_point::{CHECK_MAIN, MAIN};
pub use interpreter::{Outcome, Tensor, interpret};
pub use irgen::{IrgenOptions, generate};
pub use shape_inference::{CHECK_SHAPES, INFER_SHAPES};

/// Wraps a recursion that follows calls, which may go far deeper than the native stack.
fn with_stack<T>(step: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(64 << 10, 4 << 20, step)
}
