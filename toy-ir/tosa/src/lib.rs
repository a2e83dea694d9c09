//! MLIR's Tensor Operator Set Architecture: all of its attributes, the ops that Toy's operations
//! map to, and the `tosa-validate` pass.
//!
//! It uses only the public API of `ir-core`, as a dialect outside this workspace would.

pub mod attributes;
mod checked;
pub mod ops;
mod syntax;
pub mod types;
mod validate;
mod verify;

use ir_core::Dialect;
pub use validate::{Level, VALIDATE};

// ANCHOR: dialect
pub static DIALECT: Dialect = Dialect {
    ops: ops::ALL,
    types: &[&types::SHAPE, &types::MXINT8],
    attributes: attributes::ALL,
    other_ops: Some(syntax::OPERATOR),
    ..Dialect::named("tosa")
};
// ANCHOR_END: dialect
