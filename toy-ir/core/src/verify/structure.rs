//! Checks how ops fit together: blocks end in terminators, and values are defined before use.

use cranelift_entity::EntitySet;
use rustc_hash::FxHashMap;
use toy_source::Problems;

use crate::builtin::UNREGISTERED;
use crate::{Block, ControlFlow, Ir, Op, Region, Traits, Value};

pub fn verify_structure(ir: &Ir, root: Op) -> Result<(), Problems> {
    let mut checker = Checker {
        ir,
        defined: EntitySet::new(),
        flows: FxHashMap::default(),
        problems: Problems::default(),
    };
    checker.op(root);
    checker.problems.into_result()
}

struct Checker<'ir> {
    ir: &'ir Ir,
    /// The values that come earlier in the text.
    defined: EntitySet<Value>,
    flows: FxHashMap<Region, ControlFlow>,
    problems: Problems,
}

impl Checker<'_> {
    fn op(&mut self, op: Op) {
        let ir = self.ir;
        for operand in ir.operands(op) {
            if !self.is_available(operand, op) {
                let error = ir.error(op, "this uses a value that is not yet defined at this point");
                self.problems.push(error.label(ir.value_span(operand), "it is defined here"));
            }
        }
        for &successor in ir.successors(op) {
            if ir.parent_region(successor).is_some_and(|region| ir.blocks(region)[0] == successor) {
                self.problems.push(ir.error(op, "nothing may branch to a region's first block"));
            }
        }
        for block in ir.nested_blocks(op) {
            self.block(op, block);
        }
        for result in ir.results(op) {
            self.defined.insert(result);
        }
    }

    fn block(&mut self, owner: Op, block: Block) {
        let ir = self.ir;
        for argument in ir.arguments(block) {
            self.defined.insert(argument);
        }
        for op in ir.ops(block) {
            self.op(op);
            let ends_block = ir.has(op, Traits::TERMINATOR) || !ir.successors(op).is_empty();
            if let Some(next) = ir.next_op(op).filter(|_| ends_block) {
                let error = ir.error(op, format!("`{}` must end its block", ir.name(op)));
                self.problems.push(error.label(ir.span(next), "but this follows it"));
            }
        }
        let may_be = |op, traits| ir.has(op, traits) || ir.is(op, &UNREGISTERED);
        let is_terminated = ir.last_op(block).is_some_and(|op| may_be(op, Traits::TERMINATOR));
        if !is_terminated && !may_be(owner, Traits::NO_TERMINATOR) {
            let message = format!("a block of `{}` ends without a terminator", ir.name(owner));
            let last = ir.last_op(block).unwrap_or(owner);
            self.problems.push(ir.error(last, message).help("end it with a return or a branch"));
        }
    }

    fn is_available(&mut self, value: Value, user: Op) -> bool {
        let ir = self.ir;
        let Some(home) = ir.defining_block(value) else { return false };
        let Some(region) = ir.parent_region(home) else { return false };
        let comes_earlier = self.defined.contains(value);

        // Find the op around the user that is in the same region as the value.
        let mut op = user;
        let block = loop {
            let Some(block) = ir.parent_block(op) else { return false };
            if ir.parent_region(block) == Some(region) {
                break block;
            }
            match ir.block_owner(block) {
                Some(owner) if !ir.has(owner, Traits::ISOLATED) => op = owner,
                _ => return false,
            }
        };
        if block == home && comes_earlier {
            return true;
        }
        // Order means nothing in a graph or in a block that never runs, but passes rely on it.
        let is_unknown = ir.is(user, &UNREGISTERED);
        if is_unknown && ir.may_be_graph(home) {
            return true;
        }
        let flow = self.flows.entry(region).or_insert_with(|| ControlFlow::of(ir, region));
        match flow.dominates(home, block) {
            Some(dominates) => dominates && block != home,
            None => comes_earlier || is_unknown,
        }
    }
}
