//! What every stage needs to talk about the input: its text, places in it, problems found there,
//! and the limits it must keep to.

mod diagnostic;
pub mod limits;
mod source;
mod stray;
pub mod wording;

pub use diagnostic::{Diagnostic, Label, Problems, Severity};
pub use source::{Position, Source, Span};
pub use stray::{ascii_lookalike, stray_character};
