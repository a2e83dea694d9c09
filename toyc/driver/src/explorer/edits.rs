//! How two lines of IR differ, word by word, when values have been renumbered between them.

use std::ops::Range;

use ir_core::Value;
use itertools::Itertools;
use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::listing::Line;

/// Which words of `line` are operands for which `other` has both another value and another name.
pub fn other_operands(line: &Line, other: &Line) -> Vec<usize> {
    let pairs = operands_from_last(line).zip(operands_from_last(other));
    let differing = pairs.filter(|(own, other)| own.name != other.name && own.value != other.value);
    differing.map(|(own, _)| own.word).collect()
}

struct Operand<'a> {
    word: usize,
    name: &'a str,
    value: Value,
}

/// The names that a line defines come before those that it uses.
fn operands_from_last(line: &Line) -> impl Iterator<Item = Operand<'_>> {
    let names = words(&line.text).enumerate().filter(|(_, word)| word.starts_with('%'));
    let named = names.collect_vec().into_iter().rev().zip(line.operands.iter().rev());
    named.map(|((word, name), &value)| Operand { word, name, value })
}

/// The bytes of `line` that `other` does not have.
pub fn edited_words(line: &Line, other: &Line) -> Vec<Range<usize>> {
    let named = other_operands(line, other);
    let own = words(&line.text).enumerate();
    let own = own.map(|(index, word)| if named.contains(&index) { word } else { unnamed(word) });
    let others = words(&other.text).map(unnamed);
    let hunks = capture_diff_slices(Algorithm::Myers, &own.collect_vec(), &others.collect_vec());

    let ends = words(&line.text).scan(0, |end, word| {
        *end += word.len();
        Some(*end)
    });
    let starts = std::iter::once(0).chain(ends).collect_vec();
    let edited =
        hunks.iter().filter(|hunk| matches!(hunk.tag(), DiffTag::Delete | DiffTag::Replace));
    edited.map(|hunk| starts[hunk.old_range().start]..starts[hunk.old_range().end]).collect()
}

/// Runs of the characters that names are made of, and each other character alone.
pub fn words(mut text: &str) -> impl Iterator<Item = &str> {
    let ends_word = |next: char| !next.is_alphanumeric() && !"%^_.-*#".contains(next);
    std::iter::from_fn(move || {
        let first = text.chars().next()?;
        let length = text.find(ends_word).unwrap_or(text.len()).max(first.len_utf8());
        let (word, rest) = text.split_at(length);
        text = rest;
        Some(word)
    })
}

pub fn unnamed(word: &str) -> &str {
    if word.starts_with(['%', '^']) { &word[..1] } else { word }
}
