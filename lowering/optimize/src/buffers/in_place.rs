//! Bufferization gives each result a new buffer. This writes it straight to where it is copied
//! afterwards, or else over an input that is not needed again.

use ir_core::passes::Pass;
use ir_core::{Block, Builder, Ir, Op, Place, Traits, Value};
use itertools::Itertools;
use lowering::buffers::{is_allocation, root};
use lowering::dialects::layout::Layout;
use lowering::dialects::linalg::{self, Access, Generic};
use lowering::dialects::memref;
use lowering::dialects::views::{Offset, Range, Slice};
use rustc_hash::{FxHashMap, FxHashSet};

use super::accesses::{Accesses, allocate, deallocs, is_local, replace_allocation};
use crate::cost::is_large;
use crate::tuning::{MIN_LARGE, Tuning};
use crate::walk::{blocks_in, each_function, on_buffers};

pub static UPDATE_IN_PLACE: Pass = Pass::new(
    "update-in-place",
    "UpdateInPlace",
    "writes a large result to where it is copied, or over an input that is not needed afterwards",
    |module| {
        each_function(module, |ir, function, tuning| {
            for block in blocks_in(ir, function) {
                if ir.ops(block).any(|op| large(ir, op, tuning).is_some()) {
                    elide_copies(ir, block, tuning);
                    reuse_inputs(ir, block, tuning);
                }
            }
        })
    },
)
.with_options(&[MIN_LARGE]);

fn large(ir: &Ir, op: Op, tuning: &Tuning) -> Option<Generic> {
    on_buffers(ir, op).filter(|generic| is_large(ir, generic, tuning))
}

fn elide_copies(ir: &mut Ir, block: Block, tuning: &Tuning) {
    let mut accesses = Accesses::of(ir, block);
    let positions: FxHashMap<Op, usize> = accesses.ops.iter().copied().zip(0..).collect();
    let (mut last_output, mut moved_to) = (None, FxHashMap::default());
    for (position, copy) in accesses.ops.clone().into_iter().enumerate() {
        if ir.walk(copy).any(|op| ir.has(op, Traits::OUTPUTS)) {
            last_output = Some(position);
        }
        let Some((result, target)) =
            large(ir, copy, tuning).and_then(|generic| generic.as_copy(ir))
        else {
            continue;
        };
        let (&[first, .., last], home) = (accesses.to(result), root(ir, target)) else { continue };
        let takes_any_layout =
            |user| ir.is(user, &linalg::GENERIC) || ir.is(user, &memref::DEALLOC);
        let fits = ir.users(result).all(takes_any_layout) || is_allocation(ir, target);
        if !is_local(ir, result, block) || last != position || home == result || !fits {
            continue;
        }
        let writer = accesses.ops[first];
        let is_undisturbed = accesses.next(home, first + 1) == Some(position)
            && (accesses.next(home, first) != Some(first)
                || may_overwrite(ir, writer, result, target));
        // A check may move up with the target's slice, but not past a print.
        let defined_before = ir
            .users(result)
            .filter_map(|user| positions.get(&user).copied())
            .min()
            .unwrap_or(first)
            .min(first);
        let is_movable = last_output < Some(first) || is_allocation(ir, target);
        if is_undisturbed
            && is_movable
            && hoist(ir, target, accesses.ops[defined_before], &positions, &mut moved_to)
        {
            ir.erase(copy);
            replace_allocation(ir, result, target);
            accesses.merge(result, home);
        } else if is_allocation(ir, home) && !is_local(ir, home, block) {
            write_beside(&mut Builder::before(ir, copy), block, copy, result, target);
        }
    }
}

/// Whether `op` may write `output` where `buffer` is: each iteration reads of that memory only the
/// element that it is about to write.
fn may_overwrite(ir: &Ir, op: Op, output: Value, buffer: Value) -> bool {
    let Some(generic) = on_buffers(ir, op).filter(|generic| generic.is_parallel()) else {
        return false;
    };
    let Some(written) = generic.outputs.iter().find(|each| each.array == output) else {
        return false;
    };
    let is_elsewhere = |array| root(ir, array) != root(ir, buffer);
    let is_same = |array| {
        array == buffer
            || ir.producer::<Slice>(array).is_some_and(|slice| ir.producer(buffer) == Some(slice))
    };
    let is_own = |read: &Access| {
        is_same(read.array)
            && read.subscripts == written.subscripts
            && Layout::of(ir, read.array).shape == Layout::of(ir, buffer).shape
    };
    generic.inputs.iter().all(|read| is_elsewhere(read.array) || is_own(read))
        && generic
            .outputs
            .iter()
            .map(|each| each.array)
            .chain(generic.captures(ir))
            .all(is_elsewhere)
}

