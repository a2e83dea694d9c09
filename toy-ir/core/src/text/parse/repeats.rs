//! A module spells the same few types and properties over and over, and looking one up by its text
//! is faster than reading it again.

use rustc_hash::FxHashMap;

use super::{Parsed, Parser};
use crate::{Attribute, Type};

/// What is longer seldom comes twice.
const MAX_BYTES: usize = 256;

#[derive(Default)]
pub(super) struct Repeats<'s> {
    types: FxHashMap<&'s str, Type>,
    dictionaries: FxHashMap<&'s str, Attribute>,
}

impl<'s> Parser<'_, 's> {
    /// For a type that ends in `>`. One that uses an alias is read each time, so that it counts
    /// towards the limit on aliases.
    pub(super) fn repeated_type(
        &mut self,
        parse: impl FnOnce(&mut Self) -> Parsed<Type>,
    ) -> Parsed<Type> {
        let end = memchr::memchr3(b'>', b'#', b'!', self.lookahead());
        self.repeated(end, |repeats| &mut repeats.types, parse)
    }

    /// For the dictionary of an op's properties.
    pub(super) fn repeated_dictionary(&mut self) -> Parsed<Attribute> {
        let end = memchr::memchr(b'}', self.lookahead());
        self.repeated(end, |repeats| &mut repeats.dictionaries, Self::attribute)
    }

    /// `end` is a guess at the offset of the closing bracket. The text up to there is remembered
    /// only if `parse` reads exactly that.
    fn repeated<T: Copy>(
        &mut self,
        end: Option<usize>,
        known: impl for<'r> Fn(&'r mut Repeats<'s>) -> &'r mut FxHashMap<&'s str, T>,
        parse: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<T> {
        let Some(end) = end else { return parse(self) };
        let start = self.position;
        let text = &self.rest()[..=end];
        if let Some(&value) = known(&mut self.repeats).get(text) {
            self.advance(text.len());
            return Ok(value);
        }
        let value = parse(self)?;
        if self.previous_end == start + text.len() {
            known(&mut self.repeats).insert(text, value);
        }
        Ok(value)
    }

    fn lookahead(&self) -> &'s [u8] {
        let rest = self.rest().as_bytes();
        &rest[..rest.len().min(MAX_BYTES)]
    }
}
