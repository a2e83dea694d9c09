//! Containers of ids.

use std::hash::Hash;
use std::marker::PhantomData;

use cranelift_entity::{EntityRef, PrimaryMap};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

/// Ids that were made together. It does not borrow the IR, so one may iterate while editing.
#[derive(Clone, Copy)]
pub struct IdRange<Id> {
    start: u32,
    end: u32,
    id: PhantomData<Id>,
}

impl<Id: EntityRef> IdRange<Id> {
    pub(super) fn push_all<T>(
        arena: &mut PrimaryMap<Id, T>,
        items: impl Iterator<Item = T>,
    ) -> Self {
        let start = arena.len() as u32;
        for item in items {
            arena.push(item);
        }
        IdRange { start, end: arena.len() as u32, id: PhantomData }
    }

    pub fn at(self, index: usize) -> Id {
        assert!(index < self.len(), "no element {index} among {}", self.len());
        Id::new(self.start as usize + index)
    }

    pub fn is_empty(self) -> bool {
        self.start == self.end
    }
}

impl<Id: EntityRef> Iterator for IdRange<Id> {
    type Item = Id;

    fn next(&mut self) -> Option<Id> {
        (self.start < self.end).then(|| {
            self.start += 1;
            Id::new(self.start as usize - 1)
        })
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let length = (self.end - self.start) as usize;
        (length, Some(length))
    }
}

impl<Id: EntityRef> ExactSizeIterator for IdRange<Id> {}

/// Stores each distinct `Data` once, so that equal ids mean equal data.
pub(super) struct Interner<Id, Data> {
    set: IndexSet<Data, FxBuildHasher>,
    id: PhantomData<Id>,
}

impl<Id: EntityRef, Data: Hash + Eq> Interner<Id, Data> {
    pub fn starting_with(predefined: impl IntoIterator<Item = Data>) -> Self {
        Interner { set: predefined.into_iter().collect(), id: PhantomData }
    }

    pub fn intern(&mut self, data: Data) -> Id {
        Id::new(self.set.insert_full(data).0)
    }

    pub fn get(&self, id: Id) -> &Data {
        &self.set[id.index()]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Value;

    #[test]
    fn a_range_has_just_the_ids_that_were_pushed() {
        let mut arena = PrimaryMap::<Value, char>::from_iter(['a']);
        let range = IdRange::push_all(&mut arena, "bc".chars());
        assert_eq!(String::from_iter(range.map(|id| arena[id])), "bc");
        assert_eq!((range.len(), arena[range.at(1)]), (2, 'c'));
        assert!(IdRange::push_all(&mut arena, "".chars()).is_empty());
    }

    #[test]
    fn equal_data_gets_equal_ids() {
        let mut interner = Interner::<Value, &str>::starting_with(["first"]);
        let ids = ["second", "first", "second"].map(|data| interner.intern(data));
        assert_eq!(ids.map(EntityRef::index), [1, 0, 1]);
        assert_eq!(*interner.get(ids[0]), "second");
    }
}
