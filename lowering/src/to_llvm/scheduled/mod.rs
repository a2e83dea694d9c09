//! Carries out the marks that the passes in `schedule` have left on a nest. From the outside in:
//! tasks, tiles, the loops themselves, and vectors. The first two only narrow the loops' ranges.

mod tasks;
mod vectors;

use std::ops::Range;

use ir_core::{Ir, Op, ValueMap};

use crate::emit::{Emitter, Expr, Var};
use crate::nest::{Access, Nest};
use crate::runtime::product::{Factor, multiply};
use crate::schedule::{LANES, Product, TASK, TILE, is_packed};

/// A nest whose marks can be followed.
pub struct Scheduled {
    nest: Nest,
    lanes: u64,
}

/// What is to be run of each loop. None is empty, and the innermost starts with a whole vector.
type Ranges = Vec<Range<Expr>>;

const MOST_LANES: u64 = 64;

impl Scheduled {
    /// The listing may have been edited since it was marked, so all is checked again. If that fails,
    /// the nest runs as it is written.
    pub fn of(ir: &Ir, op: Op) -> Option<Scheduled> {
        let nest: Nest = ir.view(op)?;
        let innermost = nest.innermost_loop();
        let lanes = LANES.of(ir, innermost).or(packed_product(ir, &nest).map(|_| 1))?;
        let mut cuts = [TILE, TASK].into_iter().filter_map(|mark| mark.of(ir, innermost));
        let is_sound = lanes <= MOST_LANES
            && cuts.all(|length| length % lanes == 0 || length == innermost.trips)
            && nest.stores().all(|store| store.strides[nest.innermost_level()] <= 1)
            && nest.can_be_reordered(ir);
        is_sound.then_some(Scheduled { nest, lanes })
    }

    pub fn emit(&self, e: &mut Emitter, values: &mut ValueMap) {
        let nest = &self.nest;
        if let Some(product) = packed_product(&e.builder, nest) {
            return emit_product(e, values, product);
        }
        let mut ranges: Ranges =
            nest.loops.iter().map(|each| 0.into()..each.trips.into()).collect();
        for (level, each) in nest.loops.iter().enumerate() {
            if let Some(length) = TASK.of(&e.builder, each) {
                return tasks::emit(e, values, nest, level, length, |e, values, part| {
                    ranges[level] = part;
                    self.tiles(e, values, ranges, 0);
                });
            }
        }
        self.tiles(e, values, ranges, 0);
    }

    fn tiles(&self, e: &mut Emitter, values: &mut ValueMap, mut ranges: Ranges, level: usize) {
        let Some(each) = self.nest.loops.get(level) else {
            return self.loops(e, values, &ranges, 0);
        };
        let Some(side) = TILE.of(&e.builder, each).filter(|&side| side < each.trips) else {
            return self.tiles(e, values, ranges, level + 1);
        };
        e.for_each(ranges[level].clone(), side, |e, start| {
            let end = e.eval((start + side).min(ranges[level].end.clone()));
            ranges[level] = start.into()..end.into();
            self.tiles(e, values, ranges, level + 1);
        });
    }

    fn loops(&self, e: &mut Emitter, values: &mut ValueMap, ranges: &Ranges, level: usize) {
        if level == self.nest.innermost_level() {
            return vectors::emit(e, values, &self.nest, self.lanes, ranges[level].clone());
        }
        e.for_each(ranges[level].clone(), 1, |e, Var(counter)| {
            values.insert(self.nest.loops[level].counter, counter);
            self.loops(e, values, ranges, level + 1);
        });
    }
}

fn packed_product<'nest>(ir: &Ir, nest: &'nest Nest) -> Option<Product<'nest>> {
    if is_packed(ir, nest) { Product::of(ir, nest) } else { None }
}

fn emit_product(e: &mut Emitter, values: &ValueMap, Product { a, b, c, extents }: Product) {
    let data = |access: &Access| Var(values.get(access.element.memref));
    let factor = |access: &Access, level: usize| Factor {
        data: data(access),
        extent: extents[level],
        stride: access.strides[level],
        depth_stride: access.strides[1],
    };
    multiply(e, [factor(a, 0), factor(b, 2)], extents[1], data(c));
}
