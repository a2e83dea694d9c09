//! `a[...]` and `a[...] = b`. With single numbers as indices they are slices. With tensors of them,
//! reading is a gather and writing a loop over the indices.

use ir_core::{Builder, Shape, Type, Value};
use itertools::Itertools;
use toy_ir::dialect::{Indexing, Subscript};

use super::tensors::{compute, map, only_number, rearrange, shape_of};
use crate::dialects::linalg::{self, Access, Linear, Nest};
use crate::dialects::views::{Offset, Range, Slice};
use crate::dialects::{arith, check, scf, tensor};

pub fn lower(builder: &mut Builder, indexing: &Indexing) -> Value {
    let part = Part::new(builder, indexing);
    match indexing.update {
        None if part.gathered.is_empty() => {
            let sliced = part.slice(builder, indexing.source, &[]).take(builder, &part.shape);
            let rising = Access::own(sliced, part.shape.len());
            part.reverse_falling(builder, rising)
        }
        None => part.gather(builder, indexing.source),
        Some(update) => {
            let update =
                part.reverse_falling(builder, Access::broadcast(builder, update, &part.shape));
            part.scatter(builder, indexing.source, update, &[])
        }
    }
}

/// What is read or replaced.
struct Part {
    /// Each `Tensor` has been checked, and is now an `index` or a tensor of them.
    subscripts: Vec<Subscript>,
    shape: Shape,
    /// The dimensions of `shape` that come from the tensors of indices.
    gathered: std::ops::Range<usize>,
}

impl Part {
    fn new(builder: &mut Builder, indexing: &Indexing) -> Part {
        let extents = shape_of(builder, indexing.source);
        let check = |(&subscript, &extent)| match subscript {
            Subscript::Tensor(indices) => Subscript::Tensor(positions(builder, indices, extent)),
            known => known,
        };
        let subscripts = indexing.subscripts.iter().zip(&extents).map(check).collect();
        let (first, gathered) = indexing.gathered(builder);
        Part {
            subscripts,
            shape: indexing.part_shape(builder),
            gathered: first..first + gathered.len(),
        }
    }

    /// The dimensions of `shape` that come from the slices, in order.
    fn sliced(&self) -> impl Iterator<Item = usize> {
        (0..self.shape.len()).filter(|level| !self.gathered.contains(level))
    }

    /// The elements for one place among the indices, in the order in which they lie in `whole`.
    fn slice(&self, builder: &mut Builder, whole: Value, place: &[Value]) -> Slice {
        let range = |&subscript| match subscript {
            Subscript::Slice { start, step, length } => {
                let lowest = start as i64 + step.min(0) * (length as i64 - 1);
                Range {
                    offset: Offset::Static(lowest),
                    size: length,
                    stride: if length > 1 { step.abs() } else { 1 },
                }
            }
            Subscript::Fixed(position) => Range::at(Offset::Static(position as i64), 1),
            Subscript::Tensor(positions) => {
                Range::at(Offset::Dynamic(self.position(builder, positions, place)), 1)
            }
        };
        Slice { whole, ranges: self.subscripts.iter().map(range).collect() }
    }

    /// `place` has a counter along each of the gathered dimensions.
    fn position(&self, builder: &mut Builder, positions: Value, place: &[Value]) -> Value {
        if builder.type_of(positions) == Type::INDEX {
            return positions;
        }
        let access = Access::broadcast(builder, positions, &self.shape[self.gathered.clone()]);
        let subscripts = access
            .subscripts
            .iter()
            .map(|each| each.evaluate(builder, |_, level| place[level]))
            .collect_vec();
        tensor::extract(builder, positions, subscripts)
    }

