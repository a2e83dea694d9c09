//! Runs a [`Group`] block by block, in an `scf.parallel`.
//!
//! A buffer that only the group uses shrinks to one block. An op that sums over the rows gets a partial
//! result for each block, and these are combined in order afterwards. The blocks depend on shapes
//! alone, so no result depends on the number of threads.

use ir_core::{Builder, Ir, Op, Value, ValueMap};
use itertools::Itertools;
use lowering::dialects::layout::Layout;
use lowering::dialects::linalg::{self, Access, Combiner, Generic, Linear, Loop, Nest};
use lowering::dialects::views::{Offset, Range, Slice};
use lowering::dialects::{arith, memref, scf};
use rustc_hash::FxHashMap;

use super::accesses::{allocate, erase_allocation};
use super::group::{Group, WORK_FOR_A_PARTIAL};
use crate::cost::{contracts, footprint, largest, output_size, work};
use crate::tiling::{Tile, cut, even_size, for_each_tile};
use crate::tuning::Tuning;
use crate::walk::generics_in;

/// The bytes that the busiest op touches for each row.
pub fn row_bytes(ir: &Ir, group: &Group) -> u64 {
    let bytes = |(generic, level): &(Generic, usize)| {
        let moving = generic
            .accesses()
            .filter(|access| access.follows(*level))
            .unique_by(|access| access.array);
        moving
            .map(|access| {
                footprint(generic, access) / group.rows
                    * Layout::of(ir, access.array).element_bytes(ir)
            })
            .sum()
    };
    group.members.values().map(bytes).max().unwrap_or(0).max(1)
}

fn block_size(ir: &Ir, group: &Group, tuning: &Tuning) -> u64 {
    // A loop comes back to its block again and again, so that should fit in the first cache.
    let has_loop = group.ops.iter().any(|&op| ir.is(op, &scf::FOR));
    let mut size = tuning.block_bytes / if has_loop { 16 } else { 1 } / row_bytes(ir, group);
    let heaviest = group.members.values().max_by_key(|(generic, _)| work(ir, generic));
    let stride =
        heaviest.map_or(0, |(generic, level)| largest(generic).stride(ir, *level).unsigned_abs());
    size = size.max(tuning.min_stretch.checked_div(stride).unwrap_or(0));
    let granule = if stride == 1 { tuning.panel_width() } else { 1 };
    for (generic, level) in group.members.values() {
        let main = largest(generic);
        let is_transposed = |access: &Access| {
            access.stride(ir, *level).abs() == 1 && footprint(generic, access) > group.rows
        };
        if generic.is_parallel() && generic.accesses().any(is_transposed) {
            size = size.max(tuning.tile_side);
        }
        let reused = generic
            .accesses()
            .filter(|access| !access.follows(*level))
            .map(|access| footprint(generic, access))
            .max();
        if contracts(ir, generic)
            && footprint(generic, main) < generic.iterations()
            && reused > Some(tuning.min_stretch)
        {
            size = size.max(tuning.product_rows);
        }
        if generic.loops[*level].is_reduction {
            let partials = output_size(generic);
            size =
                size.max(WORK_FOR_A_PARTIAL * partials / (work(ir, generic) / group.rows).max(1));
        }
    }
    let size = size.clamp(1, group.rows.div_ceil(2));
    even_size(group.rows, size, if size >= granule { granule } else { 1 })
}

pub fn run_in_blocks(ir: &mut Ir, group: &Group, tuning: &Tuning, copies: &mut ValueMap) {
    let size = block_size(ir, group, tuning);
    let last = *group.ops.last().expect("a group has an op");
    let block = ir.parent_block(last).expect("it is in a block");
    let is_private = |&(buffer, _): &(Value, usize)| {
        let is_inside = |user| group.members.contains_key(&user) || ir.is(user, &memref::DEALLOC);
        let is_fresh = |op| {
            ir.is(op, &memref::ALLOC)
                && (ir.parent_block(op) == Some(block)
                    || ir.parent_op(op).is_some_and(|it| group.ops.contains(&it)))
        };
        ir.defining_op(buffer).is_some_and(is_fresh) && ir.users(buffer).all(is_inside)
    };
    let private = group.written_by_rows().into_iter().filter(is_private).collect_vec();
    private.iter().for_each(|&(buffer, _)| erase_allocation(ir, buffer));

    let builder = &mut Builder::before(ir, last);
    let mut partials = Vec::new();
    for (generic, _) in
        group.members.values().filter(|(generic, level)| generic.loops[*level].is_reduction)
    {
        for (output, combiner) in
            generic.outputs.iter().zip(generic.combiners(builder).unwrap_or_default())
        {
            let Layout { shape, element, .. } = Layout::of(builder, output.array);
            let buffer = allocate(
                builder,
                block,
                &[&[group.rows.div_ceil(size)], &shape[..]].concat(),
                element,
            );
            let identity = arith::float(builder, combiner.identity);
            linalg::fill(builder, identity, buffer);
            partials.push(Partials { total: output.array, buffer, combiner });
        }
    }
    for_each_tile(builder, &scf::PARALLEL, group.rows, size, |inner, tile| {
        let mut own = FxHashMap::default();
        for &(buffer, dimension) in &private {
            let Layout { mut shape, element, .. } = Layout::of(inner, buffer);
            shape[dimension] = tile.size;
            own.insert(buffer, memref::alloc(inner, &shape, element));
        }
        own.extend(partials.iter().map(|each| (each.total, each.of_block(inner, tile))));
        group.ops.iter().for_each(|&op| run_on_block(inner, group, op, tile, &own, copies));
        private.iter().for_each(|(buffer, _)| _ = memref::dealloc(inner, own[buffer]));
    });
    partials.iter().for_each(|each| each.combine(builder));
    group.ops.iter().for_each(|&op| ir.erase(op));
}

fn run_on_block(
    builder: &mut Builder,
    group: &Group,
    op: Op,
    tile: Tile,
    own: &FxHashMap<Value, Value>,
    copies: &mut ValueMap,
) {
    let (place, location) = (builder.place, builder.location(op));
    let copy = builder.copy_op(op, place, location, copies);
    for (old, new) in generics_in(builder, op).into_iter().zip(generics_in(builder, copy)) {
        let generic = builder.view(new).expect("it is a copy of one");
        cut(
            &mut Builder::before(builder, new),
            &generic,
            group.members[&old].1,
            tile,
            |_, array| own.get(&array).copied(),
        );
        builder.erase(new);
    }
}

/// One output of a reduction over the rows, with a copy for each block.
struct Partials {
    total: Value,
    buffer: Value,
    combiner: Combiner,
}

impl Partials {
    fn of_block(&self, builder: &mut Builder, tile: Tile) -> Value {
        let mut slice = Slice::all(builder, self.buffer);
        slice.ranges[0] = Range::at(Offset::Dynamic(tile.number), 1);
        slice.take(builder, &slice.sizes()[1..])
    }

    fn combine(&self, builder: &mut Builder) {
        let shape = Layout::of(builder, self.buffer).shape;
        let mut loops = Loop::parallel(&shape);
        loops[0].is_reduction = true;
        let total = Access {
            array: self.total,
            subscripts: (1..shape.len()).map(Linear::counter).collect(),
        };
        let nest = Nest {
            loops,
            inputs: vec![Access::own(self.buffer, shape.len())],
            outputs: vec![total],
        };
        nest.build(builder, |inner, numbers| {
            vec![arith::apply(inner, self.combiner.def, &[numbers[1], numbers[0]])]
        });
    }
}
