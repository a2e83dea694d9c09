//! At the end of a round, a loop copies each new value over the old. Where the source is not needed
//! again, the two buffers can change places instead.
//!
//! Buffers that ever do so become the slots of one allocation. A small table says which is where, each
//! use looks there, and the copy becomes an exchange of two entries.

use indexmap::IndexMap;
use ir_core::passes::Pass;
use ir_core::{Block, Builder, Ir, NewOp, Op, Place, Type, Value};
use itertools::Itertools;
use lowering::buffers::is_view;
use lowering::dialects::layout::Layout;
use lowering::dialects::{arith, memref};
use petgraph::unionfind::UnionFind;

use super::accesses::{Accesses, allocate, erase_allocation, is_local};
use crate::cost::runs;
use crate::tuning::{MIN_SWAPPED, Tuning};
use crate::walk::{blocks_in, each_function, is_shared, on_buffers};

pub static SWAP_BUFFERS: Pass = Pass::new(
    "swap-buffers",
    "SwapBuffers",
    "lets the old and the new buffer of a loop change places, not be copied",
    |module| each_function(module, swap_buffers),
)
.with_options(&[MIN_SWAPPED]);

pub const CACHE_LINE: u64 = 64;

/// A buffer's entry in a table of offsets into `slots`.
#[derive(Clone, Copy)]
struct Entry {
    slots: Value,
    table: Value,
    position: Value,
}

fn swap_buffers(ir: &mut Ir, function: Op, tuning: &Tuning) {
    let moves = blocks_in(ir, function)
        .into_iter()
        .flat_map(|block| moves_in(ir, block, tuning))
        .collect_vec();
    let (Some(body), false) = (ir.body(function), moves.is_empty()) else { return };
    let buffers: indexmap::IndexSet<Value> = moves.iter().flat_map(|&(_, pair)| pair).collect();
    let mut sets = UnionFind::new(buffers.len());
    for (_, pair) in &moves {
        let [source, target] =
            pair.map(|buffer| buffers.get_index_of(&buffer).expect("all are there"));
        sets.union(source, target);
    }
    let mut families = IndexMap::<usize, Vec<Value>>::new();
    buffers.iter().enumerate().for_each(|(index, &buffer)| {
        families.entry(sets.find_mut(index)).or_default().push(buffer)
    });

    let mut entries = IndexMap::new();
    for family in families.into_values() {
        let (location, size) = (
            ir.value_location(family[0]),
            Layout::of(ir, family[0]).bytes(ir).next_multiple_of(CACHE_LINE),
        );
        let builder = &mut Builder::new(ir, Place::Start(body), location);
        let slots = allocate(builder, body, &[size * family.len() as u64], Type::I8);
        let table = allocate(builder, body, &[family.len() as u64], Type::INDEX);
        builder.place = Place::After(builder.defining_op(table).expect("it is a result"));
        for (slot, buffer) in (0..).zip(family) {
            let [position, offset] =
                [slot, slot * size as i64].map(|number| arith::index(builder, number));
            memref::store(builder, offset, table, [position]);
            entries.insert(buffer, Entry { slots, table, position });
        }
    }
    for (copy, pair) in moves {
        let builder = &mut Builder::before(ir, copy);
        let [source, target] = pair.map(|buffer| entries[&buffer]);
        let offsets =
            [target, source].map(|entry| memref::load(builder, entry.table, [entry.position]));
        [source, target].into_iter().zip(offsets).for_each(|(entry, offset)| {
            memref::store(builder, offset, entry.table, [entry.position])
        });
        ir.erase(copy);
    }
    for (buffer, entry) in entries {
        erase_allocation(ir, buffer);
        look_up_at_each_use(ir, buffer, entry, &mut Vec::new());
    }
}

/// The copies of a whole buffer that is not read again, each with its source and its target.
fn moves_in(ir: &Ir, block: Block, tuning: &Tuning) -> Vec<(Op, [Value; 2])> {
    if !ir.last_op(block).is_some_and(|end| runs(ir, end, tuning) > 1 && !is_shared(ir, end)) {
        return Vec::new();
    }
    let accesses = Accesses::of(ir, block);
    let copy_at = |position: usize| on_buffers(ir, accesses.ops[position])?.as_copy(ir);
    let is_allocation = |buffer| ir.defining_op(buffer).is_some_and(|op| ir.is(op, &memref::ALLOC));
    let as_move = |position| {
        let (source, target) = copy_at(position).filter(|&(source, target)| {
            source != target && is_allocation(source) && is_allocation(target)
        })?;
        let is_spent = match accesses.next(source, position + 1) {
            Some(next) => copy_at(next).is_some_and(|(from, to)| {
                to == source && lowering::buffers::root(ir, from) != source
            }),
            None => is_local(ir, source, block),
        };
        (is_spent && Layout::of(ir, source).count() >= tuning.min_swapped)
            .then_some((accesses.ops[position], [source, target]))
    };
    (0..accesses.ops.len()).filter_map(as_move).collect()
}

/// `views` lead from the buffer to `array`. They are made anew for each use, since a swap may have come
/// in between.
fn look_up_at_each_use(ir: &mut Ir, array: Value, entry: Entry, views: &mut Vec<Op>) {
    for user in ir.users(array).unique().collect_vec() {
        if is_view(ir, user) {
            views.push(user);
            look_up_at_each_use(ir, ir.result(user), entry, views);
            views.pop();
            ir.erase(user);
            continue;
        }
        let is_in_body = ir.parent_op(user).filter(|&parent| on_buffers(ir, parent).is_some());
        let builder = &mut Builder::before(ir, is_in_body.unwrap_or(user));
        let offset = memref::load(builder, entry.table, [entry.position]);
        let ty =
            views.first().map_or(builder.type_of(array), |&view| builder.operand_type(view, 0));
        let whole =
            builder.value(NewOp::new(&memref::VIEW).operands([entry.slots, offset]).result(ty));
        let current = views.iter().fold(whole, |source, &view| {
            let op = NewOp::like(builder, view)
                .operands([source])
                .operands(builder.operands(view).skip(1));
            builder.value(op.result(builder.result_type(view)))
        });
        ir.map_operands(user, |_, operand| if operand == array { current } else { operand });
    }
}
