//! Says what a syntax error is to someone who is learning Toy, guessing at what they meant.

use toy_source::Diagnostic;
use toy_source::wording::did_you_mean;

use crate::ast::Name;
use crate::habits::habit;
use crate::syntax_error::{ExpectedSet, Phrase, SyntaxError};
use crate::token::{Token, Tokens};

/// `None` if the cause has been reported by the lexer.
pub fn explain(error: SyntaxError, tokens: &Tokens) -> Option<Diagnostic> {
    let (index, expected) = match error {
        SyntaxError::Unexpected { index, expected } => (index, expected),
        SyntaxError::Explained(diagnostic) => return Some(*diagnostic),
    };
    let found = tokens.kinds[index];
    if found == Token::Invalid {
        return None;
    }
    let mistake = Mistake { tokens, index, expected, found };
    let guess = habit(tokens, mistake.statement_start(), index)
        .or_else(|| mistake.first_word())
        .or_else(|| mistake.missing_semicolon())
        .or_else(|| mistake.unclosed_bracket());
    Some(guess.unwrap_or_else(|| mistake.unexpected_token()))
}

struct Mistake<'t> {
    tokens: &'t Tokens<'t>,
    index: usize,
    found: Token,
    expected: ExpectedSet,
}

impl Mistake<'_> {
    /// A statement that starts with a name, but was meant to start with something else.
    fn first_word(&self) -> Option<Diagnostic> {
        let start = self.statement_start();
        let Name { text, span } = self.tokens.name(start);
        let [Token::Name, next, ..] = self.tokens.kinds[start..] else { return None };
        let starts_value = matches!(next, Token::Name | Token::Number | Token::Tensor);
        match text {
            "print" if starts_value => {
                let error = Diagnostic::error(span, "`print` needs parentheses");
                Some(error.help("write `print(value);`"))
            }
            _ if starts_value
                && self.index <= start + 2
                && !["for", "while", "if", "else"].contains(&text) =>
            {
                let keywords =
                    ["return", "var", "def", "struct", "for", "while", "else"].into_iter();
                let help = did_you_mean(text, keywords)?;
                Some(Diagnostic::error(span, format!("`{text}` is not a keyword")).help(help))
            }
            _ => None,
        }
    }

    fn statement_start(&self) -> usize {
        let is_boundary = |token: &Token| {
            matches!(token, Token::Semicolon | Token::OpenBrace | Token::CloseBrace)
        };
        let boundary = self.tokens.kinds[..self.index].iter().rposition(is_boundary);
        boundary.map_or(0, |boundary| boundary + 1)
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
        } else if self.expected.has(Token::CloseBracket) {
            (Token::OpenBracket, Token::CloseBracket)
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
        let help = "one function must end before the next begins";
        Some(error.maybe_help((self.found == Token::Def).then_some(help)))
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
            Token::Comma if expects(Token::CloseParen) && expects(Token::Dot) => {
                "Toy has no tuples: a shape is `[2, 3]`, and a struct is `{a, b}`"
            }
            Token::Comma if expects(Token::Semicolon) && expects(Token::Dot) => {
                "a statement has one value; a struct holds several: `return {a, b};`"
            }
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
