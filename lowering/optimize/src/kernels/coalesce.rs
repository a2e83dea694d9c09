//! Drops the loops that run once, and makes one of two that together walk every buffer evenly. A long
//! innermost loop fills its vectors, whatever the shape was.

use ir_core::passes::Pass;
use ir_core::{Builder, Ir};
use itertools::Itertools;
use lowering::dialects::arith;
use lowering::dialects::layout::Layout;
use lowering::dialects::linalg::{self, Access, Generic, Linear, Nest};
use lowering::dialects::views::{self, Offset, Range, Slice};

use super::hot::each_hot_op;
use crate::tiling::rebuild;

pub static COALESCE_LOOPS: Pass = Pass::new(
    "coalesce-loops",
    "CoalesceLoops",
    "merges the loops of a hot op where they walk memory as one",
    |module| each_hot_op(module, |builder, generic, _| coalesce(builder, generic)),
);

fn coalesce(builder: &mut Builder, generic: &Generic) -> bool {
    let levels =
        (0..generic.loops.len()).filter(|&level| generic.loops[level].extent > 1).collect_vec();
    let new_level = |level| levels.iter().position(|&each| each == level);
    let counters = (0..generic.loops.len())
        .map(|level| new_level(level).map_or_default(Linear::counter))
        .collect_vec();
    let mut nest = generic.nest.clone();
    nest.loops.retain(|each| each.extent > 1);
    nest.accesses_mut()
        .for_each(|access| *access = without_constants(builder, access.substitute(&counters)));

    // A body that looks at its counters needs them apart.
    if !generic.ops(builder).any(|op| builder.is(op, &linalg::INDEX)) {
        for inner in (1..nest.loops.len()).rev() {
            if can_merge(builder, &nest, inner) {
                merge(builder, &mut nest, inner);
            }
        }
    }
    let changes = !nest.accesses().eq(generic.accesses()) || nest.loops != generic.loops;
    if changes {
        rebuild(builder, generic, &nest, |inner, level| match new_level(level) {
            Some(level) => linalg::index(inner, level),
            None => arith::index(inner, 0),
        });
    }
    changes
}

/// The same element, of a view that has only the dimensions along which it moves.
fn without_constants(builder: &mut Builder, mut access: Access) -> Access {
    let (mut slice, mut shape) = (Slice::all(builder, access.array), Vec::new());
    for (range, subscript) in slice.ranges.iter_mut().zip(&access.subscripts) {
        match subscript.as_constant() {
            Some(constant) => *range = Range::at(Offset::Static(constant), 1),
            None => shape.push(range.size),
        }
    }
    access.subscripts.retain(|subscript| subscript.as_constant().is_none());
    Access { array: slice.take(builder, &shape), ..access }
}

/// The dimension whose subscript is the counter of `inner`, if that of the loop around it comes just
/// before, and neither moves any other.
fn paired_axis(access: &Access, inner: usize) -> Option<usize> {
    let moving = access
        .subscripts
        .iter()
        .enumerate()
        .filter(|(_, each)| each.factor(inner - 1) != 0 || each.factor(inner) != 0);
    let ((outer_axis, outer), (axis, own)) = moving.collect_tuple()?;
    (outer_axis + 1 == axis
        && outer.as_counter() == Some(inner - 1)
        && own.as_counter() == Some(inner))
    .then_some(axis)
}

fn can_merge(ir: &Ir, nest: &Nest, inner: usize) -> bool {
    let is_even = |access: &Access| {
        let stands_still = !access.follows(inner - 1) && !access.follows(inner);
        let continues = access.stride(ir, inner - 1)
            == access.stride(ir, inner) * nest.loops[inner].extent as i64;
        stands_still || continues && paired_axis(access, inner).is_some()
    };
    nest.loops[inner - 1].is_reduction == nest.loops[inner].is_reduction
        && nest.accesses().all(is_even)
}

fn merge(builder: &mut Builder, nest: &mut Nest, inner: usize) {
    let counters = (0..nest.loops.len())
        .map(|level| Linear::counter(level - usize::from(level >= inner)))
        .collect_vec();
    let merged = nest.loops.remove(inner);
    nest.loops[inner - 1].extent *= merged.extent;
    for access in nest.accesses_mut() {
        if let Some(axis) = paired_axis(access, inner) {
            let mut shape = Layout::of(builder, access.array).shape;
            let extent = shape.remove(axis);
            shape[axis - 1] *= extent;
            let groups =
                (0..shape.len()).map(|each| 1 + usize::from(each == axis - 1)).collect_vec();
            access.array = views::regroup(builder, access.array, &groups, &shape);
            access.subscripts.remove(axis);
        }
        *access = access.substitute(&counters);
    }
}
