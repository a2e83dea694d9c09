//! As much of a listing as a browser shows at ease: its first lines, those of `main` for choice,
//! and the two ends of a long line.

use std::cell::Cell;
use std::io::{self, BufRead, Write};

use ir_core::{EntitySet, Op, Value};
use serde::Serialize;

use super::places::Place;

const MAX_LINES: usize = 2000;
const MAX_BYTES: usize = 200_000;
/// What comes before `main` makes way for it, down to this share of the limits.
const MIN_SHARE_BEFORE_MAIN: usize = 4;
const LEFT_OUT: &str = "  … lines are left out here …";
const MAX_WHOLE_LINE: usize = 500;
const HEAD_BYTES: usize = 240;
/// An op's types are at the end of its line.
const TAIL_BYTES: usize = 80;

#[derive(Default)]
pub struct Listing {
    pub lines: Vec<Line>,
    pub is_cut: bool,
    /// Of a listing of ops that is cut: all of them, shown or not.
    pub all_ops: EntitySet<Op>,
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

/// Which lines to keep, of too many.
#[derive(Clone, Copy, PartialEq)]
pub enum Keep {
    First,
    /// Run-time functions and globals may come first, but `main` is the reader's own program.
    Main,
}

impl Listing {
    pub fn of_source(text: &[u8]) -> Listing {
        Listing::record(Keep::First, |out, _| out.write_all(text), |_, ()| {})
    }

    /// `print` keeps in the cell what it is printing, and `describe` gets that with each line.
    pub fn record<Subject: Copy + Default>(
        keep: Keep,
        print: impl FnOnce(&mut dyn Write, &Cell<Subject>) -> io::Result<()>,
        mut describe: impl FnMut(&mut Line, Subject),
    ) -> Listing {
        let current = Cell::default();
        let mut recorder = Recorder {
            current: &current,
            awaits_main: keep == Keep::Main,
            before_main: Lines::default(),
            has_left_out: false,
            rest: Lines::default(),
            unfinished: Vec::new(),
            subject: Subject::default(),
        };
        let is_cut = print(&mut recorder, &current).is_err() || recorder.has_left_out;
        if !recorder.unfinished.is_empty() {
            recorder.end_line();
        }
        if recorder.has_left_out && !recorder.awaits_main {
            recorder.before_main.push(Line::clipped(LEFT_OUT), Subject::default());
        }
        let lines = recorder.before_main.lines.into_iter().chain(recorder.rest.lines);
        let lines = lines.map(|(mut line, subject)| {
            describe(&mut line, subject);
            line
        });
        Listing { lines: lines.collect(), is_cut, all_ops: EntitySet::new() }
    }
}

impl Line {
    pub fn reads_as(&self, other: &Line) -> bool {
        self.text == other.text && self.gap == other.gap
    }

    /// Whether it only stands for lines that are not shown.
    pub fn is_left_out(&self) -> bool {
        self.text == LEFT_OUT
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
    awaits_main: bool,
    before_main: Lines<Subject>,
    /// Whether lines are missing after `before_main`.
    has_left_out: bool,
    rest: Lines<Subject>,
    unfinished: Vec<u8>,
    /// What was current when the unfinished line began.
    subject: Subject,
}

#[derive(Default)]
struct Lines<Subject> {
    lines: Vec<(Line, Subject)>,
    bytes: usize,
}

impl<Subject> Lines<Subject> {
    fn push(&mut self, line: Line, subject: Subject) {
        self.bytes += line.text.len();
        self.lines.push((line, subject));
    }

    fn pop(&mut self) {
        self.bytes -= self.lines.pop().map_or(0, |(line, _)| line.text.len());
    }

    fn exceed_their_share(&self) -> bool {
        self.lines.len() > MAX_LINES / MIN_SHARE_BEFORE_MAIN
            || self.bytes > MAX_BYTES / MIN_SHARE_BEFORE_MAIN
    }
}

impl<Subject: Copy> Recorder<'_, Subject> {
    fn is_full(&self) -> bool {
        self.before_main.lines.len() + self.rest.lines.len() >= MAX_LINES
            || self.before_main.bytes + self.rest.bytes >= MAX_BYTES
    }

    fn end_line(&mut self) {
        let line = Line::clipped(&String::from_utf8_lossy(&self.unfinished));
        self.unfinished.clear();
        self.awaits_main = self.awaits_main && !starts_main(&line.text);
        if !self.awaits_main {
            self.rest.push(line, self.subject);
        } else if self.is_full() {
            self.has_left_out = true;
        } else {
            self.before_main.push(line, self.subject);
        }
    }
}

/// In MLIR's custom form, in its generic form, or in LLVM IR.
fn starts_main(line: &str) -> bool {
    line.contains("func @main(")
        || line.contains(r#"sym_name = "main""#)
        || line.starts_with("define ") && line.contains(" @main(")
}

impl<Subject: Copy> Write for Recorder<'_, Subject> {
    fn write(&mut self, mut bytes: &[u8]) -> io::Result<usize> {
        while !self.awaits_main && self.is_full() {
            if !self.before_main.exceed_their_share() {
                return Err(io::ErrorKind::StorageFull.into());
            }
            self.before_main.pop();
            self.has_left_out = true;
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

#[cfg(test)]
mod tests {
    use super::*;

    fn kept(before: usize, after: usize) -> (Vec<String>, bool) {
        let text = "other\n".repeat(before) + "func.func @main() {\n" + &"own\n".repeat(after);
        let listing =
            Listing::record(Keep::Main, |out, _| out.write_all(text.as_bytes()), |_, ()| {});
        let runs = listing.lines.chunk_by(|a, b| a.text == b.text);
        let spell = |run: &[Line]| format!("{} {}", run.len(), run[0].text.trim());
        (runs.map(spell).collect(), listing.is_cut)
    }

    #[test]
    fn main_takes_room_from_what_comes_before_it() {
        let (gap, main) = ("1 … lines are left out here …", "1 func.func @main() {");
        for (before, after, runs, is_cut) in [
            (1900, 99, &["1900 other", main, "99 own"][..], false),
            (5000, 99, &["1900 other", gap, main, "99 own"], true),
            (1900, 5000, &["500 other", gap, main, "1499 own"], true),
            (10, 5000, &["10 other", main, "1989 own"], true),
        ] {
            assert_eq!(
                kept(before, after),
                (runs.iter().map(|&run| run.to_owned()).collect(), is_cut)
            );
        }
    }
}
