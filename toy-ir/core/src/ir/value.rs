//! SSA values and their uses.
//!
//! Every operand of an op that has not been erased is on its value's doubly linked use list.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{SecondaryMap, entity_impl};
use toy_source::Span;

use crate::{Block, Ir, Location, Op, Type};

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value(u32);
entity_impl!(Value, "value");

pub(super) struct ValueData {
    ty: Type,
    origin: Origin,
    first_use: PackedOption<Operand>,
}

#[derive(Clone, Copy)]
pub(super) enum Origin {
    Result(Op),
    Argument(Block, Location),
}

/// One use of a value by an op.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Operand(u32);
entity_impl!(Operand);

pub(super) struct OperandData {
    pub value: Value,
    user: Op,
    previous_use: PackedOption<Operand>,
    next_use: PackedOption<Operand>,
}

/// Says which value stands for which while code is copied or converted.
#[derive(Default)]
pub struct ValueMap(SecondaryMap<Value, PackedOption<Value>>);

impl ValueMap {
    pub fn insert(&mut self, from: Value, to: Value) {
        self.0[from] = to.into();
    }

    /// A value that was not inserted stands for itself.
    pub fn get(&self, value: Value) -> Value {
        self.0[value].expand().unwrap_or(value)
    }
}

impl Extend<(Value, Value)> for ValueMap {
    fn extend<I: IntoIterator<Item = (Value, Value)>>(&mut self, pairs: I) {
        pairs.into_iter().for_each(|(from, to)| self.insert(from, to));
    }
}

impl ValueData {
    pub fn new(ty: Type, origin: Origin) -> Self {
        ValueData { ty, origin, first_use: None.into() }
    }
}

impl OperandData {
    pub fn unlinked(value: Value, user: Op) -> Self {
        OperandData { value, user, previous_use: None.into(), next_use: None.into() }
    }
}

impl Ir {
    pub fn type_of(&self, value: Value) -> Type {
        self.values[value].ty
    }

    pub fn set_type(&mut self, value: Value, ty: Type) {
        self.values[value].ty = ty;
    }

    /// `None` for a block argument.
    pub fn defining_op(&self, value: Value) -> Option<Op> {
        match self.values[value].origin {
            Origin::Result(op) => Some(op),
            Origin::Argument(..) => None,
        }
    }

    pub fn defining_block(&self, value: Value) -> Option<Block> {
        match self.values[value].origin {
            Origin::Result(op) => self.parent_block(op),
            Origin::Argument(block, _) => Some(block),
        }
    }

    pub fn value_location(&self, value: Value) -> Location {
        match self.values[value].origin {
            Origin::Result(op) => self.location(op),
            Origin::Argument(_, location) => location,
        }
    }

    pub fn value_span(&self, value: Value) -> Span {
        self.location_span(self.value_location(value))
    }

    pub fn is_used(&self, value: Value) -> bool {
        self.values[value].first_use.is_some()
    }

    /// An op comes once for each of its operands that is `value`.
    pub fn users(&self, value: Value) -> impl Iterator<Item = Op> + '_ {
        let first = self.values[value].first_use.expand();
        std::iter::successors(first, |&operand| self.operands[operand].next_use.expand())
            .map(|operand| self.operands[operand].user)
    }

    pub fn replace_uses(&mut self, old: Value, new: Value) {
        while old != new
            && let Some(operand) = self.values[old].first_use.expand()
        {
            self.redirect_use(operand, new);
        }
    }

    pub(super) fn redirect_use(&mut self, operand: Operand, value: Value) {
        self.unlink_use(operand);
        self.operands[operand].value = value;
        self.link_use(operand);
    }

    pub(super) fn link_use(&mut self, operand: Operand) {
        let data = &mut self.operands[operand];
        let first_use = &mut self.values[data.value].first_use;
        data.previous_use = None.into();
        data.next_use = std::mem::replace(first_use, operand.into());
        if let Some(next) = data.next_use.expand() {
            self.operands[next].previous_use = operand.into();
        }
    }

    pub(super) fn unlink_use(&mut self, operand: Operand) {
        let OperandData { value, previous_use, next_use, .. } = self.operands[operand];
        match previous_use.expand() {
            Some(previous) => self.operands[previous].next_use = next_use,
            None => self.values[value].first_use = next_use,
        }
        if let Some(next) = next_use.expand() {
            self.operands[next].previous_use = previous_use;
        }
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;

    #[test]
    fn use_lists_agree_with_the_operands_after_random_edits() {
        let (mut ir, mut random) = (Ir::default(), fastrand::Rng::with_seed(2));
        let (_, block) = ir.new_body(&[Type::I32; 4], Location::UNKNOWN);
        let values = ir.arguments(block).collect_vec();
        for _ in 0..500 {
            let [a, b] = [(); 2].map(|()| values[random.usize(..values.len())]);
            let op = ir.ops(block).nth(random.usize(..8));
            match (random.u8(..4), op) {
                (0, _) => ir.replace_uses(a, b),
                (1, Some(op)) => ir.erase(op),
                (2, Some(op)) => ir.map_operands(op, |_, old| if old == a { b } else { old }),
                _ => _ = ir.test_op(block, &[a, b]),
            }
            for &value in &values {
                let uses = |op| ir.operands(op).filter(|&each| each == value).map(move |_| op);
                assert_eq!(ir.users(value).counts(), ir.ops(block).flat_map(uses).counts());
                assert_eq!(ir.is_used(value), ir.users(value).count() > 0);
            }
        }
    }

    #[test]
    fn an_unmapped_value_stands_for_itself() {
        let [a, b, c] = [0, 1, 7].map(Value);
        let mut map = ValueMap::default();
        map.insert(b, a);
        assert_eq!([a, b, c].map(|value| map.get(value)), [a, a, c]);
    }
}
