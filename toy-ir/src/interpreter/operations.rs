//! What each op on tensors computes. Shape inference works out known values with this too.

use ir_core::{Ir, Mismatch, Op, Operands, Shape};
use ndarray::{ArrayView1, ArrayViewD, Axis, Dimension, IxDyn, Zip};
use smallvec::SmallVec;

use super::matmul::matmul;
use super::tensor::{Tensor, dimensions, filled, only_element, reshaped, shape_of};
use super::{parts, unknown_op};
use crate::dialect::{Indexing, joins, known, reductions, shapes, tensors};

pub type Inputs = SmallVec<Tensor, 2>;

/// `op` has a shape rule, which checks the inputs. An input that nothing else holds may be reused.
pub fn evaluate(ir: &Ir, op: Op, mut inputs: Inputs) -> Result<Tensor, Mismatch> {
    let owned: SmallVec<Shape, 2> = inputs.iter().map(shape_of).collect();
    let input_shapes: SmallVec<&[u64], 2> = owned.iter().map(|shape| &shape[..]).collect();
    let numbers = |position: usize| Some(inputs[position].iter().copied().collect());
    let operands = &Operands { shapes: &input_shapes, numbers: &numbers };
    let shape = dimensions(&shapes::infer(ir, op, operands)?)?;
    let axis = || reductions::reduced_axis(ir, op, operands);
    let first = &inputs[0];

    Ok(match ir.name(op) {
        "toy.add" => zip(&inputs, shape, |a, b| a + b),
        "toy.sub" => zip(&inputs, shape, |a, b| a - b),
        "toy.mul" => zip(&inputs, shape, |a, b| a * b),
        "toy.div" => zip(&inputs, shape, |a, b| a / b),
        "toy.less" => zip(&inputs, shape, |a, b| (a < b).into()),
        "toy.less_equal" => zip(&inputs, shape, |a, b| (a <= b).into()),
        "toy.greater" => zip(&inputs, shape, |a, b| (a > b).into()),
        "toy.greater_equal" => zip(&inputs, shape, |a, b| (a >= b).into()),
        "toy.equal" => zip(&inputs, shape, |a, b| (a == b).into()),
        "toy.not_equal" => zip(&inputs, shape, |a, b| (a != b).into()),
        "toy.and" => zip(&inputs, shape, |a, b| (a != 0.0 && b != 0.0).into()),
        "toy.or" => zip(&inputs, shape, |a, b| (a != 0.0 || b != 0.0).into()),
        "toy.maximum" => zip(&inputs, shape, maximum),
        "toy.minimum" => zip(&inputs, shape, minimum),
        "toy.pow" => zip(&inputs, shape, f64::powf),
        "toy.where" => choose(&inputs, shape),
        "toy.neg" => map(first, |a| -a),
        "toy.abs" => map(first, f64::abs),
        "toy.floor" => map(first, f64::floor),
        "toy.sqrt" => map(first, f64::sqrt),
        "toy.exp" => map(first, f64::exp),
        "toy.log" => map(first, f64::ln),
        "toy.tanh" => map(first, f64::tanh),
        "toy.sin" => map(first, f64::sin),
        "toy.cos" => map(first, f64::cos),
        "toy.erf" => map(first, libm::erf),

        "toy.sum" => match axis()? {
            Some(axis) => first.sum_axis(Axis(axis)).insert_axis(Axis(axis)).into(),
            None => filled(shape, vec![first.sum()]),
        },
        "toy.max" => {
            reduce(first, axis()?, |lane| lane.iter().copied().fold(-f64::INFINITY, maximum))
        }
        "toy.min" => {
            reduce(first, axis()?, |lane| lane.iter().copied().fold(f64::INFINITY, minimum))
        }
        "toy.argmax" => reduce(first, axis()?, |lane| position_of_best(lane, |a, b| a > b)),
        "toy.argmin" => reduce(first, axis()?, |lane| position_of_best(lane, |a, b| a < b)),
        "toy.matmul" => reshaped(matmul(first.view(), inputs[1].view()).into(), shape),

        "toy.cast" => first.clone(),
        "toy.reshape" => reshaped(first.clone(), shape),
        "toy.transpose" => first.clone().permuted_axes(&tensors::permutation(operands)?[..]),
        "toy.stack" => ndarray::stack(Axis(0), &views(&inputs)).expect(CHECKED).into(),
        "toy.concat" => {
            let axis = Axis(joins::concat_axis(operands)?);
            ndarray::concatenate(axis, &views(&inputs[..inputs.len() - 1])).expect(CHECKED).into()
        }
        "toy.index" | "toy.update" => {
            let indexing = Indexing::resolve(ir, op, operands)?;
            let part = parts::Part::new(ir, op, &indexing, &inputs)?;
            let update = indexing.update.and_then(|_| inputs.pop());
            match (inputs.swap_remove(0), update) {
                (source, Some(value)) => part.replace(source, value),
                (source, None) => part.read(source),
            }
        }

        "toy.range" => {
            let start = if inputs.len() == 2 { only_element(first) } else { 0.0 };
            filled(shape.clone(), (0..shape.size()).map(|index| start + index as f64).collect())
        }
        "toy.random" => {
            let seed = known::seed(only_element(&inputs[1]))?;
            filled(
                shape.clone(),
                (0..shape.size() as u64).map(|index| uniform(seed, index)).collect(),
            )
        }
        "toy.zeros" => Tensor::zeros(shape),
        _ => match crate::dialect::measure(ir.def(op), operands[0]) {
            Some(numbers) => filled(shape, numbers),
            None => return Err(unknown_op(ir, op)),
        },
    })
}

