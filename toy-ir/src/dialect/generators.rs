//! The ops that make a tensor from a few numbers, or from another's shape.
//!
//! Shape inference turns all but `toy.range` and `toy.random` into constants.

use ir_core::{Ir, Mismatch, Op, OpDef, OpView, Operands, Shape, Value};

use super::forms::{unary, with_option};
use super::known;
use super::types::SETTING;

pub static RANGE: OpDef = OpDef {
    operands: &[SETTING],
    infer_shape: Some(|_, _, operands| Ok([known::extent(bounds(operands)?.1)?].into())),
    ..with_option("toy.range", "the whole numbers from the first bound, or 0, to before the last")
};

pub static ZEROS: OpDef = OpDef {
    operands: &[SETTING],
    infer_shape: Some(|_, _, operands| known::shape(operands, 0)),
    ..unary("toy.zeros", "zeros, in the shape that the operand gives")
};

pub static RANDOM: OpDef = OpDef {
    operands: &[SETTING, SETTING],
    infer_shape: Some(random_shape),
    ..unary("toy.random", "SplitMix64's numbers in [0, 1), given a shape and a seed")
};

pub static SHAPE: OpDef = OpDef {
    infer_shape: Some(|_, _, shapes| match shapes[0].len() {
        0 => Err(Mismatch::new("a scalar has no `shape`: it would be an empty vector")
            .help("`size(a)` is the number of elements, which is 1 for a scalar")),
        rank => Ok([rank as u64].into()),
    }),
    ..unary("toy.shape", "the extents, as a vector")
};

pub static SIZE: OpDef = OpDef {
    infer_shape: Some(|_, _, _| Ok(Shape::new())),
    ..unary("toy.size", "the number of elements")
};

pub static LENGTH: OpDef = OpDef {
    infer_shape: Some(|_, _, shapes| match shapes[0] {
        [] => Err(Mismatch::new("`for` cannot go over a scalar; `range(n)` counts up to one")
            .help("write `for i in range(n) { ... }`")),
        _ => Ok(Shape::new()),
    }),
    ..unary("toy.length", "the first extent, which is how often `for x in a` goes round")
};

/// Its length is that of its result.
#[derive(Clone, Copy)]
pub struct Range {
    pub start: f64,
}

#[derive(Clone, Copy)]
pub struct Random {
    /// One element, which must turn out to be whole, and from 0 to 2^53.
    pub seed: Value,
}

impl OpView for Range {
    fn of(ir: &Ir, op: Op) -> Option<Self> {
        let (start, _) = ir.is(op, &RANGE).then(|| known::with_operands(ir, op, bounds))??.ok()?;
        Some(Range { start: start as f64 })
    }
}

impl OpView for Random {
    fn of(ir: &Ir, op: Op) -> Option<Self> {
        ir.is(op, &RANDOM).then(|| Random { seed: ir.operand(op, 1) })
    }
}

/// The elements that `def` gives for an operand of this shape, if the shape is all that it reads.
pub fn measure(def: &OpDef, shape: &[u64]) -> Option<Vec<f64>> {
    let extents = shape.iter().map(|&extent| extent as f64);
    match def {
        _ if *def == SHAPE => Some(extents.collect()),
        _ if *def == SIZE => Some(vec![extents.product()]),
        _ if *def == LENGTH => Some(extents.take(1).collect()),
        _ => None,
    }
}

/// The start and the length of a range.
fn bounds(operands: &Operands) -> Result<(i64, i64), Mismatch> {
    let bound = |position| {
        let bound = known::integer(operands, position, known::BOUND).map_err(|mismatch| {
            let help = "only directly after `in` can the bounds of a `range` vary";
            if mismatch.unknown.is_some() { mismatch.help(help) } else { mismatch }
        })?;
        known::bound(bound as f64)
    };
    let start = if operands.len() == 2 { bound(0)? } else { 0 };
    let end = bound(operands.len() - 1)?;
    if end <= start {
        return Err(Mismatch::new(format!("the range from {start} to {end} is empty"))
            .help("a tensor needs at least one element; `range(n)[::-1]` counts down"));
    }
    Ok((start, end - start))
}

fn random_shape(_: &Ir, _: Op, operands: &Operands) -> Result<Shape, Mismatch> {
    known::one_element(operands[1], known::SEED)?;
    (operands.numbers)(1).map(|seed| known::seed(seed[0])).transpose()?;
    known::shape(operands, 0)
}
