//! Tokens.

use toy_source::{Diagnostic, Span, stray_character};

use super::{Parsed, Parser};
use crate::text::{is_identifier_part, is_identifier_start};

impl<'s> Parser<'_, 's> {
    /// Whether the next token is `token`, which is punctuation or a whole word.
    #[inline]
    pub fn at(&self, token: &str) -> bool {
        let rest = &self.text.as_bytes()[self.position..];
        rest.starts_with(token.as_bytes())
            && !(token.bytes().last().is_some_and(|last| last.is_ascii_alphanumeric())
                && rest.get(token.len()).copied().is_some_and(is_identifier_part))
    }

    #[inline]
    pub fn eat(&mut self, token: &str) -> bool {
        let found = self.at(token);
        if found {
            self.advance(token.len());
        }
        found
    }

    pub fn eat_any_keyword(&mut self, keywords: &[&'static str]) -> Option<&'static str> {
        keywords.iter().copied().find(|keyword| self.eat(keyword))
    }

    /// `tokens` are separated by spaces.
    #[inline]
    pub fn expect(&mut self, tokens: &str) -> Parsed<()> {
        // Most often it is one token, known where this is inlined.
        if !tokens.is_empty() && self.eat(tokens) { Ok(()) } else { self.expect_each(tokens) }
    }

    fn expect_each(&mut self, tokens: &str) -> Parsed<()> {
        match tokens.split_ascii_whitespace().find(|token| !self.eat(token)) {
            None => Ok(()),
            Some(missing) => Err(self.expected(&format!("`{missing}`"))),
        }
    }

    /// `open item, item close`, with any number of items.
    #[inline]
    pub fn list<T>(
        &mut self,
        open: &str,
        close: &str,
        item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        self.expect(open)?;
        let items = if self.at(close) { Vec::new() } else { self.separated(item)? };
        if self.eat(close) { Ok(items) } else { Err(self.expected(&format!("`,` or `{close}`"))) }
    }

    /// One or more items, with commas between.
    pub fn separated<T>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    pub fn integer<T: std::str::FromStr>(&mut self) -> Parsed<T> {
        let sign = usize::from(self.at("-"));
        let length = sign + self.count_from(sign, |byte| byte.is_ascii_digit());
        match self.rest()[..length].parse() {
            Ok(integer) => {
                self.advance(length);
                Ok(integer)
            }
            Err(_) if length > sign => Err(Diagnostic::error(
                (self.position..self.position + length).into(),
                format!("the number {} is out of range here", &self.rest()[..length]),
            )),
            Err(_) => Err(self.expected("a whole number")),
        }
    }

    /// A string that must be text.
    pub fn string(&mut self) -> Parsed<String> {
        let start = self.position;
        String::from_utf8(self.byte_string()?)
            .map_err(|_| Diagnostic::error(self.since(start), "this string is not UTF-8"))
    }

    /// A string, or a run of letters, digits and points such as `8k`, with its place.
    pub fn word(&mut self, description: &str) -> Parsed<(String, Span)> {
        let start = self.position;
        let word = match self.count_from(0, is_identifier_part) {
            0 if self.at("\"") => self.string()?,
            0 => return Err(self.expected(description)),
            length => self.advance(length).to_owned(),
        };
        Ok((word, self.since(start)))
    }

    /// The span of the next token, roughly.
    pub fn here(&self) -> Span {
        let first = self.rest().chars().next().map_or(0, char::len_utf8);
        let is_word = is_identifier_part(self.peek()) || b"%@^#!".contains(&self.peek());
        let rest = if is_word { self.count_from(first, is_identifier_part) } else { 0 };
        (self.position..self.position + first + rest).into()
    }

    pub fn expected(&self, wanted: &str) -> Diagnostic {
        let span = self.here();
        let line_end = Span::from(self.previous_end..self.previous_end);
        let starts_line = self.text[self.previous_end..self.position].contains('\n');
        match self.rest().chars().next() {
            Some(stray) if !stray.is_ascii_graphic() => stray_character(stray, self.position),
            None => {
                Diagnostic::error(line_end, format!("expected {wanted} before the end of the file"))
            }
            Some(_) if starts_line => {
                Diagnostic::error(line_end, format!("expected {wanted} before the end of the line"))
            }
            Some(_) => {
                let found = &self.text[span.range()];
                Diagnostic::error(span, format!("expected {wanted}, found `{found}`"))
            }
        }
    }

    pub(super) fn rest(&self) -> &'s str {
        &self.text[self.position..]
    }

    /// The next byte, or 0 at the end.
    pub(super) fn peek(&self) -> u8 {
        self.text.as_bytes().get(self.position).copied().unwrap_or(0)
    }

    pub(super) fn at_end(&self) -> bool {
        self.position == self.text.len()
    }

    /// From `start` to the end of the last token read.
    pub(super) fn since(&self, start: usize) -> Span {
        (start..self.previous_end.max(start)).into()
    }

    pub(super) fn text_since(&self, start: usize) -> &'s str {
        &self.text[self.since(start).range()]
    }

    /// Takes the next `length` bytes as a token.
    pub(super) fn advance(&mut self, length: usize) -> &'s str {
        let token = &self.rest()[..length];
        self.position += length;
        self.previous_end = self.position;
        loop {
            self.position += self.count_from(0, |byte| byte.is_ascii_whitespace());
            if !self.at("//") {
                return token;
            }
            self.position += self.count_from(0, |byte| byte != b'\n');
        }
    }

    pub(super) fn jump_to(&mut self, position: usize) {
        self.position = position;
        self.advance(0);
    }

    /// How many bytes in a row are `wanted`, starting `skip` bytes ahead.
    pub(super) fn count_from(&self, skip: usize, wanted: impl Fn(u8) -> bool) -> usize {
        self.text.as_bytes()[self.position + skip..]
            .iter()
            .take_while(|&&byte| wanted(byte))
            .count()
    }

    pub(super) fn peek_identifier(&self) -> &'s str {
        let starts = is_identifier_start(self.peek());
        &self.rest()[..if starts { self.count_from(0, is_identifier_part) } else { 0 }]
    }

    pub(super) fn identifier(&mut self, description: &str) -> Parsed<&'s str> {
        match self.peek_identifier().len() {
            0 => Err(self.expected(description)),
            length => Ok(self.advance(length)),
        }
    }

    /// A bare identifier or a string.
    pub(super) fn name(&mut self) -> Parsed<String> {
        if self.at("\"") { self.string() } else { self.identifier("a name").map(str::to_owned) }
    }

    /// `%name`, `^name`, `#name` or `!name`, with its sigil.
    pub(super) fn sigil_name(&mut self, sigil: u8, description: &str) -> Parsed<&'s str> {
        let is_part = |byte| is_identifier_part(byte) || byte == b'-';
        match if self.peek() == sigil { self.count_from(1, is_part) } else { 0 } {
            0 => Err(self.expected(description)),
            length => Ok(self.advance(1 + length)),
        }
    }

    /// The spelling of a decimal or hex number, with its sign.
    pub(super) fn number(&mut self) -> Parsed<&'s str> {
        let bytes = self.rest().as_bytes();
        let mut length = usize::from(self.at("-"));
        if !bytes.get(length).is_some_and(u8::is_ascii_digit) {
            return Err(self.expected("a number"));
        }
        while bytes.get(length).is_some_and(|&byte| {
            is_identifier_part(byte) || b"+-".contains(&byte) && b"eE".contains(&bytes[length - 1])
        }) {
            length += 1;
        }
        Ok(self.advance(length))
    }

    pub(super) fn byte_string(&mut self) -> Parsed<Vec<u8>> {
        let start = self.position;
        let mut rest = self.raw_string()?.as_bytes();
        if !rest.contains(&b'\\') {
            return Ok(rest.to_vec());
        }
        let mut bytes = Vec::new();
        loop {
            let (byte, length) = match rest {
                [] => return Ok(bytes),
                [b'\\', b'n', ..] => (b'\n', 2),
                [b'\\', b't', ..] => (b'\t', 2),
                [b'\\', byte @ (b'\\' | b'"'), ..] => (*byte, 2),
                [b'\\', digits @ ..] => match digits.get(..2).map(const_hex::decode_to_array) {
                    Some(Ok([byte])) => (byte, 3),
                    _ => {
                        let message = "this string has an unknown escape";
                        let help = r#"the escapes are `\\`, `\"`, `\n`, `\t` and two hex digits"#;
                        return Err(Diagnostic::error(self.since(start), message).help(help));
                    }
                },
                [byte, ..] => (*byte, 1),
            };
            bytes.push(byte);
            rest = &rest[length..];
        }
    }

    /// What is between the quotes, escapes and all.
    pub(super) fn raw_string(&mut self) -> Parsed<&'s str> {
        if self.peek() != b'"' {
            return Err(self.expected("a string"));
        }
        match string_length(self.rest().as_bytes()) {
            Some(length) => Ok(&self.advance(length)[1..length - 1]),
            None => Err(Diagnostic::error(self.here(), "this string is not closed on its line")),
        }
    }
}

/// Of the string that `bytes` starts with, quotes included.
pub fn string_length(bytes: &[u8]) -> Option<usize> {
    let mut length = 1;
    loop {
        length += memchr::memchr3(b'"', b'\\', b'\n', bytes.get(length..)?)?;
        match bytes[length] {
            b'"' => return Some(length + 1),
            b'\\' => length += 2,
            _ => return None,
        }
    }
}
