//! An MLIR-style IR that serves every level of the compiler, and knows no dialect.
//!
//! A dialect is a list of [`OpDef`]s. The text form, the verifier and the passes here work from
//! those alone.

mod builder;
pub mod builtin;
mod call_graph;
mod control_flow;
mod definition;
mod dependencies;
mod dialect;
mod form;
pub mod function;
mod ir;
mod mentions;
pub mod passes;
mod symbols;
pub mod text;
mod verify;

pub use builder::{Builder, NewOp, Place};
pub use call_graph::CallGraph;
pub use control_flow::ControlFlow;
pub use cranelift_entity::packed_option::PackedOption;
pub use cranelift_entity::{EntitySet, SecondaryMap};
pub use definition::{Constraint, Mismatch, OpDef, OpView, Property, SymbolUse, Traits, Verdict};
pub use dependencies::{Cycle, Dependencies};
pub use dialect::{Dialect, Parameter, Parametric, ParametricDef};
pub use form::{Field, Form};
pub use ir::*;
pub use symbols::SymbolTable;
pub use toy_source::{Diagnostic, Problems, Source, Span, wording};
pub use verify::verify;
