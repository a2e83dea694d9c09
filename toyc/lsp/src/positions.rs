//! Between bytes of a source and the protocol's lines and UTF-16 columns.

use line_index::{LineIndex, WideEncoding, WideLineCol};
use serde::{Deserialize, Serialize};
use toy_source::{Source, Span};

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
pub struct Position {
    line: u32,
    character: u32,
}

#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct Range {
    start: Position,
    end: Position,
}

pub const START: Range = {
    let start = Position { line: 0, character: 0 };
    Range { start, end: start }
};

pub struct Positions {
    source: Source,
    index: LineIndex,
}

impl Positions {
    pub fn new(source: Source) -> Positions {
        Positions { index: LineIndex::new(source.text()), source }
    }

    pub fn position(&self, offset: u32) -> Position {
        let offset = self.source.text().floor_char_boundary(offset as usize) as u32;
        let wide = self.index.to_wide(WideEncoding::Utf16, self.index.line_col(offset.into()));
        wide.map_or(START.start, |WideLineCol { line, col }| Position { line, character: col })
    }

    pub fn range(&self, span: Span) -> Range {
        Range { start: self.position(span.start), end: self.position(span.end) }
    }

    /// A position past the end of its line, or of the text, means that end.
    pub fn offset(&self, Position { line, character }: Position) -> u32 {
        let text = self.source.text();
        if line > self.position(text.len() as u32).line {
            return text.len() as u32;
        }
        let line = self.source.line(line as usize + 1);
        let mut units = 0;
        let under = text[line.clone()].char_indices().find(|(_, each)| {
            units += each.len_utf16();
            units > character as usize
        });
        under.map_or(line.end, |(column, _)| line.start + column) as u32
    }

    pub fn span(&self, range: Range) -> Span {
        Span { start: self.offset(range.start), end: self.offset(range.end) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_utf16_and_stop_at_the_end_of_the_line() {
        let positions = Positions::new(Source::decode("a.toy", "a\r\n😀é b\r\n".as_bytes()));
        let at = |line, character| Position { line, character };
        assert_eq!(positions.position(9), at(1, 4));
        let offsets = [at(1, 4), at(1, 1), at(0, 9), at(2, 1), at(u32::MAX, 0)];
        assert_eq!(offsets.map(|it| positions.offset(it)), [9, 2, 1, 11, 11]);
    }
}
