//! The part of the source that a message shows. ariadne prints any line whole, even one of a
//! megabyte, so it is given only the labelled lines, clipped around their labels.

use std::ops::Range;

use itertools::Itertools;
use toy_source::{Source, Span};

const MAX_WHOLE_LINE: usize = 140;
const MAX_UNDERLINE: usize = 40;
const CONTEXT: usize = 20;

pub struct Excerpt {
    /// Has the source's lines up to the last labelled one, with the unlabelled ones empty.
    pub text: String,
    /// Where each labelled span is in `text`.
    ranges: Vec<(Span, Range<usize>)>,
}

impl Excerpt {
    /// `spans` are in order, and there is at least one.
    pub fn around(source: &Source, spans: impl Iterator<Item = Span>) -> Excerpt {
        let mut excerpt = Excerpt { text: String::new(), ranges: Vec::new() };
        let mut previous_line = 1;
        for (line, spans) in &spans.chunk_by(|span| source.byte_position(span.start).line) {
            excerpt.text += &"\n".repeat(line - previous_line);
            previous_line = line;
            excerpt.add_line(source.text(), source.line(line), &spans.collect_vec());
        }
        excerpt
    }

    pub fn range(&self, span: Span) -> Range<usize> {
        let found = self.ranges.iter().find(|(known, _)| *known == span);
        found.map_or(0..0, |(_, range)| range.clone())
    }

    pub fn column(&self, offset: usize) -> usize {
        self.text[..offset].chars().rev().take_while(|&character| character != '\n').count() + 1
    }

    fn add_line(&mut self, text: &str, line: Range<usize>, spans: &[Span]) {
        let within = |offset: usize| text.floor_char_boundary(offset.clamp(line.start, line.end));
        let context = if line.len() <= MAX_WHOLE_LINE { line.len() } else { CONTEXT };
        let underlines = spans.iter().map(|span| {
            let Range { start, end } = span.range();
            within(start)..within(end.min(start + MAX_UNDERLINE.max(context)))
        });
        // What is shown is a window around each underline. Those that meet become one.
        let window_around = |Range { start, end }: Range<usize>| {
            within(start.saturating_sub(context))..within(end + context)
        };
        let windows = underlines.clone().map(window_around).coalesce(|a, b| {
            if b.start <= a.end { Ok(a.start..a.end.max(b.end)) } else { Err((a, b)) }
        });

        let mut copied_to = line.start;
        for window in windows {
            self.text += if window.start > copied_to { "…" } else { "" };
            let base = self.text.len();
            let shown = |end| text[window.start..end].chars().map(visible);
            let position = |offset| base + shown(offset).map(char::len_utf8).sum::<usize>();
            self.text.extend(shown(window.end));
            // This gives a label at the very end something to point at.
            self.text += if window.end == line.end { " " } else { "" };
            for (&span, underline) in spans.iter().zip(underlines.clone()) {
                if window.start <= underline.start && underline.end <= window.end {
                    let start = position(underline.start);
                    let end = self.text.ceil_char_boundary(position(underline.end).max(start + 1));
                    self.ranges.push((span, start..end));
                }
            }
            copied_to = window.end;
        }
        self.text += if copied_to < line.end { "…" } else { "" };
    }
}

/// Replaces what a terminal would obey, or ariadne would take for the end of a line.
pub fn visible(character: char) -> char {
    match character {
        '\t' => character,
        '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}' => char::REPLACEMENT_CHARACTER,
        _ if character.is_control() => char::REPLACEMENT_CHARACTER,
        _ => character,
    }
}
