//! Tensor literals, scanned straight into a flat buffer. They are most of the text of a program
//! with real data, so the parser sees each as a single token.

use toy_source::wording::spell_shape;
use toy_source::{Diagnostic, Span, limits};

use crate::ast::Tensor;
use crate::lexer::Lexer;
use crate::token::Token;

/// Reads the literal that starts at the lexer's `[`, or else gives the token to go on with. That is
/// the `[` itself if more than numbers follow, and `Invalid` for a bad literal, which is skipped.
pub fn scan(lexer: &mut Lexer<'_, '_>) -> Result<Tensor, Token> {
    let open = lexer.span;
    let mut scanner = Scanner { lexer, elements: Vec::new(), depth: 0 };
    match scanner.list() {
        Ok(shape) => Ok(Tensor { shape, elements: scanner.elements }),
        Err(Stop::Computed) => {
            lexer.resume_after(open);
            Err(Token::OpenBracket)
        }
        Err(Stop::Mistake(error)) => {
            scanner.lexer.problems.extend(error);
            scanner.skip_rest();
            Err(Token::Invalid)
        }
    }
}

struct Scanner<'l, 's, 'p> {
    lexer: &'l mut Lexer<'s, 'p>,
    elements: Vec<f64>,
    /// The brackets that are open.
    depth: usize,
}

/// A shape, or why there is none.
type Scanned = Result<Vec<u64>, Stop>;

enum Stop {
    /// An entry is an expression.
    Computed,
    /// `None` if the lexer has reported it.
    Mistake(Option<Diagnostic>),
}

impl Scanner<'_, '_, '_> {
    fn list(&mut self) -> Scanned {
        let open = self.lexer.span;
        if self.depth == limits::RANK {
            return Err(Stop::Mistake(Some(Diagnostic::error(open, limits::rank_exceeded()))));
        }
        self.depth += 1;
        self.lexer.advance();
        if self.lexer.token == Token::CloseBracket {
            let span = open.to(self.lexer.span);
            return Err(Stop::Mistake(Some(Diagnostic::error(
                span,
                "a tensor needs at least one element",
            ))));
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
                return Err(Stop::Mistake(Some(ragged(
                    first,
                    &shape,
                    self.lexer.since(start),
                    &other,
                ))));
            }
            count += 1;
        }
        if !self.eat(Token::CloseBracket) {
            return Err(Stop::Mistake(self.unclosed(open)));
        }
        self.depth -= 1;
        shape.insert(0, count);
        Ok(shape)
    }

    #[inline(always)]
    fn entry(&mut self) -> Scanned {
        let shape = match self.lexer.token {
            Token::OpenBracket => self.list()?,
            _ => self.number()?,
        };
        if self.is_continued() { Err(Stop::Computed) } else { Ok(shape) }
    }

    #[inline(always)]
    fn number(&mut self) -> Scanned {
        let negative = self.eat(Token::Minus);
        let number = self.lexer.number;
        if self.eat(Token::Number) {
            self.elements.push(if negative { -number } else { number });
            return Ok(Vec::new());
        }
        use Token::{Minus, Name, OpenBrace, OpenBracket, OpenParen, String};
        Err(match self.lexer.token {
            Name | Minus | OpenParen | OpenBracket | OpenBrace | String => Stop::Computed,
            _ => Stop::Mistake(self.expected("a value")),
        })
    }

    /// Whether the entry before the current token is the start of a longer expression.
    fn is_continued(&self) -> bool {
        use Token::*;
        match self.lexer.token {
            // `[1 -2]` and `[[1] [0]]` lack a comma, more likely than not.
            Minus | OpenBracket => !self.lexer.clings_to_next(),
            Plus | Star | Slash | At | Ampersand | Bar | Dot => true,
            OpenAngle | CloseAngle | LessEqual | GreaterEqual | EqualEqual | NotEqual => true,
            _ => false,
        }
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
            Token::CloseBracket => Some("no comma follows the last element"),
            Token::Colon => Some("the numbers from `a` to before `b` are `range(a, b)`"),
            Token::Number | Token::Minus | Token::OpenBracket => {
                Some("put a comma between the elements")
            }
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
