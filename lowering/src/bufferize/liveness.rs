//! Whether a tensor is still needed after an op. A use of a slice counts as a use of the whole.

use ir_core::{Block, EntitySet, Ir, Op, SecondaryMap, Value, ValueMap};
use rustc_hash::FxHashMap;

use crate::buffers::{is_view, root};
use crate::dialects::{scf, tensor, views};

pub struct Liveness {
    /// The slices that get a buffer of their own.
    copied: EntitySet<Value>,
    /// For each view, the tensor whose buffer it shares.
    owners: ValueMap,
    /// The last op of a block that uses a tensor, itself or in its regions, and how often it does.
    last_uses: FxHashMap<(Value, Block), (Op, usize)>,
}

impl Liveness {
    pub fn of(ir: &Ir, function: Op) -> Liveness {
        let copied = slices_to_copy(ir, function);
        let mut liveness =
            Liveness { copied, owners: ValueMap::default(), last_uses: FxHashMap::default() };
        for op in ir.walk(function) {
            if is_view(ir, op) && !liveness.is_copied(ir.result(op)) {
                liveness.owners.insert(ir.result(op), liveness.owners.get(ir.operand(op, 0)));
            }
            for tensor in ir.operands(op).filter(|&operand| tensor::is_tensor(ir, operand)) {
                let owner = liveness.owners.get(tensor);
                for (user, block) in enclosing(ir, op, owner) {
                    let last = liveness.last_uses.entry((owner, block)).or_insert((user, 0));
                    *last = (user, if last.0 == user { last.1 + 1 } else { 1 });
                }
            }
        }
        liveness
    }

    pub fn is_copied(&self, slice: Value) -> bool {
        self.copied.contains(slice)
    }

    /// Whether `op` uses `tensor` just once, and nothing needs it afterwards.
    pub fn is_consumed_by(&self, ir: &Ir, op: Op, tensor: Value) -> bool {
        let last = ir.parent_block(op).and_then(|block| self.last_uses.get(&(tensor, block)));
        last == Some(&(op, 1)) && self.is_dead_after(ir, op, tensor)
    }

    /// `op` must use `tensor`. The next round of a loop comes after it; the other branch of an `if`
    /// does not.
    pub fn is_dead_after(&self, ir: &Ir, op: Op, tensor: Value) -> bool {
        enclosing(ir, op, tensor).all(|(user, block)| {
            let is_last = self.last_uses.get(&(tensor, block)).is_some_and(|last| last.0 == user);
            is_last && (user == op || ir.is(user, &scf::IF))
        })
    }
}

/// `op` and the ops around it, each with its block, out to the block that defines `value`.
pub fn enclosing(ir: &Ir, op: Op, value: Value) -> impl Iterator<Item = (Op, Block)> {
    let home = ir.defining_block(value);
    let outer = move |&op: &Op| ir.parent_op(op).filter(|_| ir.parent_block(op) != home);
    std::iter::successors(Some(op), outer).filter_map(|op| Some((op, ir.parent_block(op)?)))
}

/// The tensors of which `op` makes a changed version.
pub fn changed_by(ir: &Ir, op: Op) -> impl Iterator<Item = Value> {
    let changed = match ir.def(op) {
        def if *def == tensor::INSERT || *def == views::INSERT_SLICE => 1..2,
        def if *def == scf::FOR || *def == scf::WHILE => 0..usize::MAX,
        _ => 0..0,
    };
    ir.operands(op)
        .take(changed.end)
        .skip(changed.start)
        .filter(|&operand| tensor::is_tensor(ir, operand))
}

/// A slice that is used after its tensor changes would have all the tensor copied. So the slice is.
fn slices_to_copy(ir: &Ir, function: Op) -> EntitySet<Value> {
    let ops: Vec<Op> = ir.walk(function).collect();
    let mut last_use = SecondaryMap::<Value, usize>::new();
    let mut next_change = FxHashMap::default();
    let mut copied = EntitySet::new();
    for (position, &op) in ops.iter().enumerate().rev() {
        let mut needed_until = position;
        if is_view(ir, op) {
            let view = ir.result(op);
            let is_overtaken =
                next_change.get(&root(ir, view)).is_some_and(|&change| change <= last_use[view]);
            if is_overtaken && ir.is(op, &views::EXTRACT_SLICE) {
                copied.insert(view);
            } else {
                needed_until = last_use[view];
            }
        }
        ir.operands(op).for_each(|operand| last_use[operand] = last_use[operand].max(needed_until));
        next_change.extend(changed_by(ir, op).map(|tensor| (tensor, position)));
    }
    copied
}
