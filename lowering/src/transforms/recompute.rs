//! Computes the elements of a large buffer where they are read, so that it need not exist.
//!
//! Unlike fusion, this works whatever the reader's subscripts are: it undoes a transpose, and feeds
//! one to a matrix product. It may repeat arithmetic, up to what the trip through memory would cost.
//! The sweep goes backwards, so a whole chain ends up in its last nest, each link copied once for
//! each way in which it is read.

use indexmap::IndexMap;
use ir_core::passes::Pass;
use ir_core::{Block, Builder, Ir, Op, Place, Subscript, Value, ValueMap};
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::buffers::{Buffer, Buffers, Effect};
use super::{MOST_COST_OF_A_NEST, for_functions_with_large_nests};
use crate::dialects::affine::{self, Element};
use crate::dialects::memref;
use crate::elementwise;
use crate::nest::{Access, Nest};
use crate::schedule::Product;

pub static RECOMPUTE: Pass = Pass::new(
    "affine-recompute",
    "AffineRecompute",
    "computes the elements of a large buffer where they are read, if that is cheaper",
    |module| for_functions_with_large_nests(module, sweep),
);

/// In additions for each element: writing a buffer and reading it again, and reading one more.
const COST_OF_A_BUFFER: u64 = 20;
const COST_OF_AN_INPUT: u64 = 12;

/// Each copy makes a body longer.
const MOST_COPIES: usize = 4;

/// All the inputs of a nest are in memory at once.
const MOST_LARGE_INPUTS: usize = 4;

fn sweep(ir: &mut Ir, buffers: &Buffers, body: Block, nests: Vec<(usize, Nest)>) {
    let writes = positions_of_writes(ir, buffers, body);
    let mut sweep =
        Sweep { buffers, writes, readers: FxHashMap::default(), values: ValueMap::default() };
    for (position, nest) in nests.into_iter().rev() {
        for store in nest.accesses.iter().rev().filter(|access| access.is_store) {
            sweep.visit(ir, position, &nest, store);
        }
        sweep.readers.insert(nest.body, Reader::of(ir, position, &nest));
    }
}

fn positions_of_writes(ir: &Ir, buffers: &Buffers, body: Block) -> FxHashMap<Buffer, Vec<usize>> {
    let mut writes = FxHashMap::<Buffer, Vec<usize>>::default();
    for (position, op) in ir.ops(body).enumerate() {
        buffers.effects(ir, op, |buffer, effect| {
            if effect == Effect::Write {
                writes.entry(buffer).or_default().push(position);
            }
        });
    }
    writes
}

struct Sweep<'a> {
    buffers: &'a Buffers,
    /// The positions in the function at which each buffer is written, in order.
    writes: FxHashMap<Buffer, Vec<usize>>,
    /// The nests that have been passed, by their bodies.
    readers: FxHashMap<Block, Reader>,
    /// The latest copy of each value of a slice.
    values: ValueMap,
}

/// A nest into which slices may be copied.
struct Reader {
    position: usize,
    trips: u64,
    cost: u64,
    is_product: bool,
    /// A load of each element that it reads.
    loads: FxHashMap<Element, Op>,
}

/// The ops of a body that lead to the number that one store writes, in order.
struct Slice {
    ops: Vec<Op>,
    cost: u64,
    /// Those that nothing else needs.
    private: FxHashSet<Op>,
    inputs: Vec<Value>,
}

/// The loads of a buffer, by the body that they are in and the element that they read.
type Reads = IndexMap<(Block, Element), Vec<Op>, FxBuildHasher>;

