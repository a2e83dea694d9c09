//! The tosa ops for each toy op that computes a tensor.

use ir_core::{NewOp, Op, OpDef, Shape, Type, Value, ValueMap};
use itertools::Itertools;
use tosa::ops;
use toy_ir::dialect::{self as toy, Concat, Constant, Range, Reduction, Transpose};

use crate::builder::{TosaBuilder, broadcast, shape_of};
use crate::indexing;

/// The element-wise ops that TOSA has too.
static COUNTERPARTS: &[(&OpDef, &OpDef)] = &[
    (&toy::ADD, &ops::ADD),
    (&toy::SUB, &ops::SUB),
    (&toy::MUL, &ops::MUL),
    (&toy::NEG, &ops::NEGATE),
    (&toy::MAXIMUM, &ops::MAXIMUM),
    (&toy::MINIMUM, &ops::MINIMUM),
    (&toy::ABS, &ops::ABS),
    (&toy::FLOOR, &ops::FLOOR),
    (&toy::EXP, &ops::EXP),
    (&toy::LOG, &ops::LOG),
    (&toy::TANH, &ops::TANH),
    (&toy::SIN, &ops::SIN),
    (&toy::COS, &ops::COS),
    (&toy::ERF, &ops::ERF),
];

/// What `op` gives, where `tensors` stand for its operands. `None` if TOSA has no way to compute it.
pub fn equivalent(b: &mut TosaBuilder, op: Op, tensors: &ValueMap) -> Option<Value> {
    let shape = &shape_of(b, b.results(op).next()?);
    let inputs = &b.operands(op).map(|operand| tensors.get(operand)).collect_vec();
    Some(match b.def(op) {
        _ if let Some(Constant { elements, .. }) = b.view(op) => {
            let numbers = b.numbers(elements).map(|number| number as f32).collect_vec();
            b.constant(shape, &numbers)
        }
        _ if let Some(Range { start }) = b.view(op) => {
            b.constant(shape, &(0..shape[0]).map(|step| (start + step as f64) as f32).collect_vec())
        }
        _ if let Some(Transpose { permutation, .. }) = b.view(op) => {
            b.transpose(inputs[0], &permutation)
        }
        _ if let Some(Concat { inputs: joined, axis }) = b.view(op) => {
            b.concat(&inputs[..joined.len()], axis)
        }
        _ if let Some(Reduction { axis, .. }) = b.view(op) => {
            let reduced = reduce(b, b.def(op), inputs[0], axis)?;
            b.reshape(reduced, shape)
        }
        _ if let Some(subscripted) = b.view(op) => indexing::equivalent(b, &subscripted, tensors)?,
        def if *def == toy::STACK => {
            let layers = inputs.iter().map(|&input| b.with_rank(input, shape.len())).collect_vec();
            b.concat(&layers, 0)
        }
        // Either the count of elements stays, or one element fills the shape.
        def if *def == toy::CAST || *def == toy::RESHAPE => {
            let is_single = b.element_count(b.type_of(inputs[0])) == Some(1);
            let input = if is_single { b.reshape(inputs[0], &[]) } else { inputs[0] };
            b.broadcast_to(input, shape)
        }
        def if *def == toy::MATMUL => matmul(b, [inputs[0], inputs[1]], shape),
        def => elementwise(b, def, inputs)?,
    })
}

fn elementwise(b: &mut TosaBuilder, def: &OpDef, inputs: &[Value]) -> Option<Value> {
    Some(match *inputs {
        _ if let Some((_, same)) = COUNTERPARTS.iter().find(|(toy, _)| *toy == def) => {
            b.elementwise(same, inputs)
        }
        [left, right] if *def == toy::DIV => {
            let inverse = b.elementwise(&ops::RECIPROCAL, &[right]);
            b.elementwise(&ops::MUL, &[left, inverse])
        }
        [input] if *def == toy::SQRT => {
            // `x * rsqrt(x)` would be NaN at 0 and at infinity.
            let inverse = b.elementwise(&ops::RSQRT, &[input]);
            b.elementwise(&ops::RECIPROCAL, &[inverse])
        }
        [base, exponent] if *def == toy::POW => power(b, base, exponent),
        [condition, yes, no] if *def == toy::WHERE => unless_zero(b, condition, yes, no),
        [left, right] => logic(b, def, left, right)?,
        _ => return None,
    })
}

