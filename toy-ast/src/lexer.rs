//! Text to tokens. Reports stray characters and malformed numbers, and enforces the limits on
//! nesting and length.

use std::rc::Rc;

use logos::Logos;
use toy_source::wording::grouped;
use toy_source::{Diagnostic, Problems, Span, ascii_lookalike, limits, stray_character};

use crate::literal;
use crate::token::{Token, Tokens};

/// Fails only past a limit. Other errors go to `problems`.
pub fn lex<'s>(text: &'s str, problems: &mut Problems) -> Result<Tokens<'s>, Diagnostic> {
    let mut tokens = Tokens { text, kinds: Vec::new(), spans: Vec::new(), tensors: Vec::new() };
    let mut lexer = Lexer::new(text, problems);
    // A closer of the wrong kind closes nothing, or the parser could get deeper than this count.
    let mut closers = Vec::new();
    loop {
        let (mut token, start) = (lexer.token, lexer.span);
        if token != Token::OpenBracket
            || tokens.kinds.last().is_some_and(|last| last.can_be_indexed())
        {
            lexer.advance();
        } else {
            token = match literal::scan(&mut lexer) {
                Ok(tensor) => {
                    tokens.tensors.push((tokens.kinds.len(), Rc::new(tensor)));
                    Token::Tensor
                }
                Err(token) => token,
            };
        }
        match token {
            Token::OpenParen => closers.push(Token::CloseParen),
            Token::OpenBrace => closers.push(Token::CloseBrace),
            Token::OpenBracket => closers.push(Token::CloseBracket),
            _ if closers.last() == Some(&token) => _ = closers.pop(),
            _ => {}
        }
        if closers.len() > limits::NESTING {
            return Err(limits::nesting_exceeded(start));
        }
        if tokens.kinds.len() >= limits::TOKENS && token != Token::End {
            let limit = grouped(limits::TOKENS as u64);
            let message = format!("the program has more than the limit of {limit} tokens");
            return Err(Diagnostic::error(start, message).here("the limit is passed here"));
        }
        if token == Token::GreaterEqual && is_in_shape(&tokens.kinds) {
            let middle = start.start + 1;
            tokens.kinds.extend([Token::CloseAngle, Token::Equals]);
            tokens.spans.extend([Span { end: middle, ..start }, Span { start: middle, ..start }]);
            continue;
        }
        tokens.kinds.push(token);
        tokens.spans.push(lexer.since(start));
        if token == Token::End {
            return Ok(tokens);
        }
    }
}

/// Whether `before` ends like `var a<2, 1`, after which `>=` is no comparison.
fn is_in_shape(before: &[Token]) -> bool {
    let is_dimension =
        |token: &&Token| matches!(token, Token::Number | Token::Comma | Token::Invalid);
    let dimensions = before.iter().rev().take_while(is_dimension).count();
    before[..before.len() - dimensions].ends_with(&[Token::Var, Token::Name, Token::OpenAngle])
}

/// A cursor over the tokens of a text.
pub struct Lexer<'s, 'p> {
    pub token: Token,
    pub span: Span,
    /// The value of `token`, if it is a number.
    pub number: f64,
    pub problems: &'p mut Problems,
    inner: logos::Lexer<'s, Token>,
    end_of_previous: u32,
    /// One stray character is reported for each line: the rest are the same mistake. Nor is text
    /// reported again when it is read again.
    quiet_until: usize,
}

impl<'s, 'p> Lexer<'s, 'p> {
    fn new(text: &'s str, problems: &'p mut Problems) -> Self {
        let mut lexer = Lexer {
            token: Token::End,
            span: Span::default(),
            number: 0.0,
            problems,
            inner: Token::lexer(text),
            end_of_previous: 0,
            quiet_until: 0,
        };
        lexer.advance();
        lexer
    }

    pub fn advance(&mut self) {
        self.end_of_previous = self.span.end;
        self.token = loop {
            match self.inner.next() {
                // The end is placed after the last token, where something is missing.
                None => {
                    self.token = Token::End;
                    self.span = self.span.after();
                    return;
                }
                Some(Ok(Token::Number)) => break self.read_number(),
                Some(Ok(Token::String)) => break self.check_string(),
                Some(Ok(Token::ForeignComment)) => self.report_comment(),
                Some(Ok(token)) => break token,
                Some(Err(())) => match self.report_stray() {
                    Some(token) => break token,
                    None => continue,
                },
            }
        };
        self.span = self.inner.span().into();
    }

