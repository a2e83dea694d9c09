//! Reading and replacing a part of a tensor.

use ir_core::{NewOp, Shape, Type, Value, ValueMap};
use itertools::Itertools;
use tosa::ops;
use toy_ir::dialect::{Indexing, Subscript};

use crate::builder::{TosaBuilder, shape_of};

/// The positions that a subscript picks along one axis, lowest first.
#[derive(Clone, Copy)]
struct Stride {
    first: u64,
    step: u64,
    length: u64,
    is_reversed: bool,
}

impl Stride {
    /// An index tensor may pick any.
    fn of(subscript: Subscript, extent: u64) -> Stride {
        let (start, step, length) = match subscript {
            Subscript::Slice { start, step, length } => (start, step, length),
            Subscript::Fixed(position) => (position, 1, 1),
            Subscript::Tensor(_) => (0, 1, extent),
        };
        let first = start.min(start.saturating_add_signed(step * (length as i64 - 1)));
        Stride { first, step: step.unsigned_abs(), length, is_reversed: step < 0 }
    }

    /// From the first position to the last.
    fn span(self) -> u64 {
        (self.length - 1) * self.step + 1
    }
}

/// `None` for an update through a tensor of indices: these may repeat, which `tosa.scatter` forbids.
pub fn equivalent(b: &mut TosaBuilder, indexing: &Indexing, tensors: &ValueMap) -> Option<Value> {
    let source = tensors.get(indexing.source);
    let subscripts = indexing.subscripts.iter().zip(shape_of(b, source));
    let strides =
        subscripts.map(|(&subscript, extent)| Stride::of(subscript, extent)).collect_vec();
    let indices =
        indexing.subscripts.iter().enumerate().filter_map(|(axis, subscript)| match subscript {
            Subscript::Tensor(index) => Some((axis, tensors.get(*index))),
            _ => None,
        });
    let (indices, part) = (indices.collect_vec(), indexing.part_shape(b));
    let Some(update) = indexing.update else {
        let sliced = slice(b, source, &strides);
        let gathered = gather(b, sliced, &indices, &indexing.gathered(b).1);
        return Some(b.reshape(gathered, &part));
    };
    if !indices.iter().all(|&(_, index)| shape_of(b, index).is_empty()) {
        return None;
    }
    let update = b.broadcast_to(tensors.get(update), &part);
    Some(replace(b, source, &strides, &indices, update))
}

fn slice(b: &mut TosaBuilder, source: Value, strides: &[Stride]) -> Value {
    let (starts, spans): (Shape, Shape) =
        strides.iter().map(|stride| (stride.first, stride.span())).unzip();
    let mut part = b.slice(source, &starts, &spans);
    for (axis, stride) in strides.iter().enumerate() {
        if stride.step > 1 {
            part = take_known(b, part, axis, (0..stride.length).map(|index| index * stride.step));
        }
        if stride.is_reversed {
            part = b.reverse(part, axis);
        }
    }
    part
}

/// Gives the right elements in the right order, but not in their shape.
fn gather(
    b: &mut TosaBuilder,
    source: Value,
    indices: &[(usize, Value)],
    gathered: &[u64],
) -> Value {
    let shape = shape_of(b, source);
    let positions = indices.iter().map(|&(axis, index)| {
        let wrapped = wrap(b, index, shape[axis]);
        (axis, b.cast(wrapped, Type::I32))
    });
    let positions = positions.collect_vec();
    // Only scalars may have slices between them, and they can be taken one by one.
    if gathered.is_empty() {
        return positions
            .into_iter()
            .fold(source, |part, (axis, position)| take(b, part, axis, position));
    }
    let (first, last) = (positions[0].0, positions[positions.len() - 1].0);
    let mut flat = positions[0].1;
    for (&(previous, _), &(axis, position)) in positions.iter().tuple_windows() {
        let scale = b.integers(
            Type::I32,
            &[],
            &[shape[previous + 1..=axis].iter().product::<u64>() as i64],
        );
        let scaled = b.elementwise(&ops::MUL, &[flat, scale]);
        flat = b.elementwise(&ops::ADD, &[scaled, position]);
    }
    let merged =
        [&shape[..first], &[shape[first..=last].iter().product()], &shape[last + 1..]].concat();
    let merged = b.reshape(source, &merged);
    take(b, merged, first, flat)
}