/// Toy's truth values are the numbers 0 and 1.
fn logic(b: &mut TosaBuilder, def: &OpDef, left: Value, right: Value) -> Option<Value> {
    let [one, zero] = [1.0, 0.0].map(|number| b.scalar(number));
    let (comparison, sides, results) = match def {
        _ if *def == toy::GREATER => (&ops::GREATER, [left, right], [one, zero]),
        _ if *def == toy::LESS => (&ops::GREATER, [right, left], [one, zero]),
        _ if *def == toy::GREATER_EQUAL => (&ops::GREATER_EQUAL, [left, right], [one, zero]),
        _ if *def == toy::LESS_EQUAL => (&ops::GREATER_EQUAL, [right, left], [one, zero]),
        _ if *def == toy::EQUAL => (&ops::EQUAL, [left, right], [one, zero]),
        _ if *def == toy::NOT_EQUAL => (&ops::EQUAL, [left, right], [zero, one]),
        _ if *def == toy::AND => {
            (&ops::EQUAL, [left, zero], [zero, unless_zero(b, right, one, zero)])
        }
        _ if *def == toy::OR => {
            (&ops::EQUAL, [left, zero], [unless_zero(b, right, one, zero), one])
        }
        _ => return None,
    };
    Some(b.choose(comparison, sides, results))
}

fn unless_zero(b: &mut TosaBuilder, condition: Value, yes: Value, no: Value) -> Value {
    let zero = b.scalar(0.0);
    b.choose(&ops::EQUAL, [condition, zero], [no, yes])
}

/// TOSA leaves a negative base undefined, so the sign is worked out apart.
fn power(b: &mut TosaBuilder, base: Value, exponent: Value) -> Value {
    let [zero, half, one, minus_one, nan] =
        [0.0, 0.5, 1.0, -1.0, f32::NAN].map(|number| b.scalar(number));
    let if_whole = |b: &mut TosaBuilder, number, results| {
        let floor = b.elementwise(&ops::FLOOR, &[number]);
        b.choose(&ops::EQUAL, [floor, number], results)
    };
    let halved = b.elementwise(&ops::MUL, &[exponent, half]);
    let sign = if_whole(b, halved, [one, minus_one]);
    let sign = if_whole(b, exponent, [sign, nan]);
    let sign = b.choose(&ops::GREATER, [zero, base], [sign, one]);
    let magnitude = b.elementwise(&ops::ABS, &[base]);
    let magnitude = b.elementwise(&ops::POW, &[magnitude, exponent]);
    b.elementwise(&ops::MUL, &[magnitude, sign])
}

/// TOSA multiplies two batches of matrices, which have one dimension and one length.
fn matmul(b: &mut TosaBuilder, [left, right]: [Value; 2], shape: &[u64]) -> Value {
    let left = b.with_rank(left, shape_of(b, left).len().max(2));
    let right = match shape_of(b, right)[..] {
        [depth] => b.reshape(right, &[depth, 1]),
        _ => right,
    };
    let split = |matrices| -> (Shape, [u64; 2]) {
        let shape = shape_of(b, matrices);
        let (batch, matrix) = shape.split_last_chunk().expect("it has a matrix's rank");
        (batch.into(), *matrix)
    };
    let [(left_batch, [rows, depth]), (right_batch, [_, columns])] = [left, right].map(split);
    let batch = broadcast([left_batch, right_batch]);
    let count = batch.iter().product();
    let batches = [(left, [rows, depth]), (right, [depth, columns])].map(|(matrices, matrix)| {
        let matrices = b.broadcast_to(matrices, &[&batch[..], &matrix].concat());
        b.reshape(matrices, &[count, matrix[0], matrix[1]])
    });
    let product = NewOp::new(&ops::MATMUL).operands(batches).operands(b.zero_points());
    let product = b.operator(product, Type::F32, &[count, rows, columns]);
    b.reshape(product, shape)
}

/// TOSA reduces one axis at a time, so to take all the elements they are put in a row.
fn reduce(b: &mut TosaBuilder, def: &OpDef, input: Value, axis: Option<usize>) -> Option<Value> {
    let (input, axis) = match axis {
        Some(axis) => (input, axis),
        None => (b.reshape(input, &[shape_of(b, input).iter().product()]), 0),
    };
    let mut shape = shape_of(b, input);
    if *def == toy::ARGMAX || *def == toy::ARGMIN {
        let input = if *def == toy::ARGMIN { b.elementwise(&ops::NEGATE, &[input]) } else { input };
        shape.remove(axis);
        let search = b.along(&ops::ARGMAX, &[input], axis);
        let positions = b.operator(search, Type::I32, &shape);
        return Some(b.cast(positions, Type::F32));
    }
    let reductions = [
        (&toy::SUM, &ops::REDUCE_SUM),
        (&toy::MAX, &ops::REDUCE_MAX),
        (&toy::MIN, &ops::REDUCE_MIN),
    ];
    let (_, same) = reductions.into_iter().find(|(toy, _)| *toy == def)?;
    shape[axis] = 1;
    let reduction = b.along(same, &[input], axis);
    Some(b.operator(reduction, Type::F32, &shape))
}
