//! Blocks, which are doubly linked lists of ops, and regions, which are lists of blocks.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityList, entity_impl};

use super::value::{Origin, ValueData};
use crate::builtin::{MODULE, UNREGISTERED};
use crate::{IdRange, Ir, Location, Op, Place, Type, Value};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Block(u32);
entity_impl!(Block, "block");

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Region(u32);
entity_impl!(Region, "region");

pub(super) struct BlockData {
    arguments: IdRange<Value>,
    region: PackedOption<Region>,
    first: PackedOption<Op>,
    last: PackedOption<Op>,
}

#[derive(Default)]
pub(super) struct RegionData {
    blocks: EntityList<Block>,
    pub owner: PackedOption<Op>,
}

/// An op's place in its block.
#[derive(Clone, Copy, Default)]
pub(super) struct Links {
    block: PackedOption<Block>,
    previous: PackedOption<Op>,
    next: PackedOption<Op>,
}

impl Ir {
    pub fn new_region(&mut self) -> Region {
        self.regions.push(RegionData::default())
    }

    /// A block that is in no region yet.
    pub fn new_block(&mut self, arguments: impl IntoIterator<Item = (Type, Location)>) -> Block {
        let arguments = self.new_arguments(self.blocks.next_key(), arguments);
        self.blocks.push(BlockData {
            arguments,
            region: None.into(),
            first: None.into(),
            last: None.into(),
        })
    }

    /// A region with one block.
    pub fn new_body(&mut self, arguments: &[Type], location: Location) -> (Region, Block) {
        let region = self.new_region();
        let block = self.new_block(arguments.iter().map(|&ty| (ty, location)));
        self.append_block(region, block);
        (region, block)
    }

    /// For a block that was named in a branch before its header was read.
    pub(crate) fn set_arguments(&mut self, block: Block, arguments: Vec<(Type, Location)>) {
        self.blocks[block].arguments = self.new_arguments(block, arguments);
    }

    pub fn append_block(&mut self, region: Region, block: Block) {
        self.blocks[block].region = region.into();
        self.regions[region].blocks.push(block, &mut self.block_lists);
    }

    pub fn blocks(&self, region: Region) -> &[Block] {
        self.regions[region].blocks.as_slice(&self.block_lists)
    }

    /// The first block of the first region.
    pub fn body(&self, op: Op) -> Option<Block> {
        self.blocks(*self.regions(op).first()?).first().copied()
    }

    pub fn arguments(&self, block: Block) -> IdRange<Value> {
        self.blocks[block].arguments
    }

