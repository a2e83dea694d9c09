//! Where an operation came from.

use cranelift_entity::{EntityList, entity_impl};
use smallvec::SmallVec;
use toy_source::Span;

use crate::{Attribute, Ir};

/// Any number of ops can be merged into one, which lowering then copies. Keeping all their
/// locations would take time and memory as the square of the program.
const MAX_FUSED_PARTS: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Location(u32);
entity_impl!(Location, "location");

#[derive(Clone, Copy, PartialEq)]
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
    /// Of an op that does the work of several. Messages point at the first of the parts.
    Fused(FusedParts),
}

/// Two or more locations, of which none is unknown or fused. [`Ir::location_parts`] lists them.
#[derive(Clone, Copy, PartialEq)]
pub struct FusedParts(EntityList<Location>);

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

    /// The location of an op that stands for two. As in MLIR, it is flat and has no part twice.
    /// It keeps the first 32 parts.
    pub fn fuse_locations(&mut self, first: Location, second: Location) -> Location {
        let mut parts: SmallVec<Location, MAX_FUSED_PARTS> = self.location_parts(&first).into();
        let known = parts.len();
        for &part in self.location_parts(&second) {
            let is_same = |&other: &Location| self.locations[other] == self.locations[part];
            if parts.len() < MAX_FUSED_PARTS && !parts.iter().any(is_same) {
                parts.push(part);
            }
        }
        if known == 0 {
            second
        } else if parts.len() == known {
            first
        } else {
            let list = EntityList::from_slice(&parts, &mut self.location_lists);
            self.new_location(LocationData::Fused(FusedParts(list)))
        }
    }

    /// What a fused location is made of. An unknown one has no parts, and any other is its own.
    pub fn location_parts<'a>(&'a self, location: &'a Location) -> &'a [Location] {
        match &self.locations[*location] {
            LocationData::Unknown => &[],
            LocationData::Fused(FusedParts(list)) => list.as_slice(&self.location_lists),
            _ => std::slice::from_ref(location),
        }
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
                LocationData::Fused(_) => location = self.location_parts(&location)[0],
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(ir: &mut Ir, offset: usize) -> Location {
        ir.location_at(Span::from(offset..offset + 1))
    }

    fn offsets(ir: &Ir, location: Location) -> Vec<u32> {
        ir.location_parts(&location).iter().map(|&part| ir.location_span(part).start).collect()
    }

    #[test]
    fn fusing_flattens_and_drops_repeats() {
        let mut ir = Ir::default();
        let [a, b, c, b_again] = [1, 2, 3, 2].map(|offset| at(&mut ir, offset));
        let (left, right) = (ir.fuse_locations(a, b), ir.fuse_locations(b_again, c));
        let all = ir.fuse_locations(left, right);
        assert_eq!(offsets(&ir, all), [1, 2, 3]);
        assert_eq!(ir.location_span(all).start, 1);
        assert_eq!(ir.fuse_locations(all, c), all);
    }

    #[test]
    fn an_unknown_location_adds_nothing() {
        let mut ir = Ir::default();
        let known = at(&mut ir, 1);
        assert_eq!(ir.fuse_locations(known, Location::UNKNOWN), known);
        assert_eq!(ir.fuse_locations(Location::UNKNOWN, known), known);
    }

    #[test]
    fn a_full_location_takes_no_more_memory() {
        let mut ir = Ir::default();
        let all: Vec<_> = (0..1000).map(|offset| at(&mut ir, offset)).collect();
        let before = ir.locations.len();
        let fused = all.into_iter().reduce(|a, b| ir.fuse_locations(a, b)).unwrap();
        assert_eq!(offsets(&ir, fused), Vec::from_iter(0..MAX_FUSED_PARTS as u32));
        assert_eq!(ir.locations.len() - before, MAX_FUSED_PARTS - 1);
    }
}