/// Spreads `update` over the whole of the source's shape, and chooses it where every subscript holds.
fn replace(
    b: &mut TosaBuilder,
    source: Value,
    strides: &[Stride],
    indices: &[(usize, Value)],
    update: Value,
) -> Value {
    let shape = shape_of(b, source);
    let index_at = |axis| indices.iter().find(|index| index.0 == axis).map(|index| index.1);
    let lengths = strides
        .iter()
        .enumerate()
        .map(|(axis, stride)| index_at(axis).map_or(stride.length, |_| 1));
    let lengths: Shape = lengths.collect();
    let mut spread = b.reshape(update, &lengths);
    for (axis, stride) in strides.iter().enumerate().filter(|&(axis, _)| lengths[axis] > 1) {
        let last = stride.length - 1;
        let nearest =
            (0..shape[axis]).map(|at| (at.saturating_sub(stride.first) / stride.step).min(last));
        spread = take_known(
            b,
            spread,
            axis,
            nearest.map(|at| if stride.is_reversed { last - at } else { at }),
        );
    }
    for (axis, stride) in
        strides.iter().enumerate().filter(|&(axis, _)| lengths[axis] < shape[axis])
    {
        let mut along = vec![1; shape.len()];
        along[axis] = shape[axis];
        let (marks, wanted) = match index_at(axis) {
            Some(index) => {
                ((0..shape[axis]).map(|at| at as f32).collect_vec(), wrap(b, index, shape[axis]))
            }
            None => {
                let mut marks = vec![0.0; shape[axis] as usize];
                (0..stride.length)
                    .for_each(|index| marks[(stride.first + index * stride.step) as usize] = 1.0);
                (marks, b.scalar(1.0))
            }
        };
        let marks = b.constant(&along, &marks);
        spread = b.choose(&ops::EQUAL, [marks, wanted], [spread, source]);
    }
    spread
}

/// Makes a negative index count from the end.
fn wrap(b: &mut TosaBuilder, index: Value, extent: u64) -> Value {
    let [zero, extent] = [0.0, extent as f32].map(|number| b.scalar(number));
    let from_end = b.elementwise(&ops::ADD, &[index, extent]);
    b.choose(&ops::GREATER, [zero, index], [from_end, index])
}

fn take_known(
    b: &mut TosaBuilder,
    source: Value,
    axis: usize,
    positions: impl Iterator<Item = u64>,
) -> Value {
    let positions = positions.map(|position| position as i64).collect_vec();
    if positions.iter().copied().eq(0..shape_of(b, source)[axis] as i64) {
        return source;
    }
    let positions = b.integers(Type::I32, &[positions.len() as u64], &positions);
    take(b, source, axis, positions)
}

/// As `numpy.take`, with the positions in one row.
fn take(b: &mut TosaBuilder, source: Value, axis: usize, positions: Value) -> Value {
    let mut shape = shape_of(b, source);
    let (outer, inner) = (shape[..axis].iter().product(), shape[axis + 1..].iter().product());
    let values = b.reshape(source, &[outer, shape[axis], inner]);
    shape[axis] = shape_of(b, positions).iter().product();
    let row = b.reshape(positions, &[1, shape[axis]]);
    let rows = b.broadcast_to(row, &[outer, shape[axis]]);
    let taken = b.operator(
        NewOp::new(&ops::GATHER).operands([values, rows]),
        Type::F32,
        &[outer, shape[axis], inner],
    );
    b.reshape(taken, &shape)
}
