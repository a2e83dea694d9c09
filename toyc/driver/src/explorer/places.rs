//! The parts of the source that one can point at. An op is located at as little as its operator, so
//! it counts as coming from the smallest node of the syntax tree around that.

use std::collections::HashMap;
use std::ops::Range;

use ir_core::{Ir, Location, LocationData};
use itertools::Itertools;
use serde::Serialize;
use toy_source::Span;

/// An op may have been inlined through any number of calls, and then merged with others.
const MAX_PLACES_OF_AN_OP: usize = 64;

/// An index into [`Places`].
pub type Place = usize;

#[derive(Default, Serialize)]
#[serde(transparent)]
pub struct Places {
    /// The tree's nodes come first. MLIR input has none.
    ranges: Vec<Range<usize>>,
    #[serde(skip)]
    nodes: usize,
    #[serde(skip)]
    known: HashMap<Span, Place>,
}

impl Places {
    pub fn of_node(&mut self, span: Option<Span>) -> Option<Place> {
        let span = span?;
        let place = self.known.get(&span).copied().unwrap_or_else(|| self.add(span));
        self.nodes = self.ranges.len();
        Some(place)
    }

    /// The op's own place, and then its calls from the innermost out; then the same for each op
    /// that was merged into it.
    pub fn of_location(&mut self, ir: &Ir, location: Location) -> Vec<Place> {
        let mut places = Vec::new();
        let mut pending = vec![location];
        while places.len() < MAX_PLACES_OF_AN_OP
            && let Some(location) = pending.pop()
        {
            match ir.location_data(location) {
                LocationData::Unknown => {}
                LocationData::Fused(_) => pending.extend(ir.location_parts(&location).iter().rev()),
                LocationData::CallSite { callee, caller } => pending.extend([caller, callee]),
                LocationData::Source { span, .. } | LocationData::Written { span, .. } => {
                    places.push(self.around(span));
                }
            }
        }
        places.into_iter().unique().collect()
    }

    fn around(&mut self, span: Span) -> Place {
        if let Some(&place) = self.known.get(&span) {
            return place;
        }
        let Range { start, end } = span.range();
        let nodes = self.ranges[..self.nodes].iter().enumerate();
        let enclosing = nodes.filter(|(_, node)| node.start <= start && end <= node.end);
        match enclosing.min_by_key(|(_, node)| node.len()) {
            Some((place, _)) => *self.known.entry(span).or_insert(place),
            None => self.add(span),
        }
    }

    fn add(&mut self, span: Span) -> Place {
        self.known.insert(span, self.ranges.len());
        self.ranges.push(span.range());
        self.ranges.len() - 1
    }
}
