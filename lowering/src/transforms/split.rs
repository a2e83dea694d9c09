//! Cuts a long function into parts, so that LLVM's time and memory grow only linearly with the
//! program. Equal parts are shared, which is what an inlined tree of calls mostly consists of.
//!
//! A part is a run of ops without results, such as calls to kernels. It makes its own copies of
//! the constants and views that it needs, so it takes little more than the one allocation.

use ir_core::builtin::Module;
use ir_core::passes::{Pass, erase_dead_code};
use ir_core::{Ir, Op, Place, Traits, Value, ValueMap};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use toy_source::Problems;

use super::extract::Extractor;
use super::straight_line_functions;
use crate::dialects::func::Temperature;
use crate::dialects::memref;
use crate::symbol_names::SymbolNames;

pub static SPLIT_FUNCTIONS: Pass =
    Pass::new("split-functions", "SplitFunctions", "cuts a very long function into parts", run);

const OPS_IN_A_PART: usize = 256;
/// This leaves room for a part's copies, so that a part is not split again.
const MOST_OPS_UNSPLIT: usize = 16 * OPS_IN_A_PART;

fn run(module: &mut Module) -> Result<(), Problems> {
    let mut extractor = Extractor::new(SymbolNames::new(module, "part"), Some(Temperature::Cold));
    let mut part = Part::default();
    for (function, body) in straight_line_functions(module) {
        let ir = &mut module.ir;
        if ir.ops(body).nth(MOST_OPS_UNSPLIT).is_none() {
            continue;
        }
        let ops: Vec<Op> = ir.ops(body).filter(|&op| !is_cheap_to_copy(ir, op)).collect();
        let runs: Vec<&[Op]> = ops.split(|&op| must_stay(ir, op)).collect();
        for ops in runs.into_iter().flat_map(|run| run.chunks(OPS_IN_A_PART)) {
            part.gather(ir, ops);
            extractor.extract(ir, function, &part.ops, |_, _| false);
        }
        erase_dead_code(ir, function);
    }
    Ok(())
}

#[derive(Default)]
struct Part {
    ops: Vec<Op>,
    /// The part's own copy of each constant and view.
    copies: FxHashMap<Value, Value>,
    operands_of_copy: ValueMap,
}

impl Part {
    fn gather(&mut self, ir: &mut Ir, ops: &[Op]) {
        self.ops.clear();
        self.copies.clear();
        for &op in ops {
            for inner in ir.walk(op).collect::<SmallVec<_, 1>>() {
                ir.map_operands(inner, |ir, value| self.copy(ir, value, op));
            }
            self.ops.push(op);
        }
    }

    /// What is to stand for `value` in `user`: a copy, if it is worth one.
    fn copy(&mut self, ir: &mut Ir, value: Value, user: Op) -> Value {
        if let Some(&copy) = self.copies.get(&value) {
            return copy;
        }
        let is_wanted =
            |&op: &Op| is_cheap_to_copy(ir, op) && ir.parent_block(op) == ir.parent_block(user);
        let Some(original) = ir.defining_op(value).filter(is_wanted) else { return value };
        for operand in ir.operands(original).collect::<SmallVec<_, 2>>() {
            let copy = self.copy(ir, operand, user);
            self.operands_of_copy.insert(operand, copy);
        }
        let location = ir.location(original);
        let copy = ir.copy_op(original, Place::Before(user), location, &mut self.operands_of_copy);
        self.ops.push(copy);
        self.copies.insert(value, ir.result(copy));
        ir.result(copy)
    }
}

fn must_stay(ir: &Ir, op: Op) -> bool {
    !ir.results(op).is_empty() || ir.has(op, Traits::TERMINATOR) || ir.is(op, &memref::DEALLOC)
}

/// Constants and views, except those at the end of a chain that would have to be copied too.
fn is_cheap_to_copy(ir: &Ir, op: Op) -> bool {
    let is_cast = |op| ir.is(op, &memref::REINTERPRET_CAST);
    ir.has(op, Traits::CONSTANT)
        || ir.is(op, &memref::GET_GLOBAL)
        || memref::is_view(ir, op) && !ir.defining_op(ir.operand(op, 0)).is_some_and(is_cast)
}
