//! What the parser expected.

use chumsky::DefaultExpected;
use chumsky::error::{Error, LabelError};
use chumsky::span::SimpleSpan;
use chumsky::util::MaybeRef;
use toy_source::Diagnostic;

use crate::token::Token;

/// Chumsky makes one for every alternative that it tries, so the usual kind does not allocate.
pub enum SyntaxError {
    Unexpected { index: usize, expected: ExpectedSet },
    Explained(Box<Diagnostic>),
}

/// A name for all the tokens that can start a rule.
#[derive(Clone, Copy)]
pub enum Phrase {
    Statement,
    Expression,
    Field,
    Dimension,
}

/// A bit for each token, and above those one for each phrase.
#[derive(Clone, Copy, Default)]
pub struct ExpectedSet(u64);

impl SyntaxError {
    pub fn at(index: usize) -> SyntaxError {
        SyntaxError::Unexpected { index, expected: ExpectedSet::default() }
    }
}

impl ExpectedSet {
    pub fn has(self, member: impl Into<ExpectedSet>) -> bool {
        self.0 & member.into().0 != 0
    }

    pub fn describe(self) -> String {
        use Token::*;
        let phrases = [
            (Phrase::Statement, "a statement"),
            (Phrase::Expression, "an expression"),
            (Phrase::Field, "a field"),
            (Phrase::Dimension, "a dimension"),
        ];
        let mut choices: Vec<&str> =
            phrases.iter().filter(|(phrase, _)| self.has(*phrase)).map(|(_, text)| *text).collect();
        // After a value, the many tokens that could make it longer go by one name.
        let tokens: &[Token] = if self.has(Dot) {
            choices.push("an operator");
            &[Comma, Semicolon, CloseParen, CloseBracket, OpenBrace, CloseBrace]
        } else {
            &[
                Def,
                Struct,
                Name,
                Equals,
                Comma,
                Semicolon,
                OpenParen,
                CloseParen,
                OpenBrace,
                CloseBrace,
                CloseAngle,
                Colon,
                CloseBracket,
            ]
        };
        choices.extend(tokens.iter().filter(|&&token| self.has(token)).map(|t| t.description()));
        match choices.split_last() {
            Some((last, [])) => (*last).to_owned(),
            Some((last, others)) => format!("{} or {last}", others.join(", ")),
            None => "something else".to_owned(),
        }
    }
}

impl From<Token> for ExpectedSet {
    fn from(token: Token) -> Self {
        ExpectedSet(1 << token as u32)
    }
}

impl From<Phrase> for ExpectedSet {
    fn from(phrase: Phrase) -> Self {
        ExpectedSet(1 << (Token::End as u32 + 1 + phrase as u32))
    }
}

impl From<DefaultExpected<'_, Token>> for ExpectedSet {
    fn from(expected: DefaultExpected<'_, Token>) -> Self {
        match expected {
            DefaultExpected::Token(token) => (*token).into(),
            _ => ExpectedSet::default(),
        }
    }
}

impl<'t> Error<'t, &'t [Token]> for SyntaxError {
    fn merge(mut self, other: Self) -> Self {
        if let (Self::Unexpected { expected, .. }, Self::Unexpected { expected: more, .. }) =
            (&mut self, other)
        {
            expected.0 |= more.0;
        }
        self
    }
}

impl<'t, L: Into<ExpectedSet>> LabelError<'t, &'t [Token], L> for SyntaxError {
    fn expected_found<E: IntoIterator<Item = L>>(
        expected: E,
        _: Option<MaybeRef<'t, Token>>,
        span: SimpleSpan,
    ) -> Self {
        let bits = expected.into_iter().fold(0, |bits, member| bits | member.into().0);
        SyntaxError::Unexpected { index: span.start, expected: ExpectedSet(bits) }
    }

    fn label_with(&mut self, label: L) {
        if let SyntaxError::Unexpected { expected, .. } = self {
            *expected = label.into();
        }
    }
}