/// Makes `value` exist before `anchor`, if that only takes moving pure ops. `moved_to` has the position
/// before which each op stands that has been moved.
fn hoist(
    ir: &mut Ir,
    value: Value,
    anchor: Op,
    positions: &FxHashMap<Op, usize>,
    moved_to: &mut FxHashMap<Op, usize>,
) -> bool {
    let (limit, mut late, mut pending) = (positions[&anchor], FxHashSet::default(), vec![value]);
    while let Some(value) = pending.pop() {
        let is_late = |op: &Op| {
            moved_to
                .get(op)
                .map_or_else(|| positions.get(op) >= Some(&limit), |&before| before > limit)
        };
        if let Some(op) = ir.defining_op(value).filter(is_late).filter(|&op| late.insert(op)) {
            if !ir.has_any(op, Traits::PURE | Traits::ALLOCATES) {
                return false;
            }
            pending.extend(ir.operands(op));
        }
    }
    for op in late.into_iter().sorted_by_key(|op| positions[op]) {
        ir.move_op(op, Place::Before(anchor));
        moved_to.insert(op, limit);
    }
    true
}

/// For a stencil, whose result replaces most of what it reads. The result goes into a second whole
/// buffer, which gets the border too. `swap-buffers` then makes that the first.
fn write_beside(
    builder: &mut Builder,
    block: Block,
    copy: Op,
    result: Value,
    target: Value,
) -> Option<()> {
    let slice =
        builder.producer::<Slice>(target).filter(|slice| is_allocation(builder, slice.whole))?;
    let (whole, part) = (Layout::of(builder, slice.whole), Layout::of(builder, target));
    let start = |range: &Range| {
        if let (Offset::Static(start), 1) = (range.offset, range.stride) {
            Some(start as u64)
        } else {
            None
        }
    };
    let starts: Vec<u64> = slice
        .ranges
        .iter()
        .map(start)
        .collect::<Option<_>>()
        .filter(|_| 2 * part.count() > whole.count())?;

    let beside = allocate(builder, block, &whole.shape, whole.element);
    let after_allocation = Place::After(builder.defining_op(beside)?);
    let inside = Slice { whole: beside, ..slice.clone() }
        .take(&mut builder.at(after_allocation), &part.shape);
    let mut border = Slice::all(builder, slice.whole);
    for (axis, start) in starts.into_iter().enumerate() {
        for side in [0..start, start + slice.ranges[axis].size..whole.shape[axis]]
            .into_iter()
            .filter(|side| !side.is_empty())
        {
            border.ranges[axis] =
                Range::at(Offset::Static(side.start as i64), side.end - side.start);
            let [from, to] = [slice.whole, beside]
                .map(|whole| Slice { whole, ..border.clone() }.take(builder, &border.sizes()));
            linalg::copy(builder, from, to);
        }
        border.ranges[axis] = slice.ranges[axis];
    }
    linalg::copy(builder, beside, slice.whole);
    builder.erase(copy);
    replace_allocation(builder, result, inside);
    Some(())
}

fn reuse_inputs(ir: &mut Ir, block: Block, tuning: &Tuning) {
    let mut accesses = Accesses::of(ir, block);
    for (position, op) in accesses.ops.clone().into_iter().enumerate() {
        let Some(generic) = large(ir, op, tuning) else { continue };
        for output in generic.outputs.iter().map(|output| output.array) {
            let is_new =
                is_local(ir, output, block) && accesses.to(output).first() == Some(&position);
            let is_spent = |&input: &Value| {
                is_local(ir, input, block)
                    && ir.type_of(input) == ir.type_of(output)
                    && accesses.to(input).last() == Some(&position)
                    && may_overwrite(ir, op, output, input)
            };
            if let Some(input) =
                generic.inputs.iter().map(|input| input.array).filter(|_| is_new).find(is_spent)
            {
                // It now has to last as long as both did.
                let ends = ir.defining_op(input).map(|op| (op, Place::Start(block))).into_iter();
                let end = ir
                    .last_op(block)
                    .map(Place::Before)
                    .expect("a verified block has a terminator");
                ends.chain(deallocs(ir, input).into_iter().map(|op| (op, end)))
                    .for_each(|(op, place)| ir.move_op(op, place));
                replace_allocation(ir, output, input);
                accesses.merge(output, input);
            }
        }
    }
}