impl Sweep<'_> {
    fn visit(&mut self, ir: &mut Ir, position: usize, nest: &Nest, store: &Access) {
        let Some(reads) = self.reads(ir, nest, store) else { return };
        let slice = Slice::of(ir, nest.body, store.op);
        let readers = reads.keys().map(|(body, _)| &self.readers[body]);
        let last_read = readers.map(|reader| reader.position).max().unwrap_or(position);
        let is_unchanged =
            |&input: &Value| self.next_write(input, position).is_none_or(|write| write > last_read);
        if !slice.inputs.iter().all(is_unchanged) || !self.is_worthwhile(ir, nest, &slice, &reads) {
            return;
        }
        for ((body, element), loads) in reads {
            self.copy(ir, nest, &slice, body, &element);
            let number = self.values.get(ir.operand(store.op, 0));
            loads.into_iter().for_each(|load| ir.replace(load, number));
        }
        memref::erase_with_users(ir, store.element.memref);
        slice.ops.into_iter().filter(|op| slice.private.contains(op)).for_each(|op| ir.erase(op));
        let is_now_empty = ir.ops(nest.body).all(|op| ir.is(op, &affine::YIELD));
        if is_now_empty {
            ir.erase(nest.outermost());
        }
    }

    /// At `position` or after it.
    fn next_write(&self, memref: Value, position: usize) -> Option<usize> {
        let writes = self.writes.get(&self.buffers.buffer(memref))?;
        writes.get(writes.partition_point(|&write| write < position)).copied()
    }

    /// `None` unless `store` fills an allocation that is otherwise only read, by later large nests.
    fn reads(&self, ir: &Ir, nest: &Nest, store: &Access) -> Option<Reads> {
        let buffer = store.element.memref;
        if !memref::is_allocation(ir, buffer) || !nest.covers(ir, &store.element) {
            return None;
        }
        let mut reads = Reads::default();
        for user in ir.users(buffer) {
            if user == store.op || ir.is(user, &memref::DEALLOC) {
                continue;
            }
            let body = ir.parent_block(user).filter(|body| self.readers.contains_key(body))?;
            let element = ir.view(user).filter(|_| ir.is(user, &affine::LOAD))?;
            reads.entry((body, element)).or_default().push(user);
        }
        Some(reads)
    }

    fn is_worthwhile(&self, ir: &Ir, nest: &Nest, slice: &Slice, reads: &Reads) -> bool {
        let readers = reads.keys().map(|(body, _)| &self.readers[body]);
        // A matrix product reads a transpose as fast as anything else.
        let copies = readers.clone().filter(|reader| !reader.is_product || slice.ops.len() > 1);
        if copies.count() > MOST_COPIES {
            return false;
        }
        let repeats: u64 = readers.clone().map(|reader| reader.trips.div_ceil(nest.trips())).sum();
        // A bare number in place of a load would hide a matrix product.
        let cost = if slice.inputs.is_empty() { slice.cost.max(1) } else { slice.cost };
        let growth = slice.cost * reads.len() as u64;
        let is_large = |&input: &Value| memref::element_count(ir, input) >= Some(nest.trips());
        let mut spent = repeats.saturating_mul(cost);
        for reader in readers.unique_by(|reader| reader.position) {
            let loaded = reader.loads.keys().map(|element| element.memref);
            let mut inputs: FxHashSet<Value> = loaded.filter(is_large).collect();
            let before = inputs.len();
            inputs.extend(slice.inputs.iter().copied().filter(is_large));
            // The buffer that goes is still among them.
            let after = inputs.len().saturating_sub(1);
            if after > before.max(MOST_LARGE_INPUTS) || reader.cost + growth > MOST_COST_OF_A_NEST {
                return false;
            }
            spent = spent.saturating_add(after.saturating_sub(before) as u64 * COST_OF_AN_INPUT);
        }
        let saved = COST_OF_A_BUFFER + cost_of(ir, slice.private.iter().copied());
        spent <= saved
    }

    /// Puts the slice, for `element`, at the start of `body`. `values` then has the copies.
    fn copy(&mut self, ir: &mut Ir, nest: &Nest, slice: &Slice, body: Block, element: &Element) {
        let reader = self.readers.get_mut(&body).expect("it has been passed");
        reader.cost += slice.cost;
        reader.loads.remove(element);
        let substitute = |&subscript: &Subscript<Value>| {
            nest.level_of(subscript).map_or(subscript, |level| element.subscripts[level])
        };
        let mut place = Place::Start(body);
        let mut placed = FxHashSet::default();
        for &op in &slice.ops {
            let location = ir.location(op);
            let copy = match ir.view(op) {
                Some(Element { memref, subscripts }) => {
                    let element =
                        Element { memref, subscripts: subscripts.iter().map(substitute).collect() };
                    *reader.loads.entry(element).or_insert_with_key(|element| {
                        let number = element.load(&mut Builder::new(ir, place, location));
                        ir.defining_op(number).expect("it is a result")
                    })
                }
                None => ir.copy_op(op, place, location, &mut self.values),
            };
            self.values.insert(ir.result(op), ir.result(copy));
            // A load that the reader already had moves up, to come before its new user.
            if placed.insert(copy) {
                ir.move_op(copy, place);
                place = Place::After(copy);
            }
        }
    }
}

impl Reader {
    fn of(ir: &Ir, position: usize, nest: &Nest) -> Reader {
        // Since `nest` was made, some of its ops may have been erased, or even all of it.
        let remaining = nest.loads().filter(|load| ir.parent_block(load.op).is_some());
        let current: Option<Nest> = ir.view(nest.outermost());
        Reader {
            position,
            trips: nest.trips(),
            cost: cost_of(ir, ir.ops(nest.body)),
            is_product: current.is_some_and(|nest| Product::of(ir, &nest).is_some()),
            loads: remaining.map(|load| (load.element.clone(), load.op)).collect(),
        }
    }
}

impl Slice {
    fn of(ir: &Ir, body: Block, store: Op) -> Slice {
        let mut needed = FxHashSet::from_iter([store]);
        let mut private = needed.clone();
        let mut ops = Vec::new();
        for op in ir.ops(body).collect_vec().into_iter().rev() {
            let users = || ir.results(op).flat_map(|result| ir.users(result));
            if users().any(|user| needed.contains(&user)) {
                needed.insert(op);
                ops.push(op);
                if users().all(|user| private.contains(&user)) {
                    private.insert(op);
                }
            }
        }
        ops.reverse();
        let loaded = ops.iter().filter_map(|&op| ir.view::<Element>(op));
        let inputs = loaded.map(|element| element.memref).unique().collect();
        Slice { cost: cost_of(ir, ops.iter().copied()), ops, private, inputs }
    }
}

fn cost_of(ir: &Ir, ops: impl Iterator<Item = Op>) -> u64 {
    ops.filter_map(|op| elementwise::for_numbers(ir.def(op))).map(|rule| rule.cost).sum()
}
