//! The loop nest for one op.

use ir_core::builtin::Module;
use ir_core::{Attribute, Builder, NewOp, Op, OpDef, Traits, Type, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Lowering;
use crate::dialects::affine::{Element, loop_nest};
use crate::dialects::func;
use crate::symbol_names::SymbolNames;
use crate::transforms::extract::Extractor;

/// Among this many ops, fusing the short loops would cost more time than it saves: fused nests are
/// all different, whereas plain ones come in few kinds, which can share their machine code.
const MANY_OPS: usize = 256;
const LONGEST_SHORT_LOOP: u64 = 4096;

/// How an element of the result follows from the inputs.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Formula {
    /// This op, on the inputs' elements at the same subscripts. A scalar input has none.
    Elementwise(&'static OpDef),
    /// The input's element at the reversed subscripts.
    Reversed,
    /// The one element of the input.
    OnlyElement,
    /// The input, which is a number and not a buffer.
    Number,
}

/// In a long program, each kind of short nest is built once, as a function, and then called.
pub struct SharedLoops {
    extractor: Extractor,
    /// By formula and the types of the arguments.
    callees: FxHashMap<(Formula, SmallVec<[Type; 4]>), Attribute>,
}

impl SharedLoops {
    pub fn if_many(module: &Module, main: Op) -> Option<SharedLoops> {
        let mut ops = module.ir.body_ops(main).filter(|&op| !module.ir.has(op, Traits::CONSTANT));
        ops.nth(MANY_OPS).map(|_| SharedLoops {
            extractor: Extractor::new(SymbolNames::new(module, "kernel")),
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
        let is_worth_sharing = !is_one_store && shape.iter().product::<u64>() <= LONGEST_SHORT_LOOP;
        let Some(shared) = self.shared_loops.as_mut().filter(|_| is_worth_sharing) else {
            fill(builder, formula, inputs, output, shape);
            return output;
        };

        // Each once, in the order of first use, as the extractor has them. With at most two
        // inputs, a repeated one is adjacent.
        let mut arguments = SmallVec::<[Value; 4]>::from(inputs);
        arguments.dedup();
        arguments.push(output);
        let kind = (formula, arguments.iter().map(|&argument| builder.type_of(argument)).collect());
        if let Some(&callee) = shared.callees.get(&kind) {
            func::call(builder, callee, arguments);
        } else {
            let before = builder.last_op(self.body);
            fill(builder, formula, inputs, output, shape);
            let added: Vec<Op> =
                std::iter::successors(before, |&op| builder.next_op(op)).skip(1).collect();
            let is_output = |argument, _: &mut dyn Iterator<Item = Value>| argument == output;
            let callee = shared.extractor.extract(builder, self.function, &added, is_output);
            shared.callees.insert(kind, callee);
        }
        output
    }
}

fn fill(builder: &mut Builder, formula: Formula, inputs: &[Value], output: Value, shape: &[u64]) {
    loop_nest(builder, shape, |builder, counters| {
        let number = match formula {
            Formula::Elementwise(scalar) => elementwise(builder, scalar, inputs, counters),
            Formula::Reversed => {
                Element::at(inputs[0], counters.iter().rev().copied()).load(builder)
            }
            Formula::OnlyElement => Element::nth(builder, inputs[0], 0).load(builder),
            Formula::Number => inputs[0],
        };
        Element::at(output, counters.iter().copied()).store(builder, number);
    });
}

fn elementwise(
    builder: &mut Builder,
    scalar: &'static OpDef,
    inputs: &[Value],
    counters: &[Value],
) -> Value {
    let mut operands = SmallVec::<[Value; 2]>::new();
    for (index, &input) in inputs.iter().enumerate() {
        let rank = builder.shape(builder.type_of(input)).map_or(0, <[u64]>::len);
        operands.push(match inputs[..index].iter().position(|&earlier| earlier == input) {
            Some(earlier) => operands[earlier],
            None => Element::at(input, counters[..rank].iter().copied()).load(builder),
        });
    }
    builder.value(NewOp::new(scalar).operands(operands).result(Type::F64))
}