    /// MLIR's slices only rise, so a falling one is a rising one and a reversal.
    fn reverse_falling(&self, builder: &mut Builder, input: Access) -> Value {
        let mut counters = (0..self.shape.len()).map(Linear::counter).collect_vec();
        let slices = self.subscripts.iter().filter(|each| matches!(each, Subscript::Slice { .. }));
        for (subscript, level) in slices.zip(self.sliced()) {
            if let Subscript::Slice { step: ..0, length, .. } = *subscript {
                counters[level] = Linear::counter(level) * -1 + (length as i64 - 1);
            }
        }
        rearrange(builder, &self.shape, input.array, input.substitute(&counters).subscripts)
    }

    fn gather(&self, builder: &mut Builder, source: Value) -> Value {
        let counters = self.gathered.clone().map(Linear::counter).collect_vec();
        let input = |subscript: &Subscript| match *subscript {
            Subscript::Tensor(positions) if tensor::is_tensor(builder, positions) => Some(
                Access::broadcast(builder, positions, &self.shape[self.gathered.clone()])
                    .substitute(&counters),
            ),
            _ => None,
        };
        let inputs = self.subscripts.iter().filter_map(input).collect();
        map(builder, &self.shape, inputs, |inner, elements| {
            let (mut sliced, mut elements) = (self.sliced(), elements.iter().copied());
            let position = |&subscript| match subscript {
                Subscript::Slice { start, step, length } => {
                    let counter =
                        Linear::counter(sliced.next().expect("each slice has a dimension"));
                    (counter * if length > 1 { step } else { 0 } + start as i64)
                        .evaluate(inner, linalg::index)
                }
                Subscript::Fixed(position) => arith::index(inner, position as i64),
                Subscript::Tensor(position) if !tensor::is_tensor(inner, position) => position,
                Subscript::Tensor(_) => {
                    elements.next().expect("each tensor of indices is an input")
                }
            };
            let subscripts = self.subscripts.iter().map(position).collect_vec();
            tensor::extract(inner, source, subscripts)
        })
    }

    /// Goes through the indices in order, so of repeated ones the last wins. `place` has the counters
    /// of the loops that exist so far.
    fn scatter(
        &self,
        builder: &mut Builder,
        whole: Value,
        update: Value,
        place: &[Value],
    ) -> Value {
        if let Some(level) = self.gathered.clone().nth(place.len()) {
            let bounds = scf::up_to(builder, self.shape[level], 1);
            let op = scf::counted_loop(
                builder,
                &scf::FOR,
                bounds,
                &[whole],
                |inner, counter, carried| {
                    vec![self.scatter(inner, carried[0], update, &[place, &[counter]].concat())]
                },
            );
            return builder.result(op);
        }
        let mut piece = Slice::all(builder, update);
        for (level, &counter) in self.gathered.clone().zip(place) {
            piece.ranges[level] = Range::at(Offset::Dynamic(counter), 1);
        }
        let piece =
            piece.take(builder, &self.sliced().map(|level| self.shape[level]).collect_vec());
        self.slice(builder, whole, place).replace(builder, piece)
    }
}

/// Checks indices for a dimension of `extent`, and counts them all from its start.
fn positions(builder: &mut Builder, indices: Value, extent: u64) -> Value {
    let position = |builder: &mut Builder, number| {
        let extent = extent as i64;
        let index =
            check::Integer { number, min: -extent, max: extent - 1 }.build(builder, check::INDEX);
        let [zero, extent] = [0, extent].map(|constant| arith::index(builder, constant));
        let is_negative = arith::compare(builder, "slt", [index, zero]);
        let from_end = arith::apply(builder, &arith::ADDI, &[index, extent]);
        arith::apply(builder, &arith::SELECT, &[is_negative, from_end, index])
    };
    let shape = shape_of(builder, indices);
    if shape.is_empty() {
        let number = only_number(builder, indices);
        return position(builder, number);
    }
    let output = tensor::empty(builder, &shape, Type::INDEX);
    let nest = Nest::over(builder, output, vec![Access::own(indices, shape.len())]);
    compute(builder, nest, |inner, numbers| position(inner, numbers[0]))
}
