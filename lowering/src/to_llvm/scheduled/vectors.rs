//! The innermost loop of a nest, on vectors: whole ones, and then a shorter one for what is left.

use std::ops::Range;

use ir_core::{Type, Value, ValueMap};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::elementwise;
use crate::emit::{Emitter, Expr, Var, load};
use crate::nest::{Access, Accumulator, Nest};
use crate::to_llvm::body::address;

pub fn emit(e: &mut Emitter, values: &mut ValueMap, nest: &Nest, lanes: u64, range: Range<Expr>) {
    let trips = nest.innermost_loop().trips;
    let rest = trips % lanes;
    let whole = trips - rest;
    let mut run = |e: &mut Emitter, lanes, range| {
        VectorLoop { nest, values, lanes, vectors: FxHashMap::default() }.emit(e, range);
    };
    // A rest of up to 1% goes one at a time, which takes less code, so less time to compile.
    let last_lanes = if rest * 100 <= trips { 1 } else { rest };
    if rest == 0 {
        run(e, lanes, range);
    } else if range.end.as_integer().is_some() {
        run(e, lanes, range.start..whole.into());
        run(e, last_lanes, whole.into()..trips.into());
    } else {
        // This is a tile or a task. Only the last of them reaches the rest.
        let Range { start, end } = range;
        e.when(start.clone().below(whole), |e| run(e, lanes, start..end.clone().min(whole)));
        e.when(end.equals(trips), |e| run(e, last_lanes, whole.into()..trips.into()));
    }
}

struct VectorLoop<'a> {
    nest: &'a Nest,
    values: &'a mut ValueMap,
    lanes: u64,
    /// What stands for each number of the body.
    vectors: FxHashMap<Value, Var>,
}

impl VectorLoop<'_> {
    /// An accumulator that stands still is a vector while the loop runs, with a sum in each lane.
    fn emit(mut self, e: &mut Emitter, range: Range<Expr>) {
        let nest = self.nest;
        let ty = e.builder.vector_type(self.lanes, Type::F64);
        let accumulators = nest.accumulators(&e.builder, nest.innermost_level());
        self.splat_invariants(e, &accumulators);
        let identities =
            accumulators.iter().map(|each| e.eval_as(each.identity.into(), ty)).collect_vec();
        let sums = e.fold(range, self.lanes, &identities, |e, Var(counter), sums| {
            self.values.insert(nest.innermost_loop().counter, counter);
            let loaded = accumulators.iter().map(|each| e.builder.result(each.load));
            self.vectors.extend(loaded.zip(sums.iter().copied()));
            self.body(e, ty);
            accumulators.iter().map(|each| self.vectors[&e.builder.result(each.combine)]).collect()
        });
        for ((accumulator, sums), identity) in accumulators.iter().zip(sums).zip(identities) {
            let rule = elementwise::of_op(&e.builder, accumulator.combine);
            let place = address(e, self.values, &accumulator.store.element);
            let terms = [e.eval(load(Type::F64, place)), combine_lanes(e, rule, sums, identity)];
            let sum = rule.emit(e, &terms);
            e.store(place, sum);
        }
    }

    /// Before the loop, makes a vector of each number that stays the same in it.
    fn splat_invariants(&mut self, e: &mut Emitter, accumulators: &[Accumulator]) {
        let ir = &*e.builder;
        let is_outside = |&value: &Value| {
            ir.type_of(value) == Type::F64 && ir.defining_block(value) != Some(self.nest.body)
        };
        let operands = ir.ops(self.nest.body).flat_map(|op| ir.operands(op));
        for number in operands.filter(is_outside).unique().collect_vec() {
            self.vectors.insert(number, e.splat(Var(self.values.get(number)), self.lanes));
        }
        for access in self.nest.loads() {
            let is_sum = accumulators.iter().any(|each| each.load == access.op);
            if access.strides[self.nest.innermost_level()] == 0 && !is_sum {
                let place = address(e, self.values, &access.element);
                let number = e.eval(load(Type::F64, place));
                self.vectors.insert(e.builder.result(access.op), e.splat(number, self.lanes));
            }
        }
    }

    fn body(&mut self, e: &mut Emitter, ty: Type) {
        let mut accesses = self.nest.accesses.iter().peekable();
        let mut ops = e.builder.ops(self.nest.body).collect_vec();
        let _terminator = ops.pop();
        for op in ops {
            e.builder.location = e.builder.location(op);
            let result = match accesses.next_if(|access| access.op == op) {
                Some(access) => self.access(e, access, ty),
                None => {
                    let operands =
                        e.builder.operands(op).map(|each| self.vectors[&each]).collect_vec();
                    Some(elementwise::of_op(&e.builder, op).emit(e, &operands))
                }
            };
            self.vectors.extend(e.builder.results(op).zip(result));
        }
    }

    /// Those that stand still are dealt with outside the loop.
    fn access(&self, e: &mut Emitter, access: &Access, ty: Type) -> Option<Var> {
        let stride = access.strides[self.nest.innermost_level()];
        if stride == 0 {
            return None;
        }
        let first = address(e, self.values, &access.element);
        if access.is_store {
            e.store(first, self.vectors[&e.builder.operand(access.op, 0)]);
            return None;
        }
        if stride == 1 {
            return Some(e.eval(load(ty, first)));
        }
        let numbers = (0..self.lanes).map(|lane| load(Type::F64, first.at(lane * stride)));
        Some(e.vector_of(numbers.collect()))
    }
}

/// Combines the two halves until one lane is left. `identity` pads a vector of an odd size.
fn combine_lanes(e: &mut Emitter, rule: &elementwise::Rule, mut vector: Var, identity: Var) -> Var {
    let mut padding = identity;
    while let Some(lanes @ 2..) = e.lanes(vector) {
        let half = lanes.next_power_of_two() / 2;
        let halves = [0..half, half..2 * half].map(|picked| e.shuffle([vector, padding], picked));
        vector = rule.emit(e, &halves);
        padding = vector;
    }
    e.only_lane(vector)
}
