//! A `linalg.generic` that exists, as passes read one.

use std::ops::Deref;

use ir_core::{Block, Builder, Ir, NewOp, Op, OpDef, OpView, Value};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::nest::{Access, Loop, Nest};
use super::ops::{GENERIC, INDEX, Structure};
use crate::dialects::{arith, scf};

/// It dereferences to its [`Nest`], which leaves out the inputs that the body does not use.
#[derive(Clone)]
pub struct Generic {
    pub op: Op,
    pub nest: Nest,
    pub body: Block,
    /// The body's element for each of the nest's `accesses`.
    pub elements: Vec<Value>,
}

/// How a reduction adds a term to an output: `def(so_far, term)`.
#[derive(Clone, Copy)]
pub struct Combiner {
    pub def: &'static OpDef,
    pub identity: f64,
}

impl OpView for Generic {
    fn of(ir: &Ir, op: Op) -> Option<Generic> {
        let body = ir.is(op, &GENERIC).then(|| ir.body(op))??;
        let Structure { inputs, loops, operands } = Structure::of(ir, op)?;
        let loops =
            loops.into_iter().map(|(extent, is_reduction)| Loop { extent, is_reduction }).collect();
        let (mut nest, mut elements) =
            (Nest { loops, inputs: Vec::new(), outputs: Vec::new() }, Vec::new());
        for (position, ((_, subscripts), element)) in
            operands.into_iter().zip(ir.arguments(body)).enumerate()
        {
            if position >= inputs || ir.is_used(element) {
                let list = if position < inputs { &mut nest.inputs } else { &mut nest.outputs };
                list.push(Access { array: ir.operand(op, position), subscripts });
                elements.push(element);
            }
        }
        Some(Generic { op, nest, body, elements })
    }
}

impl Deref for Generic {
    type Target = Nest;

    fn deref(&self) -> &Nest {
        &self.nest
    }
}

impl Generic {
    /// The ops of the body, but its terminator.
    pub fn ops<'ir>(&self, ir: &'ir Ir) -> impl Iterator<Item = Op> + use<'ir> {
        ir.ops(self.body).filter(|&op| ir.next_op(op).is_some())
    }

    pub fn yielded(&self, ir: &Ir) -> Vec<Value> {
        scf::yielded(ir, self.body)
    }

    /// Of a verified `linalg.generic`, without reading the rest of it.
    pub fn output_count(ir: &Ir, op: Op) -> usize {
        ir.body(op).and_then(|body| ir.last_op(body)).map_or(0, |last| ir.operands(last).len())
    }

    /// Whether the body looks at what an output held before.
    pub fn reads_output(&self, ir: &Ir, output: usize) -> bool {
        ir.is_used(self.elements[self.inputs.len() + output])
    }

    /// The values from outside that the body uses: numbers, and arrays that it indexes itself.
    pub fn captures(&self, ir: &Ir) -> Vec<Value> {
        let operands = ir.ops(self.body).flat_map(|op| ir.operands(op));
        operands.filter(|&value| ir.defining_block(value) != Some(self.body)).unique().collect()
    }

    /// The source and the target, if all that it does is copy one array to another of its shape.
    pub fn as_copy(&self, ir: &Ir) -> Option<(Value, Value)> {
        let ([from], [to]) = (&self.inputs[..], &self.outputs[..]) else { return None };
        let is_own = |access: &Access| *access == Access::own(access.array, self.loops.len());
        let is_copy = is_own(from)
            && is_own(to)
            && self.ops(ir).next().is_none()
            && self.yielded(ir) == self.elements[..1];
        is_copy.then_some((from.array, to.array))
    }

    /// For each output, how its terms are combined. `None` unless all can take them in any order.
    pub fn combiners(&self, ir: &Ir) -> Option<Vec<Combiner>> {
        let combiner = |(next, &so_far): (Value, &Value)| {
            let op = ir.defining_op(next)?;
            let is_private = ir.users(so_far).eq([op]) && ir.users(next).count() == 1;
            Some(Combiner {
                def: ir.def(op),
                identity: arith::identity(ir.def(op)).filter(|_| is_private)?,
            })
        };
        self.yielded(ir)
            .into_iter()
            .zip(&self.elements[self.inputs.len()..])
            .map(combiner)
            .collect()
    }

    /// Inserts a copy of the body, for these `elements`, and gives what it yields. `counter` makes the
    /// value of a level's counter.
    pub fn evaluate(
        &self,
        builder: &mut Builder,
        elements: &[Value],
        mut counter: impl FnMut(&mut Builder, usize) -> Value,
    ) -> Vec<Value> {
        let outer_location = builder.location;
        let mut values: FxHashMap<Value, Value> =
            self.elements.iter().copied().zip(elements.iter().copied()).collect();
        let copy_of =
            |values: &FxHashMap<_, _>, value| values.get(&value).copied().unwrap_or(value);
        for op in self.ops(builder).collect_vec() {
            builder.location = builder.location(op);
            if let Some(level) =
                builder.integer_property(op, "dim").filter(|_| builder.is(op, &INDEX))
            {
                values.insert(builder.result(op), counter(builder, level as usize));
                continue;
            }
            let new = NewOp::like(builder, op)
                .operands(builder.operands(op).map(|each| copy_of(&values, each)));
            let copy = builder.insert(new.results(builder.result_types(op)));
            values.extend(builder.results(op).zip(builder.results(copy)));
        }
        builder.location = outer_location;
        self.yielded(builder).into_iter().map(|value| copy_of(&values, value)).collect()
    }

    /// Inserts an op with this body and the same loops, but the operands of `nest`. The body is moved,
    /// so the old op is left for the caller to erase.
    pub fn move_body(&self, builder: &mut Builder, nest: &Nest) -> Op {
        nest.build(builder, |inner, elements| {
            self.elements
                .iter()
                .zip(elements)
                .for_each(|(&old, &new)| inner.replace_uses(old, new));
            scf::inline_block(inner, self.body, &[])
        })
    }

    /// Replaces the op with one that has the operands of `nest`.
    pub fn replace(&self, ir: &mut Ir, nest: &Nest) -> Op {
        let new = self.move_body(&mut Builder::before(ir, self.op), nest);
        ir.replace_op(self.op, ir.results(new));
        new
    }
}
