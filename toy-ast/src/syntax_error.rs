//! What the parser expected, and how to say it to someone who is learning Toy.

use chumsky::DefaultExpected;
use chumsky::error::{Error, LabelError};
use chumsky::span::SimpleSpan;
use chumsky::util::MaybeRef;
use toy_source::Diagnostic;

use crate::token::{Token, Tokens};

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

/// Tokens in the low half, phrases in the high half.
#[derive(Clone, Copy, Default)]
pub struct ExpectedSet(u64);

impl SyntaxError {
    pub fn at(index: usize) -> SyntaxError {
        SyntaxError::Unexpected { index, expected: ExpectedSet::default() }
    }

    /// `None` if the cause has been reported by the lexer.
    pub fn explain(self, tokens: &Tokens) -> Option<Diagnostic> {
        let (index, expected) = match self {
            SyntaxError::Unexpected { index, expected } => (index, expected),
            SyntaxError::Explained(diagnostic) => return Some(*diagnostic),
        };
        let mistake = Mistake { tokens, index, expected, found: tokens.kinds[index] };
        (mistake.found != Token::Invalid).then(|| {
            (mistake.assignment())
                .or_else(|| mistake.control_flow())
                .or_else(|| mistake.missing_semicolon())
                .or_else(|| mistake.unclosed_bracket())
                .unwrap_or_else(|| mistake.unexpected_token())
        })
    }
}

struct Mistake<'t> {
    tokens: &'t Tokens<'t>,
    index: usize,
    found: Token,
    expected: ExpectedSet,
}

impl Mistake<'_> {
    fn assignment(&self) -> Option<Diagnostic> {
        let is_assignment = self.found == Token::Equals
            && self.before(1) == Some(Token::Name)
            && self.expected.has(Token::Dot)
            && self.expected.has(Token::Semicolon);
        is_assignment.then(|| {
            let name = self.tokens.name(self.index - 1);
            let message = format!("cannot assign to `{}`: values never change in Toy", name.text);
            Diagnostic::error(name.span.to(self.tokens.spans[self.index]), message)
                .help("define a new variable with `var`, under a name that is not yet in use")
        })
    }

    fn control_flow(&self) -> Option<Diagnostic> {
        let is_boundary = |&index: &usize| {
            matches!(
                self.tokens.kinds[index],
                Token::Semicolon | Token::OpenBrace | Token::CloseBrace
            )
        };
        let first = self.tokens.name((0..self.index).rfind(is_boundary)? + 1);
        matches!(first.text, "if" | "else" | "for" | "while").then(|| {
            Diagnostic::error(first.span, format!("Toy has no `{}`", first.text))
                .help("there are no branches or loops; operators work on whole tensors at once")
        })
    }

    fn missing_semicolon(&self) -> Option<Diagnostic> {
        let ends_here = self.tokens.starts_line(self.index)
            || matches!(self.found, Token::CloseBrace | Token::End);
        let is_open = self.expected.has(Token::Semicolon) && !self.expected.has(Phrase::Statement);
        (is_open && ends_here).then(|| {
            let end = self.tokens.spans[self.index - 1].after();
            Diagnostic::error(end, "expected `;` at the end of this statement").here("add `;` here")
        })
    }

    fn unclosed_bracket(&self) -> Option<Diagnostic> {
        let (open, close) = if self.expected.has(Token::CloseParen) {
            (Token::OpenParen, Token::CloseParen)
        } else {
            (Token::OpenBrace, Token::CloseBrace)
        };
        let is_past_its_end = matches!(self.found, Token::Semicolon | Token::End)
            || self.tokens.starts_item(self.index);
        if !self.expected.has(close) || !is_past_its_end {
            return None;
        }
        let mut depth = 1;
        let opener = (0..self.index).rfind(|&index| {
            let token = self.tokens.kinds[index];
            depth += i32::from(token == close) - i32::from(token == open);
            depth == 0
        })?;
        let message = format!("expected {} before {}", close.description(), self.found_text());
        let error = Diagnostic::error(self.tokens.spans[self.index - 1].after(), message)
            .here(format!("add {} here", close.description()))
            .label(self.tokens.spans[opener], format!("this {} is still open", open.description()));
        Some(error)
    }

    fn unexpected_token(&self) -> Diagnostic {
        let message = format!("expected {}, found {}", self.expected.describe(), self.found_text());
        Diagnostic::error(self.tokens.spans[self.index], message).maybe_help(self.help())
    }

    fn help(&self) -> Option<&'static str> {
        let expects = |token| self.expected.has(token);
        let expects_phrase = |phrase| self.expected.has(phrase);
        Some(match self.found {
            Token::CloseBrace if expects(Token::Def) => "this `}` has no `{` to close",
            Token::Semicolon if expects(Token::Def) => "no `;` follows a function or a struct",
            _ if expects(Token::Def) => "statements go inside a function: `def main() { ... }`",
            Token::Var if self.before(1) == Some(Token::OpenParen) => {
                "a parameter is a bare name, without `var`"
            }
            token if token.is_keyword() && expects(Token::Name) => "a keyword cannot be a name",
            Token::Semicolon if expects(Token::Equals) => "give the variable a value: `var a = 1;`",
            Token::Equals if expects(Token::Semicolon) && !expects(Token::Dot) => {
                "fields get their values from a struct literal: `Pair p = {1, 2};`"
            }
            Token::Tensor if expects(Token::Dot) && self.before(1) == Some(Token::Name) => {
                "Toy has no indexing; operators work on whole tensors at once"
            }
            Token::Star if self.before(1) == Some(Token::Star) => "Toy has no `**`; write `a * a`",
            Token::OpenAngle if expects(Token::CloseParen) && expects(Token::Name) => {
                "parameters have no shapes: a function works for any that fit"
            }
            _ if expects_phrase(Phrase::Dimension) => {
                "a shape is a list of positive whole numbers, like `<2, 3>`"
            }
            _ if expects_phrase(Phrase::Field) => "a field is written `var a;` or `OtherStruct a;`",
            _ => return None,
        })
    }

    fn found_text(&self) -> String {
        self.found.as_found(self.tokens.spelling(self.index))
    }

    fn before(&self, distance: usize) -> Option<Token> {
        Some(self.tokens.kinds[self.index.checked_sub(distance)?])
    }
}

impl ExpectedSet {
    fn has(self, member: impl Into<ExpectedSet>) -> bool {
        self.0 & member.into().0 != 0
    }

    fn describe(self) -> String {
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
            &[Comma, Semicolon, CloseParen, CloseBrace]
        } else {
            &[
                Def, Struct, Name, Equals, Comma, Semicolon, OpenParen, CloseParen, OpenBrace,
                CloseBrace, CloseAngle,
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
        ExpectedSet(1 << (32 + phrase as u32))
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
