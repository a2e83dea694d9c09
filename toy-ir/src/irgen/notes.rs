//! What an editor needs to get from the text to the IR.

use ir_core::Value;
use toy_source::Span;

#[derive(Default)]
pub struct Notes {
    pub values: Vec<Noted>,
    /// Each name after a dot, and the struct that it is looked up in.
    pub fields: Vec<(Span, usize)>,
}

/// An expression, an operator, or a name that is given a value.
#[derive(Clone, Copy)]
pub struct Noted {
    pub span: Span,
    pub value: Value,
    /// The position of its struct among those of the program.
    pub structure: Option<usize>,
}
