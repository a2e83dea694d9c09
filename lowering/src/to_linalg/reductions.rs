//! The ops in which many iterations go into one element. The output starts as the number that changes
//! nothing, and the body adds a term to what it holds so far.

use ir_core::{Builder, OpDef, Value};
use toy_ir::dialect as toy;

use super::tensors::{compute, shape_of, splat};
use crate::dialects::arith::{self, ADDF, MAXIMUMF, MINIMUMF};
use crate::dialects::linalg::{self, Access, Linear, Loop, Nest};

pub fn lower(
    builder: &mut Builder,
    def: &OpDef,
    toy::Reduction { input, axis }: toy::Reduction,
    shape: &[u64],
) -> Value {
    let extents = shape_of(builder, input);
    let is_reduced = |level| axis.is_none_or(|axis| axis == level);
    let loops = extents
        .iter()
        .enumerate()
        .map(|(level, &extent)| Loop { extent, is_reduction: is_reduced(level) });
    let reduce = |builder: &mut Builder,
                  combiner,
                  inputs,
                  term: &dyn Fn(&mut Builder, &[Value]) -> Value| {
        let start = splat(builder, shape, arith::identity(combiner).expect("it combines terms"));
        let nest = Nest {
            loops: loops.clone().collect(),
            inputs,
            outputs: vec![Access::broadcast(builder, start, &extents)],
        };
        compute(builder, nest, |inner, numbers| {
            let term = term(inner, numbers);
            arith::apply(inner, combiner, &[numbers[numbers.len() - 1], term])
        })
    };
    let combiner = match def {
        def if *def == toy::SUM => &ADDF,
        def if *def == toy::MAX || *def == toy::ARGMAX => &MAXIMUMF,
        _ => &MINIMUMF,
    };
    let input = Access::own(input, extents.len());
    let result = reduce(builder, combiner, vec![input.clone()], &|_, numbers| numbers[0]);
    if *def != toy::ARGMAX && *def != toy::ARGMIN {
        return result;
    }

    // Its place is the least of those at which the extreme stands. If any is NaN, that is the extreme.
    let place = axis.map_or_else(|| Linear::position_in(&extents), Linear::counter);
    let inputs = vec![input, Access::broadcast(builder, result, &extents)];
    reduce(builder, &MINIMUMF, inputs, &|inner, numbers| {
        let tests = [("oeq", numbers[1]), ("uno", numbers[0])]
            .map(|(test, other)| arith::compare(inner, test, [numbers[0], other]));
        let is_extreme = arith::apply(inner, &arith::ORI, &tests);
        let place = place.evaluate(inner, linalg::index);
        let choices =
            [is_extreme, arith::index_to_float(inner, place), arith::float(inner, f64::INFINITY)];
        arith::apply(inner, &arith::SELECT, &choices)
    })
}

/// The loops are those of the batch, and then `i`, `k` and `j` of `c[i, j] += a[i, k] * b[k, j]`. A
/// vector on the left has no `i`, and one on the right no `j`.
pub fn matmul(builder: &mut Builder, factors: [Value; 2], shape: &[u64]) -> Value {
    let [left, right] = factors.map(|factor| shape_of(builder, factor));
    let k = shape.len() - usize::from(right.len() > 1);
    let batch = k - usize::from(left.len() > 1);
    let mut loops = Loop::parallel(shape);
    loops.insert(k, Loop { extent: left[left.len() - 1], is_reduction: true });

    let access = |array, own: &[u64], levels: std::ops::Range<usize>| {
        let outer = &own[..own.len() - levels.len()];
        let subscript =
            |(&extent, level)| if extent == 1 { Linear::default() } else { Linear::counter(level) };
        let subscripts = outer
            .iter()
            .zip(batch - outer.len()..)
            .map(subscript)
            .chain(levels.map(Linear::counter));
        Access { array, subscripts: subscripts.collect() }
    };
    let inputs =
        vec![access(factors[0], &left, batch..k + 1), access(factors[1], &right, k..loops.len())];
    let subscripts = (0..loops.len()).filter(|&level| level != k).map(Linear::counter).collect();
    let outputs = vec![Access { array: splat(builder, shape, 0.0), subscripts }];
    compute(builder, Nest { loops, inputs, outputs }, |inner, numbers| {
        let term = arith::apply_contracting(inner, &arith::MULF, [numbers[0], numbers[1]]);
        arith::apply_contracting(inner, &ADDF, [numbers[2], term])
    })
}
