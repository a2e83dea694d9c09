//! Where the loops of an op go: in place, or in a function that ops of the same kind share.

use ir_core::builtin::Module;
use ir_core::{Attribute, Op, Shape, Traits, Type, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Lowering;
use super::formulas::Formula;
use crate::dialects::func::{self, Temperature};
use crate::symbol_names::SymbolNames;
use crate::transforms::extract::{Arguments, Extracted, Extractor};

/// Among this many ops, fusing the short loops would cost more time than it saves: fused nests are
/// all different, whereas plain ones come in few kinds, which can share their machine code.
const MANY_OPS: usize = 256;
const LONGEST_SHORT_LOOP: u64 = 4096;

/// In a long program, each kind of short nest is built once, as a function, and then called.
pub struct SharedLoops {
    extractor: Extractor,
    /// Each function, and the order in which it takes the inputs and the output.
    callees: FxHashMap<Kind, (Attribute, SmallVec<usize, 3>)>,
}

/// A formula, and the types of its inputs and its output.
type Kind = (Formula, SmallVec<Type, 4>);

impl SharedLoops {
    pub fn if_many(module: &Module, main: Op) -> Option<SharedLoops> {
        let mut ops = module.ir.body_ops(main).filter(|&op| !module.ir.has(op, Traits::CONSTANT));
        ops.nth(MANY_OPS).map(|_| SharedLoops {
            extractor: Extractor::new(SymbolNames::new(module, "kernel"), Some(Temperature::Cold)),
            callees: FxHashMap::default(),
        })
    }
}

impl Lowering<'_> {
    /// A new buffer, filled by `formula`.
    pub(super) fn compute(&mut self, formula: Formula, inputs: &[Value], shape: &[u64]) -> Value {
        let output = self.allocate(shape);
        let builder = &mut self.builder;
        let is_one_store = formula == Formula::Number && shape.is_empty();
        let is_short = |extents: Shape| extents.iter().product::<u64>() <= LONGEST_SHORT_LOOP;
        let is_worth_sharing = !is_one_store && is_short(formula.extents(builder, inputs, output));
        let Some(shared) = self.shared_loops.as_mut().filter(|_| is_worth_sharing) else {
            formula.fill(builder, inputs, output);
            return output;
        };

        // With at most two inputs, a repeated one is adjacent.
        let mut arguments = SmallVec::<Value, 4>::from(inputs);
        arguments.dedup();
        arguments.push(output);
        let kind = (formula, arguments.iter().map(|&argument| builder.type_of(argument)).collect());
        if let Some((callee, order)) = shared.callees.get(&kind) {
            func::call(builder, *callee, order.iter().map(|&index| arguments[index]));
        } else {
            let before = builder.last_op(self.body);
            formula.fill(builder, inputs, output);
            let added: Vec<Op> =
                std::iter::successors(before, |&op| builder.next_op(op)).skip(1).collect();
            let is_output = |argument, _: &Arguments| argument == output;
            let Extracted { call, callee } =
                shared.extractor.extract(builder, self.function, &added, is_output);
            let index_of = |passed| arguments.iter().position(|&argument| argument == passed);
            let order = builder.operands(call).filter_map(index_of);
            shared.callees.insert(kind, (callee, order.collect()));
        }
        output
    }
}
