//! Answers an editor's questions about a Toy program, which need not compile. It does no I/O and
//! knows no protocol, so it serves both the language server and the playground.
//!
//! Offsets are bytes of [`Source::text`]. One that is out of place gives an empty answer.
//!
//! ```
//! use toy_analysis::{Analysis, NoFiles, Source};
//!
//! let source = Source::decode("a.toy", b"def main() { var a = [[1, 2, 3]]; print(a + }");
//! let analysis = Analysis::new(source, &NoFiles, &[]);
//! assert_eq!(analysis.hints(analysis.whole()).next().unwrap().shapes, "1x3");
//! ```

mod analysis;
mod builtins;
mod completion;
mod navigation;
mod shapes;
mod signature;
mod symbols;

pub use analysis::{Analysis, QuickFix};
pub use completion::{Completion, KEYWORDS, MAX_COMPLETIONS};
pub use shapes::{Hint, Hover};
pub use signature::Signature;
pub use symbols::{Symbol, SymbolKind};
pub use toy_ir::{Argument, Files, NoFiles};
pub use toy_source::{Source, Span};
