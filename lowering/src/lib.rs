//! The tutorial's path from the toy dialect to the llvm dialect:
//!
//! ```text
//! toy --to_linalg--> linalg on tensors --bufferize--> linalg on buffers --to_affine--> loops --to_llvm--> llvm
//! ```
//!
//! Nothing here has a threshold or knows a processor; `lowering-optimize` does. Every shape is static,
//! so a buffer ends as a bare pointer.

mod affine_fusion;
mod bufferize;
pub mod buffers;
mod check_buffers;
pub mod dialects;
mod errors;
mod scalar_replacement;
mod symbol_names;
mod to_affine;
mod to_linalg;
mod to_llvm;

pub use affine_fusion::FUSE_LOOPS;
pub use bufferize::{BUFFERIZE, IN_GLOBAL, changed_by};
pub use check_buffers::CHECK_BUFFERS;
pub use errors::cannot_lower;
pub use scalar_replacement::REPLACE_SCALARS;
pub use symbol_names::SymbolNames;
pub use to_affine::TOY_TO_AFFINE;
pub use to_linalg::TOY_TO_LINALG;
pub use to_llvm::{IN_BULK, TO_LLVM};
