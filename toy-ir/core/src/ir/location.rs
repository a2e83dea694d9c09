//! Where an operation came from.

use cranelift_entity::entity_impl;
use toy_source::Span;

use crate::{Attribute, Ir};

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Location(u32);
entity_impl!(Location, "location");

#[derive(Clone, Copy)]
pub enum LocationData {
    Unknown,
    /// Messages underline `span`. Dumps give the line and column of `anchor`.
    Source {
        span: Span,
        anchor: u32,
    },
    /// From a `loc(...)` in MLIR input. Dumps repeat `text`, a string attribute, but messages still
    /// point into the input.
    Written {
        span: Span,
        text: Attribute,
    },
    /// Inlined from `callee` at the call `caller`.
    CallSite {
        callee: Location,
        caller: Location,
    },
}

impl Location {
    pub const UNKNOWN: Location = Location(0);
}

impl Ir {
    pub fn new_location(&mut self, data: LocationData) -> Location {
        self.locations.push(data)
    }

    pub fn location_at(&mut self, span: Span) -> Location {
        self.new_location(LocationData::Source { span, anchor: span.start })
    }

    pub fn location_data(&self, location: Location) -> LocationData {
        self.locations[location]
    }

    pub(crate) fn redefine_location(&mut self, location: Location, data: LocationData) {
        self.locations[location] = data;
    }

    pub fn location_span(&self, mut location: Location) -> Span {
        loop {
            match self.locations[location] {
                LocationData::Unknown => return Span::default(),
                LocationData::Source { span, .. } | LocationData::Written { span, .. } => {
                    return span;
                }
                LocationData::CallSite { callee, .. } => location = callee,
            }
        }
    }
}
