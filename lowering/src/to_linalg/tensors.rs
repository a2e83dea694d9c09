//! The few ways of making a tensor, from which all the ops are built.

use ir_core::{Builder, Ir, Shape, Type, Value};
use itertools::Itertools;
use toy_ir::dialect::Constant;

use crate::dialects::layout::Layout;
use crate::dialects::linalg::{Access, Linear, Nest};
use crate::dialects::{arith, check, tensor};

pub fn shape_of(ir: &Ir, tensor: Value) -> Shape {
    Layout::of(ir, tensor).shape
}

/// A tensor of `shape`, each of whose elements `body` makes from one of each input's.
pub fn map(
    builder: &mut Builder,
    shape: &[u64],
    inputs: Vec<Access>,
    body: impl FnOnce(&mut Builder, &[Value]) -> Value,
) -> Value {
    let output = tensor::empty(builder, shape, Type::F64);
    compute(builder, Nest::over(builder, output, inputs), body)
}

/// A tensor of `shape` whose element `i, j` is the input's at these subscripts.
pub fn rearrange(
    builder: &mut Builder,
    shape: &[u64],
    input: Value,
    subscripts: impl IntoIterator<Item = Linear>,
) -> Value {
    let input = Access { array: input, subscripts: subscripts.into_iter().collect() };
    if input == Access::own(input.array, shape.len()) && *shape_of(builder, input.array) == *shape {
        return input.array;
    }
    map(builder, shape, vec![input], |_, numbers| numbers[0])
}

/// Builds a nest of one output. An input that is one number throughout is used as that number.
pub fn compute(
    builder: &mut Builder,
    mut nest: Nest,
    body: impl FnOnce(&mut Builder, &[Value]) -> Value,
) -> Value {
    let mut number = |input: &Access| Some(arith::float(builder, as_splat(builder, input.array)?));
    let constants = nest.inputs.iter().map(&mut number).collect_vec();
    nest.inputs.retain(|input| as_splat(builder, input.array).is_none());
    let op = nest.build(builder, |inner, elements| {
        let mut elements = elements.iter().copied();
        let mut numbers = constants
            .iter()
            .filter_map(|constant| constant.or_else(|| elements.next()))
            .collect_vec();
        numbers.extend(elements);
        vec![body(inner, &numbers)]
    });
    builder.result(op)
}

pub fn splat(builder: &mut Builder, shape: &[u64], number: f64) -> Value {
    let ty = builder.tensor_type(shape);
    let value = builder.dense_attribute(ty, &[number]);
    arith::constant(builder, value)
}

/// The number in a tensor of one element.
pub fn only_number(builder: &mut Builder, tensor: Value) -> Value {
    if let Some(number) = as_splat(builder, tensor) {
        return arith::float(builder, number);
    }
    let zeros = shape_of(builder, tensor).iter().map(|_| arith::index(builder, 0)).collect_vec();
    tensor::extract(builder, tensor, zeros)
}

/// The same as an index, which must turn out to be from `min` to 2^53.
pub fn only_integer(builder: &mut Builder, tensor: Value, min: i64, what: &str) -> Value {
    let check = check::Integer { number: only_number(builder, tensor), min, max: check::MAX_EXACT };
    match check.constant(builder) {
        Some(known) => arith::index(builder, known),
        None => check.build(builder, what),
    }
}

fn as_splat(ir: &Ir, tensor: Value) -> Option<f64> {
    ir.splat(ir.producer::<Constant>(tensor)?.elements)
}
