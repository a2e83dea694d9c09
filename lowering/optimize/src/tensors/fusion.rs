//! Computes the elements of a tensor in the op that reads them, so that the tensor never exists.
//!
//! ```text
//! b[i, j] = a[j, i] * 2
//! c[i] += b[i, j + 1]          ->          c[i] += a[j + 1, i] * 2
//! ```
//!
//! The reader's subscripts take the place of the producer's counters: that composes their index maps.
//! Fusing and recomputing are this one rule, and differ only in whether an element may be computed
//! more than once.

use std::collections::BTreeMap;

use indexmap::{IndexMap, IndexSet};
use ir_core::passes::Pass;
use ir_core::{Builder, Ir, Op, Value};
use itertools::Itertools;
use lowering::dialects::layout::Layout;
use lowering::dialects::linalg::{self, Access, Generic, Linear, Nest};
use lowering::dialects::views::{self, Offset, Slice};
use lowering::dialects::{check, math};
use rustc_hash::{FxHashMap, FxHashSet};

use super::dead_code::{erase_dead_code, is_dead};
use super::order::Order;
use super::unroll::unroll_reduction;
use crate::cost::{body_cost, contracts, is_large, is_streamed};
use crate::tuning::{MAX_FUSED, MAX_KEPT, MAX_RECOMPUTED, MAX_UNROLLED, MIN_LARGE, Tuning};
use crate::walk::{each_function, generics_in, on_tensors};

pub static FUSE_PRODUCERS: Pass = Pass::new(
    "fuse-producers",
    "FuseProducers",
    "computes a tensor in the one large op that reads it",
    |module| {
        each_function(module, |ir, function, tuning| {
            for op in generics_in(ir, function) {
                if let Some(generic) = large(ir, op, tuning) {
                    unroll_reduction(ir, &generic, tuning.max_unrolled);
                }
            }
            fuse_all(ir, function, tuning, false);
        })
    },
)
.with_options(&[MIN_LARGE, MAX_FUSED, MAX_KEPT, MAX_UNROLLED]);

pub static RECOMPUTE: Pass = Pass::new(
    "affine-recompute",
    "Recompute",
    "computes a large tensor again for each reader, if that is cheaper",
    |module| each_function(module, |ir, function, tuning| fuse_all(ir, function, tuning, true)),
)
.with_options(&[MIN_LARGE, MAX_FUSED, MAX_KEPT, MAX_RECOMPUTED]);

fn large(ir: &Ir, op: Op, tuning: &Tuning) -> Option<Generic> {
    on_tensors(ir, op).filter(|generic| is_large(ir, generic, tuning))
}

fn fuse_all(ir: &mut Ir, function: Op, tuning: &Tuning, recomputes: bool) {
    let mut consumers = generics_in(ir, function);
    consumers.retain(|&op| large(ir, op, tuning).is_some());
    if consumers.is_empty() {
        return;
    }
    let cheap =
        if recomputes { worth_recomputing(ir, &consumers, tuning) } else { FxHashMap::default() };
    let mut order = Order::of(ir, function);
    // Readers come first, so each op is taken apart just once.
    for op in consumers.into_iter().rev() {
        let Some(consumer) = on_tensors(ir, op) else { continue };
        let plan = Plan::new(ir, &consumer, &order, &cheap, tuning);
        if !plan.inlined.is_empty() {
            let new = plan.build(&mut Builder::before(ir, op), &consumer);
            order.replace(ir, op, new, ir.results(op));
            erase_with_feeders(ir, op, new);
        }
    }
    erase_dead_code(ir, function);
}

/// Which producers go into one consumer.
struct Plan {
    /// Each producer with the elements that are read of it, readers first.
    inlined: Vec<(Generic, IndexSet<Access>)>,
    /// What is still read from memory.
    inputs: IndexSet<Access>,
}

