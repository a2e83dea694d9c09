//! As much of MLIR's dialects as the lowering produces, spelled as MLIR spells it, and two of ours.

pub mod affine;
pub mod arith;
pub mod check;
mod forms;
pub mod func;
pub mod lanes;
pub mod layout;
pub mod linalg;
pub mod llvm;
pub mod math;
pub mod memref;
pub mod rows;
pub mod scf;
pub mod tensor;
pub mod vector;
pub mod views;
