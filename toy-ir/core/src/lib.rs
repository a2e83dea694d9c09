//! An MLIR-style IR that serves every level of the compiler, and knows no dialect.
//!
//! A dialect is a list of [`OpDef`]s. The text form, the verifier and the passes here work from
//! those alone.
//!
//! | to | start at |
//! |---|---|
//! | look at the IR, or edit it | [`Ir`] |
//! | make ops | [`Builder`] |
//! | declare an op | [`OpDef`], and [`text::Directive`] for an unusual syntax |
//! | declare a type or an attribute | [`parametric!`] |
//! | simplify ops | [`passes::Pattern`] |
//! | write a pass | [`passes::Pass`] |
//!
//! Reading, verifying, walking and printing a module:
//!
//! ```
//! use ir_core::Source;
//! use ir_core::text::{ParseOptions, PrintOptions, parse_module, print_module};
//!
//! let source = Source::decode("input.mlir", br#"
//!     %wire = "circuit.input"() : () -> i1
//!     "circuit.output"(%wire) : (i1) -> ()
//! "#);
//! let module = parse_module(&source, ParseOptions::ANY_DIALECT).unwrap();
//! ir_core::verify(&module).unwrap();
//!
//! let names: Vec<_> = module.ir.walk(module.op).map(|op| module.ir.name(op)).collect();
//! assert_eq!(names, ["builtin.module", "circuit.input", "circuit.output"]);
//!
//! let mut text = Vec::new();
//! print_module(&module, &source, PrintOptions::default(), &mut text).unwrap();
//! assert!(String::from_utf8(text).unwrap().contains(r#""circuit.output"(%0) : (i1) -> ()"#));
//! ```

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
mod shape_rule;
mod symbols;
pub mod text;
mod verify;

pub use builder::{Builder, NewOp, Place};
pub use call_graph::CallGraph;
pub use control_flow::ControlFlow;
pub use cranelift_entity::packed_option::PackedOption;
pub use cranelift_entity::{EntitySet, SecondaryMap};
pub use definition::{Constraint, OpDef, OpView, Property, SymbolUse, Traits, Verdict};
pub use dependencies::{Cycle, Dependencies};
pub use dialect::{Dialect, Parameter, Parametric, ParametricDef};
pub use form::{Field, Form};
pub use ir::*;
pub use shape_rule::{Mismatch, Numbers, Operands, ShapeRule};
pub use symbols::SymbolTable;
pub use toy_source::{Diagnostic, Problems, Source, Span, wording};
pub use verify::verify;