impl Plan {
    fn new(
        ir: &Ir,
        consumer: &Generic,
        order: &Order,
        cheap: &FxHashMap<Op, bool>,
        tuning: &Tuning,
    ) -> Plan {
        let mut plan = Plan { inlined: Vec::new(), inputs: IndexSet::new() };
        let mut waiting = BTreeMap::<usize, (Generic, IndexSet<Access>)>::new();
        let mut reads = consumer.inputs.clone();
        let (mut absorbed, mut cost) =
            (FxHashSet::from_iter([consumer.op]), body_cost(ir, consumer));
        loop {
            for read in reads.drain(..).map(|read| through_slices(ir, read)) {
                match ir
                    .defining_op(read.array)
                    .and_then(|op| on_tensors(ir, op))
                    .filter(|it| can_inline(ir, it))
                {
                    Some(producer) => waiting
                        .entry(order.positions[producer.op])
                        .or_insert((producer, IndexSet::new()))
                        .1
                        .insert(read),
                    None => plan.inputs.insert(read),
                };
            }
            // The last producer comes first: all that read it have been decided by then.
            let Some((_, (producer, elements))) = waiting.pop_last() else { return plan };
            let (own_cost, copies) = (body_cost(ir, &producer), elements.len() as u64);
            let has_no_other_reader = ir.parent_block(producer.op) == ir.parent_block(consumer.op)
                && all_readers(ir, ir.result(producer.op), &|reader| absorbed.contains(&reader));
            let repeats =
                copies.saturating_mul(consumer.iterations()).div_ceil(producer.iterations());
            let is_worth_repeating = cheap
                .get(&producer.op)
                .is_some_and(|&is_for_all| is_for_all || has_no_other_reader && repeats == 2)
                && elements.iter().all(|each| is_streamed(consumer, each));
            let saves_memory = has_no_other_reader && repeats == 1 || is_worth_repeating;
            let gains = own_cost == 0 || saves_memory && plan.kept(ir, consumer) < tuning.max_kept;
            let new_cost = cost + copies * own_cost.max(1);
            if gains && new_cost <= tuning.max_fused && order.can_wait(ir, &producer, consumer.op) {
                cost = new_cost;
                absorbed.insert(producer.op);
                reads.extend(elements.iter().flat_map(|element| inputs_for(&producer, element)));
                plan.inlined.push((producer, elements));
            } else {
                plan.inputs.extend(elements);
            }
        }
    }

    /// How many large results wait for the consumer. Along a running sum, that would be all the terms.
    fn kept(&self, ir: &Ir, consumer: &Generic) -> u64 {
        let is_result = |&&Access { array, .. }: &&Access| {
            ir.defining_op(array).is_some() && ir.users(array).nth(1).is_none()
        };
        let large = self.inputs.iter().filter(|input| is_streamed(consumer, input));
        large.filter(is_result).map(|input| input.array).unique().count() as u64
    }

    fn build(self, builder: &mut Builder, consumer: &Generic) -> Op {
        let nest = Nest { inputs: self.inputs.iter().cloned().collect(), ..consumer.nest.clone() };
        nest.build(builder, |inner, elements| {
            let mut numbers: IndexMap<Access, Value> =
                self.inputs.into_iter().zip(elements.iter().copied()).collect();
            let look_up =
                |numbers: &IndexMap<_, Value>, ir: &Ir, read| numbers[&through_slices(ir, read)];
            for (producer, elements) in self.inlined.into_iter().rev() {
                for element in elements {
                    let counters = counters_for(&producer, &element);
                    let inputs = inputs_for(&producer, &element)
                        .into_iter()
                        .map(|read| look_up(&numbers, inner, read))
                        .collect_vec();
                    let results = producer.evaluate(inner, &inputs, |inner, level| {
                        counters[level].evaluate(inner, linalg::index)
                    });
                    numbers.insert(element, results[0]);
                }
            }
            let inputs = consumer.inputs.iter().map(|read| look_up(&numbers, inner, read.clone()));
            let elements =
                inputs.chain(elements[nest.inputs.len()..].iter().copied()).collect_vec();
            consumer.evaluate(inner, &elements, linalg::index)
        })
    }
}

/// Whether one iteration gives one element, and nothing else depends on when it runs.
fn can_inline(ir: &Ir, producer: &Generic) -> bool {
    producer.is_parallel()
        && producer.outputs.len() == 1
        && !producer.reads_output(ir, 0)
        && !check::may_fail(ir, producer.op)
}

/// The producer's counters, in the iteration that writes `element`.
fn counters_for(producer: &Generic, element: &Access) -> Vec<Linear> {
    let mut counters = vec![Linear::default(); producer.loops.len()];
    for (written, read) in producer.outputs[0].subscripts.iter().zip(&element.subscripts) {
        written.as_counter().into_iter().for_each(|level| counters[level] = read.clone());
    }
    counters
}

