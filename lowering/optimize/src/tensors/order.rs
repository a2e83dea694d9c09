//! Where each op stands in its function, for passes that move a computation further down.

use ir_core::{Ir, Op, SecondaryMap, Value};
use lowering::buffers::root;
use lowering::changed_by;
use lowering::dialects::linalg::Generic;
use rustc_hash::FxHashMap;

pub struct Order {
    pub positions: SecondaryMap<Op, usize>,
    /// Where a changed version of each tensor is made, in ascending order.
    changes: FxHashMap<Value, Vec<usize>>,
}

impl Order {
    pub fn of(ir: &Ir, function: Op) -> Order {
        let mut order = Order { positions: SecondaryMap::new(), changes: FxHashMap::default() };
        for (position, op) in ir.walk(function).enumerate() {
            order.positions[op] = position;
            changed_by(ir, op)
                .for_each(|tensor| order.changes.entry(tensor).or_default().push(position));
        }
        order
    }

    /// Gives `new` the place of `old`, and its results the changes of `results`.
    pub fn replace(&mut self, ir: &Ir, old: Op, new: Op, results: impl Iterator<Item = Value>) {
        let position = self.positions[old];
        ir.walk(new).for_each(|op| self.positions[op] = position);
        for (old, new) in results.zip(ir.results(new)) {
            let changes = self.changes.remove(&old);
            self.changes.extend(changes.map(|changes| (new, changes)));
        }
    }

    /// Whether `generic` can be computed as late as `later`. If one of its inputs changes before then,
    /// that could no longer happen in place.
    pub fn can_wait(&self, ir: &Ir, generic: &Generic, later: Op) -> bool {
        let (from, to) = (self.positions[generic.op], self.positions[later]);
        let read = generic.inputs.iter().map(|input| input.array).chain(generic.captures(ir));
        let mut changes = read.filter_map(|array| self.changes.get(&root(ir, array)));
        changes.all(|at| {
            at.get(at.partition_point(|&each| each <= from)).is_none_or(|&next| next > to)
        })
    }
}
