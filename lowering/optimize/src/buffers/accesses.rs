//! Which ops of a block touch which memory, and the making and dropping of allocations.

use ir_core::{Block, Builder, Ir, Op, Place, Type, Value};
use itertools::Itertools;
use lowering::buffers::{effects, root};
use lowering::dialects::memref;
use rustc_hash::FxHashMap;

pub struct Accesses {
    pub ops: Vec<Op>,
    /// For each root, the positions in `ops` of those that touch it, in ascending order.
    positions: FxHashMap<Value, Vec<usize>>,
}

impl Accesses {
    pub fn of(ir: &Ir, block: Block) -> Accesses {
        let mut accesses =
            Accesses { ops: ir.ops(block).collect(), positions: FxHashMap::default() };
        for (position, &op) in
            accesses.ops.iter().enumerate().filter(|&(_, &op)| !ir.is(op, &memref::DEALLOC))
        {
            for (buffer, _) in effects(ir, op) {
                let positions = accesses.positions.entry(root(ir, buffer)).or_default();
                positions.extend((positions.last() != Some(&position)).then_some(position));
            }
        }
        accesses
    }

    pub fn to(&self, root: Value) -> &[usize] {
        self.positions.get(&root).map_or(&[], Vec::as_slice)
    }

    /// The first position from `start` on that touches `root`.
    pub fn next(&self, root: Value, start: usize) -> Option<usize> {
        let positions = self.to(root);
        positions.get(positions.partition_point(|&each| each < start)).copied()
    }

    /// Notes that all that touched `old` now touches `new`.
    pub fn merge(&mut self, old: Value, new: Value) {
        let moved = self.positions.remove(&old).unwrap_or_default();
        let positions = self.positions.entry(new).or_default();
        for position in moved {
            if let Err(at) = positions.binary_search(&position) {
                positions.insert(at, position);
            }
        }
    }
}

/// Whether `buffer` is allocated in `block`, and so holds nothing when that starts.
pub fn is_local(ir: &Ir, buffer: Value, block: Block) -> bool {
    ir.defining_op(buffer)
        .is_some_and(|op| ir.is(op, &memref::ALLOC) && ir.parent_block(op) == Some(block))
}

/// A buffer that lasts for all of `block`.
pub fn allocate(builder: &mut Builder, block: Block, shape: &[u64], element: Type) -> Value {
    let buffer = memref::alloc(&mut builder.at(Place::Start(block)), shape, element);
    let end = builder.last_op(block).expect("a verified block has a terminator");
    memref::dealloc(&mut builder.at(Place::Before(end)), buffer);
    buffer
}

pub fn deallocs(ir: &Ir, buffer: Value) -> Vec<Op> {
    ir.users(buffer).filter(|&user| ir.is(user, &memref::DEALLOC)).collect()
}

/// Erases an allocation, whose other uses are gone or about to be.
pub fn erase_allocation(ir: &mut Ir, buffer: Value) {
    deallocs(ir, buffer)
        .into_iter()
        .chain(ir.defining_op(buffer))
        .collect_vec()
        .into_iter()
        .for_each(|op| ir.erase(op));
}

/// Puts `new` in the place of an allocation.
pub fn replace_allocation(ir: &mut Ir, old: Value, new: Value) {
    erase_allocation(ir, old);
    ir.replace_uses(old, new);
}