fn inputs_for(producer: &Generic, element: &Access) -> Vec<Access> {
    let counters = counters_for(producer, element);
    producer.inputs.iter().map(|input| input.substitute(&counters)).collect()
}

/// The same element, of the tensor that a slice with constant offsets was taken from.
fn through_slices(ir: &Ir, mut access: Access) -> Access {
    while let Some(slice) = static_slice(ir, ir.defining_op(access.array)) {
        let offset = |range: &views::Range| {
            Linear::constant(if let Offset::Static(offset) = range.offset { offset } else { 0 })
        };
        let mut subscripts: linalg::Subscripts = slice.ranges.iter().map(offset).collect();
        let kept =
            slice.kept(&Layout::of(ir, access.array).shape).expect("the slice has been verified");
        for (axis, subscript) in kept.into_iter().zip(access.subscripts) {
            subscripts[axis] = subscript * slice.ranges[axis].stride + subscripts[axis].constant;
        }
        access = Access { array: slice.whole, subscripts };
    }
    access
}

fn static_slice(ir: &Ir, op: Option<Op>) -> Option<Slice> {
    ir.view(op.filter(|&op| ir.is(op, &views::EXTRACT_SLICE) && ir.operands(op).len() == 1)?)
}

/// Whether `holds` for each op that uses `tensor`, or a slice of it with constant offsets.
fn all_readers(ir: &Ir, tensor: Value, holds: &dyn Fn(Op) -> bool) -> bool {
    ir.users(tensor).all(|user| match static_slice(ir, Some(user)) {
        Some(_) => all_readers(ir, ir.result(user), holds),
        None => holds(user),
    })
}

/// The producers whose elements cost less to compute twice than to store and load. Each says whether
/// that holds for all its readers: if it reads no more memory than it would fill, and is cheap even
/// with the like ones behind it. Their arithmetic is exact, so every reader gets the same number.
fn worth_recomputing(ir: &Ir, ops: &[Op], tuning: &Tuning) -> FxHashMap<Op, bool> {
    let (mut cheap, mut chain_costs) = (FxHashMap::default(), FxHashMap::default());
    let is_cheap = |it: &Generic| {
        can_inline(ir, it) && is_exact(ir, it) && body_cost(ir, it) <= tuning.max_recomputed
    };
    for producer in ops.iter().filter_map(|&op| on_tensors(ir, op)).filter(is_cheap) {
        let behind = producer.inputs.iter().filter_map(|input| {
            chain_costs.get(&ir.defining_op(through_slices(ir, input.clone()).array)?)
        });
        let cost = body_cost(ir, &producer) + behind.sum::<u64>();
        let streams = producer.inputs.iter().filter(|input| is_streamed(&producer, input)).count();
        let reads_each_once = |reader| {
            let is_beside = ir.parent_block(reader) == ir.parent_block(producer.op);
            is_beside
                && on_tensors(ir, reader).is_some_and(|it| it.iterations() <= producer.iterations())
        };
        let is_for_all = cost <= tuning.max_recomputed
            && streams <= 1
            && all_readers(ir, ir.result(producer.op), &reads_each_once);
        chain_costs.extend(is_for_all.then_some((producer.op, cost)));
        cheap.insert(producer.op, is_for_all);
    }
    cheap
}

/// Whether it has no gather, and nothing whose last bit depends on how it is compiled.
fn is_exact(ir: &Ir, generic: &Generic) -> bool {
    let is_plain = |op| {
        ir.name(op).starts_with("arith.") || ir.is(op, &linalg::INDEX) || ir.is(op, &math::ABSF)
    };
    generic.ops(ir).all(is_plain) && !contracts(ir, generic)
}

/// Replaces `old`, and erases what only it needed, so that those ops no longer count as readers.
fn erase_with_feeders(ir: &mut Ir, old: Op, new: Op) {
    ir.results(old).zip(ir.results(new)).for_each(|(old, new)| ir.replace_uses(old, new));
    let mut pending = vec![old];
    while let Some(op) = pending.pop() {
        if ir.parent_block(op).is_some() && is_dead(ir, op) {
            pending.extend(ir.operands(op).filter_map(|operand| ir.defining_op(operand)));
            ir.erase(op);
        }
    }
}
