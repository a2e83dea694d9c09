//! Passing over text without understanding it: to keep it as written, or to get past a mistake.

use smallvec::SmallVec;
use toy_source::Diagnostic;

use super::cursor::string_length;
use super::{ParseOptions, Parsed, Parser};
use crate::Ir;

/// What `//` is, in text that is passed over.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Slashes {
    Comment,
    /// As in the body of a dialect's type or attribute, which may hold a URL.
    Text,
}

impl<'s> Parser<'_, 's> {
    /// The text from the opening bracket at the cursor to its partner.
    pub(super) fn balanced(&mut self, slashes: Slashes) -> Parsed<&'s str> {
        let bytes = self.rest().as_bytes();
        let mut closers = SmallVec::<u8, 16>::new();
        let mut length = 0;
        loop {
            length += match bytes[length..] {
                [b'"', ..] => quoted_length(&bytes[length..]),
                [b'-', b'>', ..] if length > 0 => 2,
                [b'/', b'/', ..] if slashes == Slashes::Comment => line_length(&bytes[length..]),
                [opener @ (b'<' | b'(' | b'[' | b'{'), ..] => {
                    closers.push(closer_of(opener));
                    1
                }
                [closer, ..] if closers.last() == Some(&closer) => {
                    closers.pop();
                    1
                }
                [] | [b')' | b']' | b'}', ..] => break,
                _ if closers.is_empty() => return Err(self.expected("`<`")),
                _ => 1 + bytes[length + 1..].iter().take_while(|&&byte| is_plain(byte)).count(),
            };
            if closers.is_empty() {
                return Ok(self.advance(length));
            }
        }
        let missing = char::from(closers.pop().ok_or_else(|| self.expected("`<`"))?);
        Err(Diagnostic::error(self.here(), format!("a `{missing}` is missing after this bracket")))
    }

    /// Skips from `start` to the next line that looks like an op of the same block.
    pub(super) fn skip_statement(&mut self, start: usize) {
        self.jump_to(start);
        let mut open_braces = 0;
        while !self.at_end() {
            let is_first = self.position == start;
            let starts_line = self.text[self.previous_end..self.position].contains('\n');
            let word = self.peek_identifier();
            let starts_op = b"%\"^#!".contains(&self.peek())
                || word.contains('.')
                || matches!(word, "module" | "func" | "return" | "call");
            let mut length = self.here().range().len();
            match self.peek() {
                _ if open_braces == 0 && starts_line && starts_op => return,
                b'}' if open_braces == 0 && !is_first => return,
                b'}' if open_braces > 0 => open_braces -= 1,
                b'{' => open_braces += 1,
                b'"' => length = quoted_length(self.rest().as_bytes()),
                _ => {}
            }
            self.advance(length);
        }
    }
}

/// The name after each `@` in `text`, which is of something that was kept as written.
pub fn symbols_in(text: &str) -> impl Iterator<Item = String> {
    let mut names = Vec::new();
    if text.contains('@') {
        let mut ir = Ir::default();
        let mut parser = Parser::new(&mut ir, text, ParseOptions::ANY_DIALECT);
        while let Some(distance) = parser.rest().find('@') {
            parser.advance(distance + 1);
            names.extend(parser.name());
        }
    }
    names.into_iter()
}

/// Of the string that `bytes` starts with. One that is not closed takes the rest of its line.
pub fn quoted_length(bytes: &[u8]) -> usize {
    string_length(bytes).unwrap_or_else(|| line_length(bytes))
}

pub fn line_length(bytes: &[u8]) -> usize {
    memchr::memchr(b'\n', bytes).unwrap_or(bytes.len())
}

/// Whether `byte` can neither open nor close anything.
fn is_plain(byte: u8) -> bool {
    !matches!(byte, b'"' | b'-' | b'/' | b'<' | b'>' | b'(' | b')' | b'[' | b']' | b'{' | b'}')
}

fn closer_of(opener: u8) -> u8 {
    match opener {
        b'<' => b'>',
        b'(' => b')',
        b'[' => b']',
        _ => b'}',
    }
}
