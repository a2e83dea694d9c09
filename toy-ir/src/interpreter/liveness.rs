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

#[cfg(test)]
mod tests {
    use toy_source::{Problems, Source};

    use super::Liveness;
    use crate::dialect::UPDATE;
    use crate::{IrgenOptions, generate};

    /// For each update in `body`, whether it is given the last hold on its source.
    fn in_place(body: &str) -> Vec<bool> {
        let text = format!("def main(a, b) {{ {body} }}");
        let (source, problems) =
            (Source::decode("input", text.as_bytes()), &mut Problems::default());
        let tree = toy_ast::parse(&source, problems);
        let module = generate(&tree, IrgenOptions { private_functions: true }, problems);
        let ir = &module.ir;
        let liveness = Liveness::of(ir, ir.body_ops(module.op));
        let updates = ir.walk(module.op).filter(|&op| ir.is(op, &UPDATE));
        updates.map(|op| liveness.releases[op].before.contains(&ir.operand(op, 0))).collect()
    }

    #[test]
    fn a_source_is_released_unless_it_is_needed_again() {
        assert_eq!(in_place("for i in b { if i { a[i] = 1; } else { a[i] = 2; } }"), [true, true]);
        assert_eq!(in_place("var old = a; a[0] = 1; print(old); a[0] = 2;"), [false, true]);
        assert_eq!(in_place("for i in b { var copy = a; copy[i] = 1; }"), [false]);
    }
}
