//! What the parts of the grammar share. Chumsky's spans are token indices here.

use chumsky::prelude::*;
use toy_source::Span;

use crate::ast::Name;
use crate::syntax_error::SyntaxError;
use crate::token::{Token, Tokens};

/// A parser of `T`.
pub trait Rule<'t, T>: Parser<'t, &'t [Token], T, extra::Err<SyntaxError>> + Clone + 't {}

impl<'t, T, P> Rule<'t, T> for P where
    P: Parser<'t, &'t [Token], T, extra::Err<SyntaxError>> + Clone + 't
{
}

pub fn name<'t, 's>(tokens: &'t Tokens<'s>) -> impl Rule<'t, Name<'s>> {
    index_of(Token::Name).map(|index| tokens.name(index))
}

/// A word such as `for`, which is not reserved, and so is a name to the lexer.
pub fn word<'t>(tokens: &'t Tokens<'_>, text: &'static str) -> impl Rule<'t, Span> {
    custom(move |input| {
        let index: usize = *input.cursor().inner();
        if !tokens.is_word(index, text) {
            return Err(SyntaxError::at(index));
        }
        input.skip();
        Ok(tokens.spans[index])
    })
}

pub fn located<'t>(tokens: &'t Tokens<'_>, token: Token) -> impl Rule<'t, Span> {
    index_of(token).map(|index| tokens.spans[index])
}

pub fn index_of<'t>(token: Token) -> impl Rule<'t, usize> {
    just(token).to_span().map(|span: SimpleSpan| span.start)
}
