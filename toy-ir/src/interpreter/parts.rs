//! Reads and replaces the part of a tensor that subscripts pick.

use ir_core::{Ir, Mismatch, Op, Shape};
use ndarray::{ArrayBase, Axis, Dimension, IxDyn, RawData, Slice};
use smallvec::SmallVec;

use super::tensor::{Tensor, dimensions, reshaped, shape_of};
use crate::dialect::indexing::wrap_index;
use crate::dialect::{Indexing, Subscript};

/// A part that shares its source's elements makes the next update copy the source. So a part is
/// copied if the source is this many times larger, which bounds what such an update wastes.
const MIN_RATIO_TO_COPY: usize = 64;

pub struct Part {
    subscripts: SmallVec<Subscript, 4>,
    shape: IxDyn,
    /// Where the dimensions with index tensors begin, once the fixed ones are gone.
    axis: Axis,
    /// As `shape`, but with the index tensors' dimensions flattened into one.
    flat_shape: IxDyn,
    /// For each index tensor, its elements after broadcasting, counted from the first.
    positions: Vec<Vec<usize>>,
}

impl Part {
    pub fn new(ir: &Ir, op: Op, indexing: &Indexing, inputs: &[Tensor]) -> Result<Part, Mismatch> {
        let position = |value| ir.operands(op).position(|each| each == value).unwrap_or_default();
        let shapes: SmallVec<Shape, 2> = inputs.iter().map(shape_of).collect();
        let (at, gathered) = indexing.gather(|value| &shapes[position(value)])?;
        let paired = dimensions(&gathered)?;
        let mut positions = Vec::new();
        for (&subscript, &extent) in indexing.subscripts.iter().zip(&shapes[0]) {
            let Subscript::Tensor(index) = subscript else { continue };
            let indices = inputs[position(index)].broadcast(paired.clone()).into_iter().flatten();
            let wrapped = indices.map(|&index| wrap_index(index, extent).map(|at| at as usize));
            positions.push(wrapped.collect::<Result<_, _>>()?);
        }
        Ok(Part {
            subscripts: indexing.subscripts.clone(),
            flat_shape: dimensions(&indexing.part_around((at, [paired.size() as u64].into())))?,
            shape: dimensions(&indexing.part_around((at, gathered)))?,
            axis: Axis(at),
            positions,
        })
    }

    pub fn read(self, source: Tensor) -> Tensor {
        let whole = source.len();
        let sliced = self.sliced(source);
        if self.positions.is_empty() {
            let is_small = sliced.len() <= whole / MIN_RATIO_TO_COPY;
            return if is_small { sliced.to_owned().into() } else { sliced };
        }
        let mut part = Tensor::zeros(self.flat_shape.clone());
        for (pair, mut piece) in part.axis_iter_mut(self.axis).enumerate() {
            piece.assign(&self.picked(sliced.view(), pair));
        }
        reshaped(part, self.shape)
    }

    /// Copies `source` only if something else still holds it.
    pub fn replace(self, mut source: Tensor, mut value: Tensor) -> Tensor {
        while value.ndim() > self.shape.ndim() {
            value.index_axis_inplace(Axis(0), 0);
        }
        let mut sliced = self.sliced(source.view_mut());
        if self.positions.is_empty() {
            sliced.assign(&value);
            return source;
        }
        let stretched = value.broadcast(self.shape.clone()).expect("the value fits the part");
        let pieces = stretched.to_shape(self.flat_shape.clone()).expect("no element is lost");
        for (pair, piece) in pieces.axis_iter(self.axis).enumerate() {
            self.picked(sliced.view_mut(), pair).assign(&piece);
        }
        source
    }

    /// Applies the slices and the fixed indices.
    fn sliced<S: RawData>(&self, mut tensor: ArrayBase<S, IxDyn>) -> ArrayBase<S, IxDyn> {
        for (dimension, &subscript) in self.subscripts.iter().enumerate().rev() {
            match subscript {
                Subscript::Slice { start, step, length } => {
                    let (first, step) = (start as isize, step as isize);
                    let last = first + (length as isize - 1) * step;
                    let slice = Slice::new(first.min(last), Some(first.max(last) + 1), step);
                    tensor.slice_axis_inplace(Axis(dimension), slice);
                }
                Subscript::Fixed(index) => {
                    tensor.index_axis_inplace(Axis(dimension), index as usize)
                }
                Subscript::Tensor(_) => {}
            }
        }
        tensor
    }

    /// Applies one element of each index tensor.
    fn picked<S: RawData>(
        &self,
        mut tensor: ArrayBase<S, IxDyn>,
        pair: usize,
    ) -> ArrayBase<S, IxDyn> {
        self.positions.iter().for_each(|each| tensor.index_axis_inplace(self.axis, each[pair]));
        tensor
    }
}
