//! A `linalg.generic` without its body, as passes describe one that they want to build.

use ir_core::{AffineMap, Builder, Ir, NewOp, Op, Place, Shape, Type, Value};
use itertools::Itertools;
use smallvec::SmallVec;

use super::linear::Linear;
use super::ops::{self, GENERIC, INDEX, ITERATORS, MAPS, SEGMENTS, YIELD};
use crate::dialects::layout::{Layout, Strided};
use crate::dialects::views::{Offset, Range, Slice};
use crate::dialects::{memref, tensor};

// ANCHOR: nest
#[derive(Clone)]
pub struct Nest {
    /// Outermost first.
    pub loops: SmallVec<Loop, 4>,
    pub inputs: Vec<Access>,
    pub outputs: Vec<Access>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Loop {
    pub extent: u64,
    /// Whether its iterations all go into the same elements of the outputs, in any order.
    pub is_reduction: bool,
}

/// The element of a tensor or a buffer that each iteration touches.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Access {
    pub array: Value,
    pub subscripts: Subscripts,
}
// ANCHOR_END: nest

pub type Subscripts = SmallVec<Linear, 3>;

impl Loop {
    pub fn parallel(shape: &[u64]) -> SmallVec<Loop, 4> {
        shape.iter().map(|&extent| Loop { extent, is_reduction: false }).collect()
    }
}

impl Access {
    /// Iteration `i, j` touches element `i, j`.
    pub fn own(array: Value, rank: usize) -> Access {
        Access { array, subscripts: (0..rank).map(Linear::counter).collect() }
    }

    /// NumPy's rule: the dimensions follow the last of `extents`, but one of extent 1 stands still.
    pub fn broadcast(ir: &Ir, array: Value, extents: &[u64]) -> Access {
        let shape = Layout::of(ir, array).shape;
        let levels = extents.len() - shape.len()..;
        let subscript = |(&extent, level)| {
            if extent == extents[level] { Linear::counter(level) } else { Linear::default() }
        };
        Access { array, subscripts: shape.iter().zip(levels).map(subscript).collect() }
    }

    /// With `counters[n]` in place of the counter of level `n`.
    pub fn substitute(&self, counters: &[Linear]) -> Access {
        Access {
            array: self.array,
            subscripts: self.subscripts.iter().map(|each| each.substitute(counters)).collect(),
        }
    }

    /// Whether the loop at `level` moves it.
    pub fn follows(&self, level: usize) -> bool {
        self.subscripts.iter().any(|subscript| subscript.factor(level) != 0)
    }

    /// How many elements a step of the loop at `level` moves it.
    pub fn stride(&self, ir: &Ir, level: usize) -> i64 {
        let strides = Layout::of(ir, self.array).strides();
        self.subscripts
            .iter()
            .zip(strides)
            .map(|(subscript, stride)| subscript.factor(level) * stride)
            .sum()
    }

    /// MLIR wants a counter to run through all of its dimension, so `a[2 * i + 1]` becomes `b[i]` of
    /// a slice.
    fn fitted(&self, builder: &mut Builder, loops: &[Loop]) -> Access {
        let (mut slice, mut subscripts) =
            (Slice::all(builder, self.array), self.subscripts.clone());
        for (range, subscript) in slice.ranges.iter_mut().zip(&mut subscripts) {
            if let Ok((level, stride @ 1..)) = subscript.terms().exactly_one().map_err(drop) {
                *range = Range {
                    offset: Offset::Static(subscript.constant),
                    size: loops[level].extent,
                    stride,
                };
                *subscript = Linear::counter(level);
            }
        }
        Access { array: slice.take(builder, &slice.sizes()), subscripts }
    }
}

impl Nest {
    /// Parallel loops over all of `output`.
    pub fn over(ir: &Ir, output: Value, inputs: Vec<Access>) -> Nest {
        let shape = Layout::of(ir, output).shape;
        Nest {
            loops: Loop::parallel(&shape),
            inputs,
            outputs: vec![Access::own(output, shape.len())],
        }
    }

    pub fn extents(&self) -> Shape {
        self.loops.iter().map(|each| each.extent).collect()
    }

    pub fn iterations(&self) -> u64 {
        self.loops.iter().map(|each| each.extent).fold(1, u64::saturating_mul)
    }

    pub fn is_parallel(&self) -> bool {
        self.loops.iter().all(|each| !each.is_reduction)
    }

