//! Makes one loop of two that together walk every buffer evenly, and drops loops that run once. A
//! long innermost loop fills its vectors, whatever the shape was.

use std::cmp::Reverse;

use ir_core::passes::Pass;
use ir_core::{Builder, Ir, Shape};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{for_each_hot_nest, replace_loops};
use crate::dialects::affine::Element;
use crate::dialects::memref;
use crate::nest::{Access, Nest};

pub static COALESCE_LOOPS: Pass = Pass::new(
    "coalesce-loops",
    "CoalesceLoops",
    "merges the loops of a hot nest where they walk memory as one",
    |module| for_each_hot_nest(module, coalesce),
);

/// A new loop, which steps as the innermost of those that it stands for.
#[derive(Clone, Copy)]
struct Merged {
    level: usize,
    trips: u64,
}

fn coalesce(ir: &mut Ir, nest: Nest) {
    let loops =
        nest.loops.iter().enumerate().map(|(level, each)| Merged { level, trips: each.trips });
    let merge = |outer: Merged, inner: Merged| {
        let is_even =
            |each: &Access| each.strides[outer.level] == each.strides[inner.level] * inner.trips;
        match nest.accesses.iter().all(is_even) {
            true => Ok(Merged { trips: outer.trips.saturating_mul(inner.trips), ..inner }),
            false => Err((outer, inner)),
        }
    };
    let merged = loops.filter(|each| each.trips > 1).coalesce(merge).collect_vec();
    if merged.is_empty() || merged.len() == nest.loops.len() {
        return;
    }
    let dimensions = nest.accesses.iter().map(|access| dimensions(ir, access, &merged));
    let Some(dimensions) = dimensions.collect::<Option<Vec<_>>>() else { return };

    let (mut builder, mut views) = (Builder::before(ir, nest.outermost()), FxHashMap::default());
    let mut view = |(access, dimensions): (&Access, &Vec<usize>)| {
        let shape: Shape = dimensions.iter().map(|&index| merged[index].trips).collect();
        let entry = views.entry((access.element.memref, shape));
        *entry.or_insert_with_key(|(buffer, shape)| memref::reshaped(&mut builder, *buffer, shape))
    };
    let buffers = nest.accesses.iter().zip(&dimensions).map(&mut view).collect_vec();
    replace_loops(
        ir,
        &nest,
        &merged.iter().map(|each| each.trips).collect_vec(),
        |ir, counters| {
            for (access, buffer, dimensions) in
                itertools::izip!(&nest.accesses, buffers, dimensions)
            {
                Element::at(buffer, dimensions.iter().map(|&index| counters[index]))
                    .redirect(ir, access.op);
            }
        },
    );
}

/// Which of the new loops is the subscript of each dimension, if they walk the whole buffer.
fn dimensions(ir: &Ir, access: &Access, merged: &[Merged]) -> Option<Vec<usize>> {
    let stride = |index: usize| access.strides[merged[index].level];
    let moving = (0..merged.len()).filter(|&index| stride(index) > 0);
    let dimensions = moving.sorted_by_key(|&index| Reverse(stride(index))).collect_vec();
    let walked = dimensions.iter().rev().try_fold(1u64, |inside, &index| {
        (stride(index) == inside).then(|| inside.saturating_mul(merged[index].trips))
    });
    (walked == ir.element_count(ir.type_of(access.element.memref))).then_some(dimensions)
}
