//! The loop nest for each op that computes a tensor.

use ir_core::{Attribute, Builder, Ir, NewOp, Op, OpDef, Shape, Subscript, Type, Value};
use smallvec::SmallVec;
use toy_ir::dialect as toy;

use crate::dialects::affine::{Element, loop_nest};
use crate::dialects::{arith, memref};
use crate::elementwise;

// ANCHOR: formula
/// How an element of the result follows from the inputs.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Formula {
    /// This op, on the inputs' elements at the same subscripts.
    Elementwise(&'static OpDef),
    /// The input's element at the reversed subscripts.
    Reversed,
    /// The one element of the input.
    OnlyElement,
    /// The input, which is a number and not a buffer.
    Number,
    /// This op, over all the input's elements that are broadcast from the result's.
    Reduction(&'static OpDef),
    /// A row of one input times a column of the other.
    Product,
}
// ANCHOR_END: formula

impl Formula {
    pub fn of(ir: &Ir, op: Op) -> Option<Formula> {
        Some(match ir.def(op) {
            def if *def == toy::TRANSPOSE => Formula::Reversed,
            def if *def == toy::SUM => Formula::Reduction(&arith::ADDF),
            def if *def == toy::MAX => Formula::Reduction(&arith::MAXIMUMF),
            def if *def == toy::MATMUL => Formula::Product,
            def => Formula::Elementwise(elementwise::for_tensors(def)?.scalar),
        })
    }

    /// Of the loops that do the work, outermost first.
    pub fn extents(self, ir: &Ir, inputs: &[Value], output: Value) -> Shape {
        let shape = |buffer| memref::shape(ir, buffer);
        match self {
            Formula::Reduction(_) => shape(inputs[0]).into(),
            Formula::Product => [shape(inputs[0]), &shape(output)[1..]].concat().into(),
            _ => shape(output).into(),
        }
    }

    pub fn fill(self, builder: &mut Builder, inputs: &[Value], output: Value) {
        if let Some(start) = self.combiner().and_then(arith::identity) {
            let start = builder.float_attribute(start);
            let start = arith::constant(builder, start);
            Formula::Number.fill(builder, &[start], output);
        }
        let extents = self.extents(builder, inputs, output);
        loop_nest(builder, &extents, |builder, counters| {
            let at = |ir: &Ir, buffer| broadcast(ir, buffer, &extents, counters);
            let mut number = self.term(builder, inputs, counters, at);
            let target = match (self, counters) {
                (Formula::Product, &[row, _, column]) => Element::at(output, [row, column]),
                _ => at(builder, output),
            };
            if let Some(combiner) = self.combiner() {
                let so_far = target.load(builder);
                let combined = builder.insert(scalar_op(combiner, [so_far, number]));
                builder.annotate(combined, arith::ANY_ORDER, Attribute::UNIT);
                number = builder.result(combined);
            }
            target.store(builder, number);
        });
    }

    /// How the terms of one element are combined, if it has several.
    fn combiner(self) -> Option<&'static OpDef> {
        match self {
            Formula::Reduction(def) => Some(def),
            Formula::Product => Some(&arith::ADDF),
            _ => None,
        }
    }

    /// What one iteration computes.
    fn term(
        self,
        builder: &mut Builder,
        inputs: &[Value],
        counters: &[Value],
        at: impl Fn(&Ir, Value) -> Element,
    ) -> Value {
        match self {
            Formula::Elementwise(scalar) => {
                let mut operands = SmallVec::<Value, 2>::new();
                for (index, &input) in inputs.iter().enumerate() {
                    operands.push(match inputs[..index].iter().position(|&other| other == input) {
                        Some(earlier) => operands[earlier],
                        None => at(builder, input).load(builder),
                    });
                }
                builder.value(scalar_op(scalar, operands))
            }
            Formula::Reversed => {
                Element::at(inputs[0], counters.iter().rev().copied()).load(builder)
            }
            Formula::OnlyElement => Element::nth(builder, inputs[0], 0).load(builder),
            Formula::Number => inputs[0],
            Formula::Reduction(_) => at(builder, inputs[0]).load(builder),
            Formula::Product => {
                let load = |side: usize| {
                    Element::at(inputs[side], [counters[side], counters[side + 1]]).load(builder)
                };
                let factors = [0, 1].map(load);
                builder.value(scalar_op(&arith::MULF, factors))
            }
        }
    }
}

fn scalar_op(def: &'static OpDef, operands: impl IntoIterator<Item = Value>) -> NewOp {
    NewOp::new(def).operands(operands).result(Type::F64)
}

/// The element of `buffer` for an iteration: its dimensions follow the innermost loops, except
/// those of extent 1, which stand still.
fn broadcast(ir: &Ir, buffer: Value, extents: &[u64], counters: &[Value]) -> Element {
    let shape = memref::shape(ir, buffer);
    let loops = extents.iter().zip(counters).skip(extents.len() - shape.len());
    let subscripts = shape.iter().zip(loops).map(|(own, (extent, &counter))| match own == extent {
        true => Subscript::Variable(counter),
        false => Subscript::Constant(0),
    });
    Element { memref: buffer, subscripts: subscripts.collect() }
}
