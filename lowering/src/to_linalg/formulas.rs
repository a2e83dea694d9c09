//! The rule for each op that computes a tensor.

use ir_core::{Builder, Op, Type, Value};
use itertools::Itertools;
use toy_ir::dialect as toy;

use super::elementwise::Rule;
use super::tensors::{map, only_integer, rearrange, shape_of};
use super::{indexing, reductions};
use crate::dialects::linalg::{self, Access, Linear};
use crate::dialects::views::{self, Offset, Range, Slice};
use crate::dialects::{arith, tensor};

/// `shape` is that of the result. `None` if there is no rule.
// ANCHOR: formulas
pub fn lower(builder: &mut Builder, op: Op, shape: &[u64]) -> Option<Value> {
    let operands = builder.operands(op).collect_vec();
    Some(match builder.def(op) {
        def if let Some(rule) = Rule::of(def) => {
            let inputs =
                operands.iter().map(|&input| Access::broadcast(builder, input, shape)).collect();
            map(builder, shape, inputs, |inner, numbers| {
                rule.apply(inner, &numbers[..operands.len()])
            })
        }
        _ if let Some(toy::Transpose { input, permutation }) = builder.view(op) => {
            let levels = (0..shape.len()).sorted_by_key(|&level| permutation[level]);
            rearrange(builder, shape, input, levels.map(Linear::counter))
        }
        // ANCHOR_END: formulas
        def if *def == toy::RESHAPE || *def == toy::CAST => reshape(builder, operands[0], shape),
        def if *def == toy::MATMUL => {
            reductions::matmul(builder, [operands[0], operands[1]], shape)
        }
        def if *def == toy::STACK => join(builder, &operands, 0, shape),
        _ if let Some(toy::Concat { inputs, axis }) = builder.view(op) => {
            join(builder, &inputs, axis, shape)
        }
        def if let Some(reduction) = builder.view(op) => {
            reductions::lower(builder, def, reduction, shape)
        }
        _ if let Some(indexing) = builder.view(op) => indexing::lower(builder, &indexing),
        _ if let Some(toy::Range { start }) = builder.view(op) => range(builder, start, shape),
        _ if let Some(toy::Random { seed }) = builder.view(op) => random(builder, seed, shape),
        _ => return None,
    })
}

/// Adding or dropping dimensions of extent 1 is an index map, and so is filling from one element.
fn reshape(builder: &mut Builder, input: Value, shape: &[u64]) -> Value {
    let from = shape_of(builder, input);
    let is_long = |extent: &&u64| **extent > 1;
    if from.iter().any(|extent| is_long(&extent))
        && !from.iter().filter(is_long).eq(shape.iter().filter(is_long))
    {
        return views::reshape(builder, input, shape);
    }
    let mut levels = shape.iter().positions(|&extent| extent > 1);
    let subscripts = from.iter().map(|&extent| {
        (extent > 1).then(|| levels.next()).flatten().map_or_default(Linear::counter)
    });
    rearrange(builder, shape, input, subscripts.collect_vec())
}

/// Each input is a slice along `axis`. One that lacks that dimension is stacked.
fn join(builder: &mut Builder, inputs: &[Value], axis: usize, shape: &[u64]) -> Value {
    let (mut joined, mut offset) = (tensor::empty(builder, shape, Type::F64), 0);
    for &input in inputs {
        let part = shape_of(builder, input);
        let size = if part.len() == shape.len() { part[axis] } else { 1 };
        let mut slice = Slice::all(builder, joined);
        slice.ranges[axis] = Range::at(Offset::Static(offset), size);
        joined = slice.replace(builder, input);
        offset += size as i64;
    }
    joined
}

fn range(builder: &mut Builder, start: f64, shape: &[u64]) -> Value {
    map(builder, shape, Vec::new(), |inner, _| {
        let index = (Linear::counter(0) + start as i64).evaluate(inner, linalg::index);
        arith::index_to_float(inner, index)
    })
}

/// SplitMix64 adds a constant to its state for each output, so any element can be made by itself.
fn random(builder: &mut Builder, seed: Value, shape: &[u64]) -> Value {
    const INCREMENT: u64 = 0x9E37_79B9_7F4A_7C15;
    const MIXING: [(u64, Option<u64>); 3] =
        [(30, Some(0xBF58_476D_1CE4_E5B9)), (27, Some(0x94D0_49BB_1331_11EB)), (31, None)];
    let seed = only_integer(builder, seed, 0, toy::SEED);
    let seed = arith::convert(builder, &arith::INDEX_CAST, seed, Type::I64);
    let steps = Linear::position_in(shape) + 1;
    map(builder, shape, Vec::new(), |inner, _| {
        let with = |inner: &mut Builder, def, value, constant: u64| {
            let constant = arith::integer(inner, constant.cast_signed(), Type::I64);
            arith::apply(inner, def, &[value, constant])
        };
        let steps = steps.evaluate(inner, linalg::index);
        let steps = arith::convert(inner, &arith::INDEX_CAST, steps, Type::I64);
        let advance = with(inner, &arith::MULI, steps, INCREMENT);
        let mut bits = arith::apply(inner, &arith::ADDI, &[seed, advance]);
        for (shift, factor) in MIXING {
            let shifted = with(inner, &arith::SHRUI, bits, shift);
            bits = arith::apply(inner, &arith::XORI, &[bits, shifted]);
            bits = factor.map_or(bits, |factor| with(inner, &arith::MULI, bits, factor));
        }
        let top = with(inner, &arith::SHRUI, bits, 11);
        let factors = [
            arith::convert(inner, &arith::SITOFP, top, Type::F64),
            arith::float(inner, 2f64.powi(-53)),
        ];
        arith::apply(inner, &arith::MULF, &factors)
    })
}
