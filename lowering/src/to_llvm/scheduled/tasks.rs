//! A nest of which one loop is cut into tasks.

use std::ops::Range;

use ir_core::{Ir, Type, Value, ValueMap};
use itertools::Itertools;

use crate::dialects::func::Temperature;
use crate::dialects::memref;
use crate::elementwise;
use crate::emit::{Emitter, Expr, Var, load};
use crate::nest::{Accumulator, Nest};
use crate::runtime::library::in_parallel;
use crate::runtime::memory::{self, CACHE_LINE, NUMBER_BYTES};

/// A copy of an accumulator's buffer for each task. No two copies share a cache line.
struct PartialSums<'nest> {
    accumulator: Accumulator<'nest>,
    count: u64,
    stride: u64,
    memory: Var,
}

/// `emit_part` writes the nest, for a range of the loop at `level`.
pub fn emit(
    e: &mut Emitter,
    values: &mut ValueMap,
    nest: &Nest,
    level: usize,
    length: u64,
    emit_part: impl FnOnce(&mut Emitter, &mut ValueMap, Range<Expr>),
) {
    let trips = nest.loops[level].trips;
    let tasks = trips.div_ceil(length);
    let accumulators = nest.accumulators(&e.builder, level).into_iter();
    let partial_sums = accumulators.map(|each| PartialSums::allocate(e, each, tasks)).collect_vec();

    let inputs = inputs(&e.builder, nest);
    let outside = inputs.iter().map(|&input| Var(values.get(input))).collect_vec();
    let captured = partial_sums.iter().map(|each| each.memory).chain(outside.iter().copied());
    let count = e.eval(tasks);
    in_parallel(e, Temperature::Hot, count, &captured.collect_vec(), |e, task, captured| {
        let (memories, copies) = captured.split_at(partial_sums.len());
        values.extend(inputs.iter().copied().zip(copies.iter().map(|copy| copy.0)));
        for (sums, memory) in partial_sums.iter().zip(memories) {
            let own = e.eval(memory.at(task * sums.stride));
            e.times(sums.count, |e, index| e.store(own.at(index), sums.accumulator.identity));
            values.insert(sums.accumulator.store.element.memref, own.0);
        }
        let start = e.eval(task * length);
        let end = e.eval((start + length).min(trips));
        emit_part(e, values, start.into()..end.into());
    });
    // The task's copies of these mean nothing back in this function.
    values.extend(inputs.into_iter().zip(outside.iter().map(|value| value.0)));
    for sums in partial_sums {
        sums.add_up(e, values, tasks);
    }
}

/// The values from outside that the nest uses.
fn inputs(ir: &Ir, nest: &Nest) -> Vec<Value> {
    let is_inside = |&value: &Value| {
        ir.defining_block(value) == Some(nest.body)
            || nest.loops.iter().any(|each| each.counter == value)
    };
    let operands = ir.ops(nest.body).flat_map(|op| ir.operands(op));
    operands.filter(|value| !is_inside(value)).unique().collect()
}

impl<'nest> PartialSums<'nest> {
    fn allocate(e: &mut Emitter, accumulator: Accumulator<'nest>, tasks: u64) -> Self {
        let buffer = accumulator.store.element.memref;
        let count = memref::element_count(&e.builder, buffer).unwrap_or_default();
        let bytes = (count * NUMBER_BYTES).next_multiple_of(CACHE_LINE) + CACHE_LINE;
        let memory = memory::allocate(e, bytes.saturating_mul(tasks));
        PartialSums { accumulator, count, stride: bytes / NUMBER_BYTES, memory }
    }

    fn add_up(self, e: &mut Emitter, values: &ValueMap, tasks: u64) {
        let total = Var(values.get(self.accumulator.store.element.memref));
        let rule = elementwise::of_op(&e.builder, self.accumulator.combine);
        e.times(tasks, |e, task| {
            e.times(self.count, |e, index| {
                let places = [total.at(index), self.memory.at(task * self.stride + index)];
                let terms = places.map(|place| e.eval(load(Type::F64, place)));
                let sum = rule.emit(e, &terms);
                e.store(total.at(index), sum);
            });
        });
        memory::free(e, self.memory);
    }
}
