//! The compiler as a library, from source text down to the llvm dialect. It has no LLVM, reads no
//! clock and writes no file, so the same code can serve a command, an editor or a web page.
//!
//! ```
//! use toy_driver::{Compiler, Options, Source, pipeline::Stage};
//!
//! let source = Source::decode("a.toy", b"def main() { print(transpose([[1, 2]])); }");
//! let options = Options { stage: Stage::Mlir, optimize: true, ..Options::default() };
//! let product = Compiler::new(&source, &options, &mut |_event| {}).compile().unwrap();
//!
//! let mut text = Vec::new();
//! product.write(&source, Default::default(), &mut text).unwrap();
//! assert!(String::from_utf8(text).unwrap().contains("tensor<2x1xf64>"));
//! ```
//!
//! To run a program, stop at [`pipeline::Stage::Interpret`]. A [`Host`] gives it files and output.
//!
//! ```
//! use toy_driver::{Compiler, InMemory, Options, Source, interpret, pipeline::Stage};
//!
//! let source = Source::decode("a.toy", b"def main() { print(\"sum\", sum([1, 2])); }");
//! let options = Options { stage: Stage::Interpret, ..Options::default() };
//! let product = Compiler::new(&source, &options, &mut |_event| {}).compile().unwrap();
//!
//! let mut host = InMemory::default();
//! interpret(&product.into_module().unwrap(), &mut host).unwrap();
//! assert_eq!(host.printed, "sum 3\n");
//! ```

mod compiler;
pub mod dumps;
mod event;
pub mod explorer;
mod options;
pub mod pass_list;
pub mod pipeline;
pub mod report;
pub mod statistics;
mod stored;

pub use compiler::{Compiler, Product};
pub use event::Event;
pub use options::{Language, Options, Target};
pub use stored::{describe_stored, read_stored};
pub use toy_ir::{Host, InMemory, Tensor, interpret};
pub use toy_source::Source;
