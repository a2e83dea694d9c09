//! What a pass changed. One op more or less renumbers all the values after it, so lines are compared
//! without the names of values and blocks. Listings are short, which bounds the time.

use std::collections::HashSet;
use std::ops::Range;

use ir_core::Op;
use itertools::Itertools;
use serde::Serialize;
use similar::{Algorithm, DiffTag, capture_diff_slices_by_key};

use super::edits::{edited_words, other_operands, unnamed, words};
use super::listing::{Gap, Line, Listing};
use super::places::Place;

#[derive(Serialize)]
pub struct Row {
    #[serde(flatten)]
    line: Line,
    #[serde(skip_serializing_if = "Option::is_none")]
    change: Option<Change>,
    /// The words that differ, if the op is there both before and after.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    edits: Vec<Range<usize>>,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
enum Change {
    Added,
    Removed,
}

impl Row {
    pub fn kept(line: &Line) -> Row {
        Row { line: line.clone(), change: None, edits: Vec::new() }
    }

    fn changed(change: Change, line: &Line, counterpart: Option<&Line>) -> Row {
        let edits = counterpart.map(|other| edited_words(line, other)).unwrap_or_default();
        Row { line: line.clone(), change: Some(change), edits }
    }
}

/// The lines of `after`, with the removed ones among them. `None` if the two read the same.
pub fn changes(before: &Listing, after: &Listing) -> Option<Vec<Row>> {
    let (old, new) = (&before.lines, &after.lines);
    if old.len() == new.len() && old.iter().zip(new).all(|(old, new)| old.reads_as(new)) {
        return None;
    }
    let ops = |lines: &[Line]| lines.iter().filter_map(|line| line.op).collect::<HashSet<_>>();
    let lasting_ops = &ops(old) & &ops(new);
    let likeness = |line: &Line| Likeness::of(line, &lasting_ops);
    let hunks = capture_diff_slices_by_key(Algorithm::Patience, old, new, likeness);

    let (before_hides, after_hides) = (hides(before), hides(after));
    let mut rows = Vec::new();
    for hunk in &hunks {
        let old = &old[hunk.old_range()];
        let new = &new[hunk.new_range()];
        if hunk.tag() == DiffTag::Equal {
            old.iter().zip(new).for_each(|(old, new)| add_matched(&mut rows, old, new));
            continue;
        }
        let removed = with_counterparts(old, new).filter_map(|(line, counterpart)| {
            let is_known = counterpart.is_some() || !after_hides(line);
            is_known.then(|| Row::changed(Change::Removed, line, counterpart))
        });
        let added = with_counterparts(new, old).map(|(line, counterpart)| {
            let is_known = counterpart.is_some() || !before_hides(line);
            if is_known { Row::changed(Change::Added, line, counterpart) } else { Row::kept(line) }
        });
        rows.extend(removed.chain(added));
    }
    Some(rows)
}

/// Whether a line of another listing is in this one too, but beyond a cut. Such a line only seems
/// to come or go.
fn hides(listing: &Listing) -> impl Fn(&Line) -> bool {
    // An op with a region has a line that closes it, which a cut may part from its first.
    let key = |line: &Line| (line.op, line.text.trim_start().starts_with('}'));
    let shown: HashSet<_> = listing.lines.iter().map(key).collect();
    move |line| match line.op {
        Some(op) => listing.all_ops.contains(op) && !shown.contains(&key(line)),
        None => listing.is_cut || line.is_left_out(),
    }
}

/// Lines match if this is the same for both.
#[derive(PartialEq, Eq, Hash)]
struct Likeness {
    unnamed_text: String,
    gap: Option<Gap>,
    origin: Origin,
}

/// What tells apart lines that read alike.
#[derive(PartialEq, Eq, Hash)]
enum Origin {
    /// An op that is there both before and after.
    Op(Op),
    /// An op that may have been replaced by a copy.
    Source(Vec<Place>),
    /// The start or the end of a region: a loop can take over another's body.
    Any,
}

impl Likeness {
    fn of(line: &Line, lasting_ops: &HashSet<Op>) -> Likeness {
        let text = line.text.trim_start();
        let origin = match line.op {
            _ if text.ends_with('{') || text.starts_with('}') => Origin::Any,
            Some(op) if lasting_ops.contains(&op) => Origin::Op(op),
            _ => Origin::Source(line.places.clone()),
        };
        Likeness { unnamed_text: words(text).map(unnamed).collect(), gap: line.gap.clone(), origin }
    }
}

/// Each line, with the same op's line among `others`. An op with a region has several lines, which
/// pair up in order.
fn with_counterparts<'a>(
    lines: &'a [Line],
    others: &'a [Line],
) -> impl Iterator<Item = (&'a Line, Option<&'a Line>)> {
    let mut by_op = others.iter().rev().into_group_map_by(|line| line.op);
    lines.iter().map(move |line| (line, by_op.get_mut(&line.op).and_then(Vec::pop)))
}

/// Lines that differ only in names are the same, unless the op now uses other values.
fn add_matched(rows: &mut Vec<Row>, old: &Line, new: &Line) {
    if old.op == new.op && !other_operands(old, new).is_empty() {
        rows.push(Row::changed(Change::Removed, old, Some(new)));
        rows.push(Row::changed(Change::Added, new, Some(old)));
    } else {
        rows.push(Row::kept(new));
    }
}
