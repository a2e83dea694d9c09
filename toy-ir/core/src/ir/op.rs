//! Operations. An op keeps the number of operands and results that it was made with.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityList, entity_impl};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use toy_source::{Diagnostic, Span};

use super::block::Links;
use super::value::{Operand, OperandData, Origin, ValueData};
use crate::builtin::UNREGISTERED;
use crate::{
    Attribute, Block, IdRange, Ir, Location, NewOp, OpDef, OpView, Place, Region, Traits, Type,
    Value, ValueMap, Verdict,
};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Op(u32);
entity_impl!(Op, "op");

pub(super) struct OpData {
    def: &'static OpDef,
    /// A string, for an op whose `def` is `UNREGISTERED`.
    foreign_name: PackedOption<Attribute>,
    operands: IdRange<Operand>,
    results: IdRange<Value>,
    /// A dictionary of the data that `def` declares.
    properties: Attribute,
    /// A dictionary of annotations that anyone may add or drop.
    attributes: Attribute,
    regions: EntityList<Region>,
    successors: EntityList<Block>,
    location: Location,
    pub links: Links,
}

impl Ir {
    /// An op that is in no block yet.
    pub fn new_op(&mut self, new: NewOp, location: Location) -> Op {
        let op = self.ops.next_key();
        let uses = new.operands.iter().map(|&value| OperandData::unlinked(value, op));
        let operands = IdRange::push_all(&mut self.operands, uses);
        operands.for_each(|operand| self.link_use(operand));
        let results = new.results.iter().map(|&ty| ValueData::new(ty, Origin::Result(op)));
        let results = IdRange::push_all(&mut self.values, results);
        for &region in &new.regions {
            self.regions[region].owner = op.into();
        }
        let data = OpData {
            def: new.def,
            foreign_name: None.into(),
            operands,
            results,
            properties: self.dictionary(new.properties),
            attributes: self.dictionary(new.attributes),
            regions: EntityList::from_slice(&new.regions, &mut self.region_lists),
            successors: EntityList::from_slice(&new.successors, &mut self.block_lists),
            location,
            links: Links::default(),
        };
        self.ops.push(data)
    }

    /// Removes `op` and all inside it. Its results must be unused, or about to be.
    pub fn erase(&mut self, op: Op) {
        self.detach(op);
        for operand in self.ops[op].operands {
            self.unlink_use(operand);
        }
        for block in self.nested_blocks(op).collect::<SmallVec<_, 2>>() {
            while let Some(inner) = self.last_op(block) {
                self.erase(inner);
            }
        }
    }

    /// Erases `op`, whose one result `value` takes over from.
    pub fn replace(&mut self, op: Op, value: Value) {
        self.replace_uses(self.result(op), value);
        self.erase(op);
    }

    /// Erases `op`, which computes the same as `survivor`. That one gets the locations of both.
    pub fn merge_into(&mut self, op: Op, survivor: Op) {
        self.ops[survivor].location =
            self.fuse_locations(self.location(survivor), self.location(op));
        for (old, new) in self.results(op).zip(self.results(survivor)) {
            self.replace_uses(old, new);
        }
        self.erase(op);
    }

    /// Erases `op`, whose results `values` take over from.
    pub fn replace_op(&mut self, op: Op, values: impl IntoIterator<Item = Value>) {
        self.results(op).zip(values).for_each(|(old, new)| self.replace_uses(old, new));
        self.erase(op);
    }

    /// Copies `op` and all inside it to `place`. Operands are looked up in `values`, and the
    /// values that are defined are added to it.
    pub fn copy_op(
        &mut self,
        op: Op,
        place: Place,
        location: Location,
        values: &mut ValueMap,
    ) -> Op {
        let copy = self.copy_tree(op, place, location, values, &FxHashMap::default());
        if !self.regions(op).is_empty() {
            // Inside a region, a use may come before its definition.
            for (old, new) in self.walk(op).zip(self.walk(copy)).collect::<Vec<_>>() {
                for (old, new) in self.ops[old].operands.zip(self.ops[new].operands) {
                    self.redirect_use(new, values.get(self.operands[old].value));
                }
            }
        }
        copy
    }

    fn copy_tree(
        &mut self,
        op: Op,
        place: Place,
        location: Location,
        values: &mut ValueMap,
        sibling_blocks: &FxHashMap<Block, Block>,
    ) -> Op {
        let mut new = NewOp::new(self.def(op))
            .operands(self.operands(op).map(|value| values.get(value)))
            .results(self.result_types(op))
            .successors(self.successors(op).iter().map(|block| sibling_blocks[block]));
        for index in 0..self.regions(op).len() {
            new = new.region(self.copy_region(self.regions(op)[index], values));
        }
        let copy = self.new_op(new, location);
        let OpData { foreign_name, properties, attributes, .. } = self.ops[op];
        self.ops[copy].foreign_name = foreign_name;
        self.set_dictionaries(copy, properties, attributes);
        values.extend(self.results(op).zip(self.results(copy)));
        self.move_op(copy, place);
        copy
    }

