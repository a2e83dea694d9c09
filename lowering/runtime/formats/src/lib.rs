//! The one reader of tensors in `.npy`, `.npz` and `.safetensors` files. It gets their bytes from a
//! [`Storage`], and so needs no operating system.
//!
//! Nothing in a file is trusted: a size is checked against the bytes that are there before any
//! memory is taken for it.

mod convert;
mod element;
mod error;
mod file;
mod literal;
mod names;
pub mod npy;
mod npz;
mod safetensors;
mod storage;
mod tensor;

pub use convert::{Parallel, serially};
pub use element::Float;
pub use error::Error;
pub use file::{Format, TensorFile};
pub use storage::{Bytes, Storage};
pub use tensor::{Tensor, read_in_parallel};
