//! Makes one loop of two that together walk every buffer evenly, and drops loops that run once. A
//! long innermost loop fills its vectors, whatever the shape was.

use std::cmp::Reverse;

use ir_core::passes::Pass;
use ir_core::{Builder, Ir, Shape};
use itertools::{Itertools, izip};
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
    let merged = merge_loops(&nest);
    if merged.is_empty() || merged.len() == nest.loops.len() {
        return;
    }
    let dimensions = nest.accesses.iter().map(|access| dimensions(ir, access, &merged));
    let Some(dimensions) = dimensions.collect::<Option<Vec<_>>>() else { return };
    let extents = merged.iter().map(|each| each.trips).collect_vec();

    // Each access gets a view of its buffer, with a dimension for each new loop that moves it.
    let mut builder = Builder::before(ir, nest.outermost());
    let mut known_views = FxHashMap::default();
    let mut views = Vec::new();
    for (access, dimensions) in nest.accesses.iter().zip(&dimensions) {
        let buffer = access.element.memref;
        let shape: Shape = dimensions.iter().map(|&index| extents[index]).collect();
        let view = known_views
            .entry((buffer, shape.clone()))
            .or_insert_with(|| memref::reshaped(&mut builder, buffer, &shape));
        views.push(*view);
    }

    replace_loops(ir, &nest, &extents, |ir, counters| {
        for (access, view, dimensions) in izip!(&nest.accesses, views, dimensions) {
            let subscripts = dimensions.iter().map(|&index| counters[index]);
            Element::at(view, subscripts).redirect(ir, access.op);
        }
    });
}

fn merge_loops(nest: &Nest) -> Vec<Merged> {
    let mut merged: Vec<Merged> = Vec::new();
    for (level, inner) in nest.loops.iter().enumerate().filter(|(_, each)| each.trips > 1) {
        // A step of the outer loop must land where the inner one would have gone next.
        let continues = |outer: &mut Merged| {
            let is_even = |access: &Access| {
                access.strides[outer.level] == access.strides[level] * inner.trips
            };
            nest.accesses.iter().all(is_even)
        };
        let outer_trips = merged.pop_if(continues).map_or(1, |outer| outer.trips);
        merged.push(Merged { level, trips: outer_trips.saturating_mul(inner.trips) });
    }
    merged
}

/// Which of the new loops is the subscript of each dimension, if they walk the whole buffer.
fn dimensions(ir: &Ir, access: &Access, merged: &[Merged]) -> Option<Vec<usize>> {
    let stride = |index: usize| access.strides[merged[index].level];
    let mut moving = (0..merged.len()).filter(|&index| stride(index) > 0).collect_vec();
    moving.sort_by_key(|&index| Reverse(stride(index)));
    let mut walked = 1;
    for &index in moving.iter().rev() {
        if stride(index) != walked {
            return None;
        }
        walked = walked.saturating_mul(merged[index].trips);
    }
    (Some(walked) == memref::element_count(ir, access.element.memref)).then_some(moving)
}