    fn copy_region(&mut self, region: Region, values: &mut ValueMap) -> Region {
        let copy = self.new_region();
        let blocks = self.blocks(region).to_vec();
        let mut copies = FxHashMap::default();
        for &block in &blocks {
            let describe = |argument| (self.type_of(argument), self.value_location(argument));
            let new_block = self.new_block(self.arguments(block).map(describe).collect::<Vec<_>>());
            self.append_block(copy, new_block);
            values.extend(self.arguments(block).zip(self.arguments(new_block)));
            copies.insert(block, new_block);
        }
        for block in blocks {
            for op in self.ops(block).collect::<Vec<_>>() {
                self.copy_tree(op, Place::End(copies[&block]), self.location(op), values, &copies);
            }
        }
        copy
    }

    pub fn def(&self, op: Op) -> &'static OpDef {
        self.ops[op].def
    }

    pub fn is(&self, op: Op, def: &OpDef) -> bool {
        self.def(op) == def
    }

    pub fn has(&self, op: Op, traits: Traits) -> bool {
        self.def(op).traits.contains(traits)
    }

    pub fn has_any(&self, op: Op, traits: Traits) -> bool {
        self.def(op).traits.intersects(traits)
    }

    pub fn name(&self, op: Op) -> &str {
        let foreign = self.ops[op].foreign_name.expand().and_then(|name| self.as_text(name));
        foreign.unwrap_or(self.def(op).name)
    }

    pub(crate) fn register(&mut self, op: Op, def: &'static OpDef) {
        self.ops[op].def = def;
        self.ops[op].foreign_name = None.into();
    }

    /// `name` is a string.
    pub(crate) fn unregister(&mut self, op: Op, name: Attribute) {
        self.ops[op].def = &UNREGISTERED;
        self.ops[op].foreign_name = name.into();
    }

    pub fn view<V: OpView>(&self, op: Op) -> Option<V> {
        V::of(self, op)
    }

    /// A view of the op that defines `value`.
    pub fn producer<V: OpView>(&self, value: Value) -> Option<V> {
        self.view(self.defining_op(value)?)
    }

    pub fn operands(&self, op: Op) -> impl ExactSizeIterator<Item = Value> + Clone + '_ {
        self.ops[op].operands.map(|operand| self.operands[operand].value)
    }

    pub fn operand(&self, op: Op, index: usize) -> Value {
        self.operands[self.ops[op].operands.at(index)].value
    }

    pub fn operand_types(&self, op: Op) -> impl ExactSizeIterator<Item = Type> + Clone + '_ {
        self.operands(op).map(|operand| self.type_of(operand))
    }

    pub fn operand_type(&self, op: Op, index: usize) -> Type {
        self.type_of(self.operand(op, index))
    }

    /// Replaces each operand with what `replacement` gives for it.
    pub fn map_operands(&mut self, op: Op, mut replacement: impl FnMut(&mut Ir, Value) -> Value) {
        for operand in self.ops[op].operands {
            let old = self.operands[operand].value;
            let new = replacement(self, old);
            if new != old {
                self.redirect_use(operand, new);
            }
        }
    }

    pub fn results(&self, op: Op) -> IdRange<Value> {
        self.ops[op].results
    }

    /// The first result.
    pub fn result(&self, op: Op) -> Value {
        self.results(op).at(0)
    }

    pub fn result_types(&self, op: Op) -> impl ExactSizeIterator<Item = Type> + Clone + '_ {
        self.results(op).map(|result| self.type_of(result))
    }

    pub fn result_type(&self, op: Op) -> Type {
        self.type_of(self.result(op))
    }

    pub fn properties(&self, op: Op) -> Attribute {
        self.ops[op].properties
    }

    pub fn attributes(&self, op: Op) -> Attribute {
        self.ops[op].attributes
    }

    pub fn property(&self, op: Op, name: &str) -> Option<Attribute> {
        self.entry(self.properties(op), name)
    }

    pub fn text_property(&self, op: Op, name: &str) -> Option<&str> {
        self.as_text(self.property(op, name)?)
    }

    pub fn integer_property(&self, op: Op, name: &str) -> Option<i64> {
        self.as_integer(self.property(op, name)?)
    }

    pub fn type_property(&self, op: Op, name: &str) -> Option<Type> {
        self.as_type(self.property(op, name)?)
    }

    /// Adds a property or an attribute, as the op's definition has it.
    pub fn annotate(&mut self, op: Op, name: &'static str, value: Attribute) {
        let with_entry = |ir: &mut Ir, dictionary| {
            let others = ir.entries(dictionary).iter().filter(|(key, _)| key != name).cloned();
            ir.dictionary(others.chain([(name.into(), value)]).collect())
        };
        match self.def(op).property(name) {
            Some(_) => self.ops[op].properties = with_entry(self, self.properties(op)),
            None => self.ops[op].attributes = with_entry(self, self.attributes(op)),
        }
    }

    /// A property or else an attribute.
    pub fn annotation(&self, op: Op, name: &str) -> Option<Attribute> {
        self.property(op, name).or_else(|| self.entry(self.attributes(op), name))
    }

    pub(crate) fn set_dictionaries(
        &mut self,
        op: Op,
        properties: Attribute,
        attributes: Attribute,
    ) {
        self.ops[op].properties = properties;
        self.ops[op].attributes = attributes;
    }

    pub fn regions(&self, op: Op) -> &[Region] {
        self.ops[op].regions.as_slice(&self.region_lists)
    }

    pub fn successors(&self, op: Op) -> &[Block] {
        self.ops[op].successors.as_slice(&self.block_lists)
    }

    /// What a branch passes to one successor. These follow the operands that it uses itself.
    pub fn successor_operands(&self, op: Op, index: usize) -> impl Iterator<Item = Value> + Clone {
        let arity = |block: &Block| self.arguments(*block).len();
        let successors = self.successors(op);
        let earlier = successors[..index].iter().map(arity).sum::<usize>();
        self.operands(op)
            .skip(self.def(op).operands.len() + earlier)
            .take(arity(&successors[index]))
    }

    pub fn location(&self, op: Op) -> Location {
        self.ops[op].location
    }

    pub fn set_location(&mut self, op: Op, location: Location) {
        self.ops[op].location = location;
    }

    pub fn span(&self, op: Op) -> Span {
        self.location_span(self.location(op))
    }

    pub fn error(&self, op: Op, message: impl Into<String>) -> Diagnostic {
        Diagnostic { op: Some(op.as_u32()), ..Diagnostic::error(self.span(op), message) }
    }

    /// For verifiers: an error at `op`, unless `holds`.
    pub fn require(&self, op: Op, holds: bool, message: &str) -> Verdict {
        if holds { Ok(()) } else { Err(self.error(op, message)) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn erasing_an_op_drops_the_uses_inside_it() {
        let mut ir = Ir::default();
        let block = ir.test_block();
        let first = ir.test_op(block, &[]);
        let (outer, body) = ir.test_op_with_body(block);
        let inner = ir.test_op(body, &[ir.result(first)]);
        ir.erase(outer);
        assert!(!ir.is_used(ir.result(first)));
        assert_eq!([outer, inner].map(|op| ir.parent_block(op)), [None, None]);
    }

    #[test]
    fn a_copy_uses_its_own_values_even_ahead_of_their_definition() {
        let mut ir = Ir::default();
        let block = ir.test_block();
        let outside = ir.test_op(block, &[]);
        let (original, body) = ir.test_op_with_body(block);
        let late = ir.test_op(body, &[]);
        let early =
            ir.test_op(body, &[ir.result(outside), ir.arguments(body).at(0), ir.result(late)]);
        ir.move_op(early, Place::Start(body));

        let copy =
            ir.copy_op(original, Place::End(block), Location::UNKNOWN, &mut ValueMap::default());
        let body = ir.body(copy).unwrap();
        let (early, late) = (ir.first_op(body).unwrap(), ir.last_op(body).unwrap());
        let wanted = [ir.result(outside), ir.arguments(body).at(0), ir.result(late)];
        assert_eq!(Vec::from_iter(ir.operands(early)), wanted);
    }

    #[test]
    fn the_survivor_of_a_merge_gets_the_users_and_the_location() {
        let mut ir = Ir::default();
        let block = ir.test_block();
        let [survivor, repeat] = [(); 2].map(|()| ir.test_op(block, &[]));
        let user = ir.test_op(block, &[ir.result(repeat)]);
        let locations = [0..1, 2..3].map(|range| ir.location_at(range.into()));
        ir.set_location(survivor, locations[0]);
        ir.set_location(repeat, locations[1]);
        ir.merge_into(repeat, survivor);
        assert_eq!(Vec::from_iter(ir.ops(block)), [survivor, user]);
        assert_eq!(ir.operand(user, 0), ir.result(survivor));
        assert_eq!(ir.location_parts(&ir.location(survivor)), locations);
    }
}