    /// Goes back to just after the token at `span`.
    pub fn resume_after(&mut self, span: Span) {
        self.inner = Token::lexer(self.inner.source());
        self.inner.bump(span.end as usize);
        self.span = span;
        self.advance();
    }

    /// Whether the current token has space before it, and none after.
    pub fn clings_to_next(&self) -> bool {
        self.span.start > self.end_of_previous
            && !self.inner.remainder().starts_with(char::is_whitespace)
    }

    /// From `first` up to the token before the current one.
    pub fn since(&self, first: Span) -> Span {
        Span { end: self.end_of_previous, ..first }
    }

    pub fn spelling(&self) -> &'s str {
        self.inner.slice()
    }

    fn read_number(&mut self) -> Token {
        let Ok(number) = self.spelling().parse() else { return self.report_number() };
        self.number = number;
        Token::Number
    }

    #[cold]
    fn report_number(&mut self) -> Token {
        let text = self.spelling();
        let is_shape = text.split('x').all(|part| part.parse::<u64>().is_ok_and(|n| n > 0));
        let help = match is_shape {
            true => format!("a shape is written `<{}>`", text.replace('x', ", ")),
            false => "numbers look like `42`, `0.5` or `1e-3`".to_owned(),
        };
        let message = format!("`{text}` is not a number");
        self.problems.push(Diagnostic::error(self.inner.span().into(), message).help(help));
        Token::Invalid
    }

    #[cold]
    fn check_string(&mut self) -> Token {
        let span = self.inner.span();
        let text = &self.inner.slice()[1..];
        let is_unreadable = |c: char| c.is_control() || c == char::REPLACEMENT_CHARACTER;
        let message = match text.strip_suffix('"') {
            None => "this text has no closing `\"`",
            Some(text) if text.contains(is_unreadable) => {
                "this text holds a control character, or a byte that is not UTF-8"
            }
            Some(_) => return Token::String,
        };
        self.problems.push(Diagnostic::error(span.into(), message));
        Token::Invalid
    }

    /// Skips it too, so that its words cause no more errors.
    #[cold]
    fn report_comment(&mut self) {
        let opening = self.inner.slice();
        let rest = self.inner.remainder();
        let error = Diagnostic::error(self.inner.span().into(), format!("unexpected `{opening}`"));
        let help = "a comment starts with `#`, and runs to the end of its line";
        if self.inner.span().start >= self.quiet_until {
            self.quiet_until = self.inner.span().end;
            let floor =
                (opening == "//").then_some("; to divide and round down, write `floor(a / b)`");
            self.problems.push(error.help(format!("{help}{}", floor.unwrap_or_default())));
        }
        let length = if opening == "//" { rest.find('\n') } else { rest.find("*/").map(|n| n + 2) };
        self.inner.bump(length.unwrap_or(rest.len()));
    }

    /// Returns the token to go on with, which is the one that was meant if that is plain.
    #[cold]
    fn report_stray(&mut self) -> Option<Token> {
        let offset = self.inner.span().start;
        let rest = &self.inner.source()[offset..];
        let character = rest.chars().next()?;
        if offset >= self.quiet_until {
            self.quiet_until = offset + rest.find('\n').unwrap_or(rest.len());
            let help = match ascii_lookalike(character).unwrap_or(character) {
                '%' => Some("the remainder is `a - floor(a / b) * b`"),
                '^' => Some("a power is `pow(a, b)`"),
                '!' | '~' => Some("the opposite of a condition is `a == 0`"),
                '?' => Some("to choose between two values, write `where(condition, a, b)`"),
                '"' | '\'' => Some("a text goes between straight double quotes: `load(\"a.npy\")`"),
                _ => None,
            };
            self.problems.push(stray_character(character, offset).maybe_help(help));
        }
        let Some(ascii) = ascii_lookalike(character).filter(|&ascii| ascii != '"') else {
            return Some(Token::Invalid);
        };
        let meant = Token::lexer(ascii.encode_utf8(&mut [0; 4])).next();
        meant.map(|token| token.unwrap_or(Token::Invalid))
    }
}