    pub fn argument_types(&self, block: Block) -> impl ExactSizeIterator<Item = Type> + '_ {
        self.arguments(block).map(|argument| self.type_of(argument))
    }

    pub fn parent_region(&self, block: Block) -> Option<Region> {
        self.blocks[block].region.expand()
    }

    pub fn block_owner(&self, block: Block) -> Option<Op> {
        self.regions[self.parent_region(block)?].owner.expand()
    }

    /// Whether the order of the ops in `block` may mean nothing, as in a circuit. That is so in a
    /// module, and may be so in the only block of an unknown op's region.
    pub fn may_be_graph(&self, block: Block) -> bool {
        let is_alone =
            self.parent_region(block).is_some_and(|region| self.blocks(region).len() == 1);
        let allows_graphs = |owner| self.is(owner, &UNREGISTERED) || self.is(owner, &MODULE);
        is_alone && self.block_owner(block).is_some_and(allows_graphs)
    }

    /// `None` once the op is erased.
    pub fn parent_block(&self, op: Op) -> Option<Block> {
        self.ops[op].links.block.expand()
    }

    pub fn parent_op(&self, op: Op) -> Option<Op> {
        self.block_owner(self.parent_block(op)?)
    }

    pub fn first_op(&self, block: Block) -> Option<Op> {
        self.blocks[block].first.expand()
    }

    pub fn last_op(&self, block: Block) -> Option<Op> {
        self.blocks[block].last.expand()
    }

    pub fn next_op(&self, op: Op) -> Option<Op> {
        self.ops[op].links.next.expand()
    }

    pub fn previous_op(&self, op: Op) -> Option<Op> {
        self.ops[op].links.previous.expand()
    }

    pub fn ops(&self, block: Block) -> impl Iterator<Item = Op> + '_ {
        std::iter::successors(self.first_op(block), |&op| self.next_op(op))
    }

    /// The ops of the [`body`](Self::body), if there is one.
    pub fn body_ops(&self, op: Op) -> impl Iterator<Item = Op> + '_ {
        self.body(op).into_iter().flat_map(|body| self.ops(body))
    }

    /// The blocks of all the regions of `op`.
    pub fn nested_blocks(&self, op: Op) -> impl DoubleEndedIterator<Item = Block> + '_ {
        self.regions(op).iter().flat_map(|&region| self.blocks(region)).copied()
    }

    /// `root` and all ops inside it, in the order of the text.
    pub fn walk(&self, root: Op) -> impl Iterator<Item = Op> + '_ {
        let mut pending: smallvec::SmallVec<Op, 8> = [root].into();
        std::iter::from_fn(move || {
            let op = pending.pop()?;
            pending.extend(self.next_op(op).filter(|_| op != root));
            if !self.regions(op).is_empty() {
                pending.extend(self.nested_blocks(op).rev().filter_map(|b| self.first_op(b)));
            }
            Some(op)
        })
    }

    /// Puts `op` at `place`, taking it from where it was.
    pub fn move_op(&mut self, op: Op, place: Place) {
        if place == Place::Before(op) || place == Place::After(op) {
            return;
        }
        self.detach(op);
        let (block, previous, next) = match place {
            Place::Start(block) => (block, None, self.first_op(block)),
            Place::End(block) => (block, self.last_op(block), None),
            Place::Before(next) => (self.block_of(next), self.previous_op(next), Some(next)),
            Place::After(before) => (self.block_of(before), Some(before), self.next_op(before)),
        };
        self.ops[op].links.block = block.into();
        self.join(block, previous, Some(op));
        self.join(block, Some(op), next);
    }

    /// Moves all the ops of `block` to `place`, in their order.
    pub fn move_ops(&mut self, block: Block, mut place: Place) {
        while let Some(op) = self.first_op(block) {
            self.move_op(op, place);
            place = Place::After(op);
        }
    }

    pub(super) fn detach(&mut self, op: Op) {
        let Links { block, previous, next } = std::mem::take(&mut self.ops[op].links);
        if let Some(block) = block.expand() {
            self.join(block, previous.expand(), next.expand());
        }
    }

    /// Makes `right` follow `left`, where `None` is an end of the block.
    fn join(&mut self, block: Block, left: Option<Op>, right: Option<Op>) {
        match left {
            Some(left) => self.ops[left].links.next = right.into(),
            None => self.blocks[block].first = right.into(),
        }
        match right {
            Some(right) => self.ops[right].links.previous = left.into(),
            None => self.blocks[block].last = left.into(),
        }
    }

    fn block_of(&self, neighbour: Op) -> Block {
        self.parent_block(neighbour).expect("an op is placed beside one that is in a block")
    }

    fn new_arguments(
        &mut self,
        block: Block,
        arguments: impl IntoIterator<Item = (Type, Location)>,
    ) -> IdRange<Value> {
        let data = |(ty, location)| ValueData::new(ty, Origin::Argument(block, location));
        IdRange::push_all(&mut self.values, arguments.into_iter().map(data))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn random_moves_agree_with_a_vector() {
        let (mut ir, mut random) = (Ir::default(), fastrand::Rng::with_seed(1));
        let block = ir.test_block();
        let mut model = Vec::from_fn(6, |_| ir.test_op(block, &[]));
        for _ in 0..500 {
            let op = model.remove(random.usize(..model.len()));
            let index = random.usize(..model.len());
            let (place, index) = match random.u8(..4) {
                0 => (Place::Start(block), 0),
                1 => (Place::End(block), model.len()),
                2 => (Place::Before(model[index]), index),
                _ => (Place::After(model[index]), index + 1),
            };
            model.insert(index, op);
            ir.move_op(op, place);
            assert_eq!(Vec::from_iter(ir.ops(block)), model);
            let backwards = std::iter::successors(ir.last_op(block), |&op| ir.previous_op(op));
            assert!(backwards.eq(model.iter().rev().copied()));
        }
    }

    #[test]
    fn an_op_that_is_put_beside_itself_stays() {
        let mut ir = Ir::default();
        let block = ir.test_block();
        let ops = Vec::from_fn(3, |_| ir.test_op(block, &[]));
        for place in [Place::Before(ops[1]), Place::After(ops[1])] {
            ir.move_op(ops[1], place);
            assert_eq!(Vec::from_iter(ir.ops(block)), ops);
        }
    }

    #[test]
    fn a_walk_follows_the_text_and_stays_inside_its_root() {
        let mut ir = Ir::default();
        let block = ir.test_block();
        let (root, body) = ir.test_op_with_body(block);
        let (outer, inner_body) = ir.test_op_with_body(body);
        let (inner, last) = (ir.test_op(inner_body, &[]), ir.test_op(body, &[]));
        ir.test_op(block, &[]);
        assert_eq!(Vec::from_iter(ir.walk(root)), [root, outer, inner, last]);
        assert_eq!(ir.parent_op(inner), Some(outer));
    }
}