    /// The inputs, and then the outputs.
    pub fn accesses(&self) -> impl Iterator<Item = &Access> + Clone {
        self.inputs.iter().chain(&self.outputs)
    }

    pub fn accesses_mut(&mut self) -> impl Iterator<Item = &mut Access> {
        self.inputs.iter_mut().chain(&mut self.outputs)
    }

    /// Inserts the op. `body` takes an element for each of the `accesses`, and gives one for each
    /// output.
    pub fn build(
        &self,
        builder: &mut Builder,
        body: impl FnOnce(&mut Builder, &[Value]) -> Vec<Value>,
    ) -> Op {
        // What is read twice, as in `a * a`, is one operand.
        let mut inputs = indexmap::IndexSet::with_hasher(rustc_hash::FxBuildHasher);
        let positions: SmallVec<usize, 4> =
            self.inputs.iter().map(|input| inputs.insert_full(input).0).collect();
        let mut operands = inputs
            .into_iter()
            .chain(&self.outputs)
            .map(|each| each.fitted(builder, &self.loops))
            .collect_vec();
        for level in 0..self.loops.len() {
            if !operands
                .iter()
                .flat_map(|each| &each.subscripts)
                .any(|each| each.as_counter() == Some(level))
            {
                operands.insert(operands.len() - self.outputs.len(), self.measure(builder, level));
            }
        }
        let first_output = operands.len() - self.outputs.len();

        let layouts = operands.iter().map(|each| Layout::of(builder, each.array)).collect_vec();
        let elements = layouts.iter().map(|layout| layout.element).collect_vec();
        let (region, block) = builder.ir.new_body(&elements, builder.location);
        let map = |each: &Access| {
            AffineMap::of_dimensions(
                self.loops.len(),
                each.subscripts.iter().map(Linear::to_affine),
            )
        };
        let maps = operands.iter().map(|each| builder.affine_map_attribute(map(each))).collect();
        let iterators =
            self.loops.iter().map(|each| ops::iterator(builder, each.is_reduction)).collect();
        let results = self
            .outputs
            .iter()
            .filter(|_| !layouts[0].is_buffer)
            .map(|each| builder.type_of(each.array));
        let op = NewOp::new(&GENERIC)
            .results(results)
            .operands(operands.iter().map(|each| each.array))
            .property(MAPS, builder.array_attribute(maps))
            .property(ITERATORS, builder.array_attribute(iterators))
            .property(SEGMENTS, ops::segments(builder, first_output, self.outputs.len()));
        let op = builder.insert(op.region(region));

        let arguments = builder.arguments(block);
        let numbers = positions
            .into_iter()
            .chain(first_output..operands.len())
            .map(|each| arguments.at(each))
            .collect_vec();
        let mut inner = builder.at(Place::End(block));
        let yielded = body(&mut inner, &numbers);
        inner.insert(NewOp::new(&YIELD).operands(yielded));
        op
    }

    /// An input that takes no memory, and only tells the extent of a loop that no other operand does.
    fn measure(&self, builder: &mut Builder, level: usize) -> Access {
        let (model, shape) = (self.outputs[0].array, [self.loops[level].extent]);
        let array = match Layout::of(builder, model).is_buffer {
            false => tensor::empty(builder, &shape, Type::F64),
            true => {
                let strided = Some(Strided { strides: [0].into(), offset: Some(0) });
                let ty =
                    Layout { is_buffer: true, shape: shape.into(), element: Type::F64, strided }
                        .to_type(builder);
                let cell = builder.memref_type(&[], Type::F64);
                let cell = builder.value(NewOp::new(&memref::ALLOCA).result(cell));
                builder.value(NewOp::new(&memref::REINTERPRET_CAST).operands([cell]).result(ty))
            }
        };
        Access { array, subscripts: [Linear::counter(level)].into() }
    }
}

/// In a body, the counter of the loop at `level`.
pub fn index(builder: &mut Builder, level: usize) -> Value {
    let level = builder.integer_attribute(level as i64, Type::I64);
    builder.value(NewOp::new(&INDEX).property("dim", level).result(Type::INDEX))
}

pub fn copy(builder: &mut Builder, from: Value, to: Value) -> Op {
    let input = Access::own(from, Layout::of(builder, from).shape.len());
    Nest::over(builder, to, vec![input]).build(builder, |_, numbers| vec![numbers[0]])
}

pub fn fill(builder: &mut Builder, number: Value, array: Value) -> Op {
    Nest::over(builder, array, Vec::new()).build(builder, |_, _| vec![number])
}