const CHECKED: &str = "the shape rule has checked the inputs";

fn map(input: &Tensor, function: impl Fn(f64) -> f64) -> Tensor {
    input.mapv(function).into()
}

fn zip(inputs: &[Tensor], shape: IxDyn, function: impl Fn(f64, f64) -> f64) -> Tensor {
    let (left, right) = (&inputs[0], &inputs[1]);
    // Beside a scalar, the other side is walked as one run, which the compiler can vectorize.
    match (left.ndim(), right.ndim()) {
        (_, 0) => {
            let right = only_element(right);
            map(left, |left| function(left, right))
        }
        (0, _) => {
            let left = only_element(left);
            map(right, |right| function(left, right))
        }
        _ => {
            let both = Zip::from(stretched(left, &shape)).and(stretched(right, &shape));
            both.map_collect(|&left, &right| function(left, right)).into()
        }
    }
}

fn choose(inputs: &[Tensor], shape: IxDyn) -> Tensor {
    let [condition, left, right] = [0, 1, 2].map(|position| stretched(&inputs[position], &shape));
    let all = Zip::from(condition).and(left).and(right);
    all.map_collect(|&condition, &left, &right| if condition != 0.0 { left } else { right }).into()
}

fn stretched<'t>(tensor: &'t Tensor, shape: &IxDyn) -> ArrayViewD<'t, f64> {
    tensor.broadcast(shape.clone()).expect(CHECKED)
}

fn views(tensors: &[Tensor]) -> Vec<ArrayViewD<'_, f64>> {
    tensors.iter().map(|tensor| tensor.view()).collect()
}

fn reduce(input: &Tensor, axis: Option<usize>, of_lane: impl Fn(ArrayView1<f64>) -> f64) -> Tensor {
    match axis.map(Axis) {
        Some(axis) => input.map_axis(axis, of_lane).insert_axis(axis).into(),
        None => filled(IxDyn(&[]), vec![of_lane(input.flatten().view())]),
    }
}

/// As IEEE 754 has it: a NaN wins, and 0 beats -0.
fn maximum(a: f64, b: f64) -> f64 {
    if a.is_nan() || b.is_nan() { f64::NAN } else { std::cmp::max_by(a, b, f64::total_cmp) }
}

fn minimum(a: f64, b: f64) -> f64 {
    -maximum(-a, -b)
}

/// The first NaN, or else the first that no other beats.
fn position_of_best(lane: ArrayView1<f64>, beats: impl Fn(f64, f64) -> bool) -> f64 {
    let best = lane.iter().copied().enumerate().reduce(|best, next| {
        if !best.1.is_nan() && (next.1.is_nan() || beats(next.1, best.1)) { next } else { best }
    });
    best.map_or(0.0, |(position, _)| position as f64)
}

/// Output `index` of SplitMix64, scaled to [0, 1).
fn uniform(seed: u64, index: u64) -> f64 {
    let mut bits = seed.wrapping_add((index + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15));
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    ((bits ^ (bits >> 31)) >> 11) as f64 / (1u64 << 53) as f64
}
