//! Tensor literals, scanned straight into a flat buffer. They are most of the text of a program
//! with real data, so the parser sees each as a single token.

use toy_source::wording::spell_shape;
use toy_source::{Diagnostic, Span, limits};

use crate::ast::Tensor;
use crate::lexer::Lexer;
use crate::token::Token;

/// Reads the literal that starts at the lexer's `[`. Reports and skips a bad one.
pub fn scan(lexer: &mut Lexer<'_, '_>) -> Option<Tensor> {
    let mut scanner = Scanner { lexer, elements: Vec::new(), depth: 0 };
    match scanner.list() {
        Ok(shape) => Some(Tensor { shape, elements: scanner.elements }),
        Err(error) => {
            scanner.lexer.problems.extend(error);
            scanner.skip_rest();
            None
        }
    }
}

struct Scanner<'l, 's, 'p> {
    lexer: &'l mut Lexer<'s, 'p>,
    elements: Vec<f64>,
    /// The brackets that are open.
    depth: usize,
}

/// A shape, or an error, which is `None` if the lexer has reported it.
type Scanned = Result<Vec<u64>, Option<Diagnostic>>;

impl Scanner<'_, '_, '_> {
    fn list(&mut self) -> Scanned {
        let open = self.lexer.span;
        if self.depth == limits::RANK {
            return Err(Some(Diagnostic::error(open, limits::rank_exceeded())));
        }
        self.depth += 1;
        self.lexer.advance();
        if self.lexer.token == Token::CloseBracket {
            let span = open.to(self.lexer.span);
            return Err(Some(Diagnostic::error(span, "a tensor needs at least one element")));
        }

        let first_start = self.lexer.span;
        let mut shape = self.entry()?;
        let first = self.lexer.since(first_start);
        let mut count = 1;
        while self.eat(Token::Comma) {
            let start = self.lexer.span;
            let other = self.entry()?;
            // Not `!=`, which calls `memcmp`: on two empty vectors that is very slow with AVX-512.
            if other.iter().ne(&shape) {
                return Err(Some(ragged(first, &shape, self.lexer.since(start), &other)));
            }
            count += 1;
        }
        if !self.eat(Token::CloseBracket) {
            return Err(self.unclosed(open));
        }
        self.depth -= 1;
        shape.insert(0, count);
        Ok(shape)
    }

    #[inline(always)]
    fn entry(&mut self) -> Scanned {
        if self.lexer.token == Token::OpenBracket {
            return self.list();
        }
        let negative = self.eat(Token::Minus);
        let number = self.lexer.number;
        if !self.eat(Token::Number) {
            return Err(self.expected(if negative { "a number" } else { "a number or `[`" }));
        }
        self.elements.push(if negative { -number } else { number });
        Ok(Vec::new())
    }

    fn eat(&mut self, token: Token) -> bool {
        let found = self.lexer.token == token;
        if found {
            self.lexer.advance();
        }
        found
    }

    fn unclosed(&self, open: Span) -> Option<Diagnostic> {
        let error = self.expected("`,` or `]`")?;
        Some(if self.at_boundary() { error.label(open, "this `[` is still open") } else { error })
    }

    fn expected(&self, wanted: &str) -> Option<Diagnostic> {
        let help = match self.lexer.token {
            Token::Invalid => return None,
            Token::Name | Token::Plus | Token::Star | Token::Slash | Token::OpenParen => {
                Some("a tensor literal holds only numbers, not variables or arithmetic")
            }
            Token::CloseBracket => Some("no comma follows the last element"),
            Token::Number | Token::OpenBracket => Some("put a comma between the elements"),
            _ => None,
        };
        let found = self.lexer.token.as_found(self.lexer.spelling());
        let message = format!("expected {wanted}, found {found}");
        Some(Diagnostic::error(self.lexer.span, message).maybe_help(help))
    }

    fn skip_rest(&mut self) {
        while self.depth > 0 && !self.at_boundary() {
            match self.lexer.token {
                Token::OpenBracket => self.depth += 1,
                Token::CloseBracket => self.depth -= 1,
                _ => {}
            }
            self.lexer.advance();
        }
    }

    /// Whether the literal must have been meant to end before the current token.
    fn at_boundary(&self) -> bool {
        let token = self.lexer.token;
        token.is_keyword()
            || matches!(
                token,
                Token::Semicolon | Token::CloseParen | Token::CloseBrace | Token::End
            )
    }
}

fn ragged(first: Span, first_shape: &[u64], other: Span, other_shape: &[u64]) -> Diagnostic {
    let describe = |shape: &[u64]| match shape {
        [] => "a number".to_owned(),
        [length] => format!("a row of {length}"),
        _ => format!("a {} block", spell_shape(shape)),
    };
    let (wanted, found) = (describe(first_shape), describe(other_shape));
    Diagnostic::error(other, format!("this tensor literal is ragged: {found} follows {wanted}"))
        .here(found)
        .label(first, wanted)
        .help("all entries between one pair of brackets must have the same shape")
}
