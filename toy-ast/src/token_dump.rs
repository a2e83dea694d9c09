//! `-emit=tokens`: what the parser is given.

use std::io::{self, Write};

use toy_source::wording::spell_shape;
use toy_source::{Problems, Source};

use crate::lexer::lex;
use crate::token::{Token, Tokens};

/// The tokens of a source that the lexer has no complaint about.
pub struct TokenList<'s> {
    source: &'s Source,
    tokens: Tokens<'s>,
}

impl<'s> TokenList<'s> {
    pub fn of(source: &'s Source) -> Result<Self, Problems> {
        let mut problems = Problems::default();
        let tokens = lex(source.text(), &mut problems)?;
        problems.into_result().map(|()| TokenList { source, tokens })
    }

    /// A line for each token: its line and column, its kind, and its text. A tensor literal is one
    /// token, shown by its shape.
    pub fn dump(&self, out: &mut dyn Write) -> io::Result<()> {
        let tokens = &self.tokens;
        for (index, (&kind, span)) in tokens.kinds.iter().zip(&tokens.spans).enumerate() {
            let at = self.source.byte_position(span.start);
            let (place, name) = (format!("{}:{}", at.line, at.column), format!("{kind:?}"));
            let text = match kind {
                Token::End => return writeln!(out, "{place:8} {name}"),
                Token::Tensor => &spell_shape(&tokens.tensor(index).shape),
                _ => tokens.spelling(index),
            };
            writeln!(out, "{place:8} {name:11} {text}")?;
        }
        Ok(())
    }
}
