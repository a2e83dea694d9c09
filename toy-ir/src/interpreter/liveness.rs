//! When the interpreter can let go of each value. An op that is given the last hold on a tensor
//! updates it in place.

use ir_core::{Block, EntitySet, Ir, Op, SecondaryMap, Value};
use smallvec::SmallVec;

use crate::dialect::IF;

#[derive(Default)]
pub struct Liveness {
    pub releases: SecondaryMap<Op, Releases>,
    /// The values that are used later than the op that the backward walk has reached.
    live: EntitySet<Value>,
    /// How many loops are around each block.
    loops: SecondaryMap<Block, u32>,
}

#[derive(Clone, Default)]
pub struct Releases {
    /// The operands that nothing needs once the op has them.
    pub before: SmallVec<Value, 2>,
    /// The results that nothing needs, and the values last used inside the op.
    pub after: SmallVec<Value, 2>,
}

impl Liveness {
    pub fn of(ir: &Ir, functions: impl Iterator<Item = Op>) -> Liveness {
        let mut liveness = Liveness::default();
        for body in functions.filter_map(|function| ir.body(function)) {
            liveness.block(ir, body, 0);
        }
        liveness
    }

    /// Gives the outer values that are used in `block`, and not after it.
    fn block(&mut self, ir: &Ir, block: Block, loops: u32) -> Vec<Value> {
        self.loops[block] = loops;
        let mut outer = Vec::new();
        for op in std::iter::successors(ir.last_op(block), |&op| ir.previous_op(op)) {
            let unused = ir.results(op).filter(|&result| !self.live.contains(result));
            let mut releases = Releases { before: SmallVec::new(), after: unused.collect() };
            let mut inside = Vec::new();
            for inner in ir.nested_blocks(op) {
                let found = self.block(ir, inner, loops + u32::from(!ir.is(op, &IF)));
                // Only one branch runs, so a use in this one is no later use for the other.
                found.iter().for_each(|&value| _ = self.live.remove(value));
                inside.extend(found);
            }
            let inside = inside.into_iter().map(|value| (value, true));
            for (value, is_inside) in inside.chain(ir.operands(op).map(|value| (value, false))) {
                let Some(home) = ir.defining_block(value).filter(|_| !self.live.contains(value))
                else {
                    continue;
                };
                self.live.insert(value);
                outer.extend((home != block).then_some(value));
                // One from outside a loop is needed again on the next trip.
                if self.loops[home] == loops {
                    if is_inside { &mut releases.after } else { &mut releases.before }.push(value);
                }
            }
            self.releases[op] = releases;
        }
        outer
    }
}
