//! The text of the input, and places in it.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use crate::limits;

/// The input as UTF-8, with no byte order mark and `\n` as its only line ending. Clones share it.
#[derive(Clone)]
pub struct Source {
    name: String,
    text: Arc<String>,
    line_starts: Arc<OnceLock<Vec<u32>>>,
}

/// A range of bytes in a [`Source`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

/// A line and a column, both counted from 1.
#[derive(Clone, Copy, Debug)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

impl Source {
    /// Reads the bytes of a file, of which there are at most [`limits::SOURCE_BYTES`].
    /// Given a `Vec` of UTF-8, it keeps that memory.
    pub fn decode<'b>(name: &str, bytes: impl Into<Cow<'b, [u8]>>) -> Source {
        let bytes = bytes.into().into_owned();
        assert!(bytes.len() <= limits::SOURCE_BYTES, "spans are 32 bits wide");
        let decode = |bytes: &[u8]| encoding_rs::UTF_8.decode(bytes).0.into_owned();
        let mut text = match encoding_rs::Encoding::for_bom(&bytes) {
            Some(_) => decode(&bytes),
            None => String::from_utf8(bytes).unwrap_or_else(|error| decode(error.as_bytes())),
        };
        if memchr::memchr(b'\r', text.as_bytes()).is_some() {
            text = text.replace("\r\n", "\n").replace('\r', "\n");
        }
        Source { name: name.to_owned(), text: Arc::new(text), line_starts: Arc::default() }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// The same text under another name.
    pub fn named(&self, name: String) -> Source {
        Source { name, ..self.clone() }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Where `offset` is, with the column in bytes, as MLIR locations count it.
    pub fn byte_position(&self, offset: u32) -> Position {
        let starts = self.line_starts();
        let line = starts.partition_point(|&start| start <= offset);
        Position { line, column: (offset - starts[line - 1]) as usize + 1 }
    }

    /// Where `offset` is, with the column in characters, as editors count it.
    pub fn position(&self, offset: u32) -> Position {
        let line = self.byte_position(offset).line;
        let before = &self.text[self.line(line).start..offset as usize];
        Position { line, column: before.chars().count() + 1 }
    }

    /// The bytes of a line, without its ending.
    pub fn line(&self, line: usize) -> Range<usize> {
        let starts = self.line_starts();
        let end = starts.get(line).map_or(self.text.len(), |&next| next as usize - 1);
        starts[line - 1] as usize..end
    }

    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let after_newlines = self.text.match_indices('\n').map(|(at, _)| at as u32 + 1);
            std::iter::once(0).chain(after_newlines).collect()
        })
    }
}

impl Span {
    /// From the start of this span to the end of `last`.
    pub fn to(self, last: Span) -> Span {
        Span { start: self.start, end: last.end }
    }

    /// The empty span that follows this one.
    pub fn after(self) -> Span {
        Span { start: self.end, end: self.end }
    }

    /// Whether `offset` is inside, or at either end.
    pub fn touches(self, offset: u32) -> bool {
        (self.start..=self.end).contains(&offset)
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

impl From<Range<usize>> for Span {
    fn from(range: Range<usize>) -> Span {
        Span { start: range.start as u32, end: range.end as u32 }
    }
}
