//! As much of a listing as a browser shows at ease: its first lines, and the two ends of a long one.

use std::cell::Cell;
use std::io::{self, BufRead, Write};

use ir_core::{Op, Value};
use serde::Serialize;

use super::places::Place;

const MAX_LINES: usize = 2000;
const MAX_BYTES: usize = 200_000;
const MAX_WHOLE_LINE: usize = 500;
const HEAD_BYTES: usize = 240;
/// An op's types are at the end of its line.
const TAIL_BYTES: usize = 80;

#[derive(Default)]
pub struct Listing {
    pub lines: Vec<Line>,
    pub is_cut: bool,
}

#[derive(Clone, Default, Serialize)]
pub struct Line {
    pub text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gap: Option<Gap>,
    /// Where it comes from, and then the calls that it was inlined through.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub places: Vec<Place>,
    #[serde(skip)]
    pub op: Option<Op>,
    #[serde(skip)]
    pub operands: Vec<Value>,
}

/// What follows the text of a long line: bytes that are left out, and its end.
#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
pub struct Gap {
    bytes: usize,
    tail: String,
}

impl Listing {
    pub fn of_text(text: &[u8]) -> Listing {
        Listing::record(|out, _| out.write_all(text), |_, ()| {})
    }

    /// `print` keeps in the cell what it is printing, and `describe` gets that with each line.
    pub fn record<Subject: Copy + Default>(
        print: impl FnOnce(&mut dyn Write, &Cell<Subject>) -> io::Result<()>,
        mut describe: impl FnMut(&mut Line, Subject),
    ) -> Listing {
        let current = Cell::default();
        let mut recorder = Recorder {
            current: &current,
            lines: Vec::new(),
            bytes: 0,
            unfinished: Vec::new(),
            subject: Subject::default(),
        };
        let is_cut = print(&mut recorder, &current).is_err();
        if !recorder.unfinished.is_empty() {
            recorder.end_line();
        }
        let lines = recorder.lines.into_iter().map(|(mut line, subject)| {
            describe(&mut line, subject);
            line
        });
        Listing { lines: lines.collect(), is_cut }
    }
}

impl Line {
    pub fn reads_as(&self, other: &Line) -> bool {
        self.text == other.text && self.gap == other.gap
    }

    fn clipped(text: &str) -> Line {
        if text.len() <= MAX_WHOLE_LINE {
            return Line { text: text.to_owned(), ..Line::default() };
        }
        let start = text.floor_char_boundary(HEAD_BYTES);
        let end = text.ceil_char_boundary(text.len() - TAIL_BYTES);
        let gap = Gap { bytes: end - start, tail: text[end..].to_owned() };
        Line { text: text[..start].to_owned(), gap: Some(gap), ..Line::default() }
    }
}

/// Fails once it is full, which stops the printer.
struct Recorder<'a, Subject> {
    current: &'a Cell<Subject>,
    lines: Vec<(Line, Subject)>,
    bytes: usize,
    unfinished: Vec<u8>,
    /// What was current when the unfinished line began.
    subject: Subject,
}

impl<Subject: Copy> Recorder<'_, Subject> {
    fn end_line(&mut self) {
        let line = Line::clipped(&String::from_utf8_lossy(&self.unfinished));
        self.bytes += line.text.len();
        self.lines.push((line, self.subject));
        self.unfinished.clear();
    }
}

impl<Subject: Copy> Write for Recorder<'_, Subject> {
    fn write(&mut self, mut bytes: &[u8]) -> io::Result<usize> {
        if self.lines.len() == MAX_LINES || self.bytes >= MAX_BYTES {
            return Err(io::ErrorKind::StorageFull.into());
        }
        if self.unfinished.is_empty() {
            self.subject = self.current.get();
        }
        let taken = bytes.read_until(b'\n', &mut self.unfinished)?;
        if self.unfinished.pop_if(|last| *last == b'\n').is_some() {
            self.end_line();
        }
        Ok(taken)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
