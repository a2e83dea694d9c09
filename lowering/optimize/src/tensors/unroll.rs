//! Writes out a reduction of very few terms, such as the three of a distance. It is then an
//! element-wise op, which fuses with what reads it and runs on vectors along its long loops.

use ir_core::{Builder, Ir};
use itertools::Itertools;
use lowering::dialects::layout::{Layout, subscripts_of};
use lowering::dialects::linalg::{self, Access, Generic, Linear, Loop, Nest};
use lowering::dialects::{arith, tensor};

pub fn unroll_reduction(ir: &mut Ir, generic: &Generic, max_terms: u64) {
    let terms = generic
        .loops
        .iter()
        .map(|each| if each.is_reduction { each.extent } else { 1 })
        .collect_vec();
    let count = terms.iter().copied().fold(1, u64::saturating_mul);
    let [output] = &generic.outputs[..] else { return };
    let Some(start) =
        arith::as_splat(ir, output.array).filter(|_| !generic.is_parallel() && count <= max_terms)
    else {
        return;
    };

    // The reduced loops stay, with one iteration.
    let extents = generic
        .loops
        .iter()
        .map(|each| if each.is_reduction { 1 } else { each.extent })
        .collect_vec();
    let counters_of = |term| {
        let counter = |(level, step)| {
            if terms[level] > 1 { Linear::constant(step as i64) } else { Linear::counter(level) }
        };
        subscripts_of(&terms, term).into_iter().enumerate().map(counter).collect_vec()
    };
    let steps = (0..count).map(counters_of).collect_vec();
    let inputs = steps
        .iter()
        .flat_map(|counters| generic.inputs.iter().map(|input| input.substitute(counters)))
        .collect();
    let builder = &mut Builder::before(ir, generic.op);
    let Layout { shape, element, .. } = Layout::of(builder, output.array);
    let output = Access { array: tensor::empty(builder, &shape, element), ..output.clone() };
    let start = arith::float(builder, start);
    let op = Nest { loops: Loop::parallel(&extents), inputs, outputs: vec![output] }.build(
        builder,
        |inner, elements| {
            let width = generic.inputs.len();
            steps.iter().enumerate().fold(vec![start], |so_far, (step, counters)| {
                let elements = [&elements[step * width..][..width], &so_far].concat();
                generic.evaluate(inner, &elements, |inner, level| {
                    counters[level].evaluate(inner, linalg::index)
                })
            })
        },
    );
    ir.replace_op(generic.op, ir.results(op));
}
