//! As much of MLIR's dialects as the lowering produces, spelled as MLIR spells it, and one of ours.

pub mod affine;
pub mod arith;
pub mod func;
pub mod llvm;
pub mod math;
pub mod memref;
pub mod rows;

use ir_core::text::Piece::{Attributes, OperandsFrom, SharedType, Text};
use ir_core::text::Syntax;

/// `%0, %1 : T`
const WITH_SHARED_TYPE: Syntax = &[Text(" "), OperandsFrom(0), Attributes, Text(" : "), SharedType];
