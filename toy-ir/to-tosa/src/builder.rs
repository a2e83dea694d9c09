//! Builds single tosa ops, with the operands and the equal ranks that TOSA asks for.

use std::ops::{Deref, DerefMut};

use ir_core::{Attribute, AttributeData, Builder, Ir, NewOp, OpDef, Shape, Type, Value};
use itertools::Itertools;
use tosa::{Level, ops};

/// It dereferences to the [`Builder`].
pub struct TosaBuilder<'ir>(pub Builder<'ir>);

/// For a tensor that has passed the check of the limits, or stands for one.
pub fn shape_of(ir: &Ir, tensor: Value) -> Shape {
    ir.shape(ir.type_of(tensor)).unwrap_or_default().into()
}

impl TosaBuilder<'_> {
    /// The inputs are broadcast as in NumPy.
    pub fn elementwise(&mut self, def: &'static OpDef, inputs: &[Value]) -> Value {
        let shape = broadcast(inputs.iter().map(|&input| shape_of(self, input)));
        let mut operands =
            inputs.iter().map(|&input| self.with_rank(input, shape.len())).collect_vec();
        let compares = [&ops::EQUAL, &ops::GREATER, &ops::GREATER_EQUAL].contains(&def);
        let element = if compares { Type::I1 } else { self.element_of(inputs[inputs.len() - 1]) };
        if *def == ops::MUL {
            // Only quantized products are shifted.
            operands.push(self.integers(Type::I8, &[1], &[0]));
        } else if *def == ops::NEGATE {
            operands.extend(self.zero_points());
        }
        self.operator(NewOp::new(def).operands(operands), element, &shape)
    }

    /// The first of the two results where the comparison holds, and the second elsewhere.
    pub fn choose(
        &mut self,
        comparison: &'static OpDef,
        sides: [Value; 2],
        [yes, no]: [Value; 2],
    ) -> Value {
        let holds = self.elementwise(comparison, &sides);
        self.elementwise(&ops::SELECT, &[holds, yes, no])
    }

    pub fn cast(&mut self, input: Value, element: Type) -> Value {
        self.operator(NewOp::new(&ops::CAST).operands([input]), element, &shape_of(self, input))
    }

    /// Repeats the elements, by multiplying with ones.
    pub fn broadcast_to(&mut self, input: Value, shape: &[u64]) -> Value {
        if self.element_count(self.type_of(input)) == Some(shape.iter().product()) {
            return self.reshape(input, shape);
        }
        let ones = match self.element_of(input) {
            Type::F32 => self.constant(shape, &[1.0]),
            integer => self.integers(integer, shape, &[1]),
        };
        self.elementwise(&ops::MUL, &[input, ones])
    }

    pub fn reshape(&mut self, input: Value, shape: &[u64]) -> Value {
        if *shape_of(self, input) == *shape {
            return input;
        }
        let extents = self.extents(shape);
        self.moved(NewOp::new(&ops::RESHAPE).operands([input, extents]), input, shape)
    }

    pub fn transpose(&mut self, input: Value, order: &[usize]) -> Value {
        if order.is_sorted() {
            return input;
        }
        let own = shape_of(self, input);
        let shape = order.iter().map(|&axis| own[axis]).collect_vec();
        let values = order.iter().map(|&axis| axis as i64).collect();
        let order = self.intern_attribute(AttributeData::Integers { element: Type::I32, values });
        self.moved(
            NewOp::new(&ops::TRANSPOSE).operands([input]).property("perms", order),
            input,
            &shape,
        )
    }

    pub fn slice(&mut self, input: Value, start: &[u64], shape: &[u64]) -> Value {
        if *shape_of(self, input) == *shape {
            return input;
        }
        let operands = [input, self.extents(start), self.extents(shape)];
        self.moved(NewOp::new(&ops::SLICE).operands(operands), input, shape)
    }

    pub fn reverse(&mut self, input: Value, axis: usize) -> Value {
        let reverse = self.along(&ops::REVERSE, &[input], axis);
        self.moved(reverse, input, &shape_of(self, input))
    }

    pub fn concat(&mut self, inputs: &[Value], axis: usize) -> Value {
        const MAX_OPERANDS: usize = Level::EIGHT_K.max_list_length;
        if let &[only] = inputs {
            return only;
        } else if inputs.len() > MAX_OPERANDS {
            let groups =
                inputs.chunks(MAX_OPERANDS).map(|group| self.concat(group, axis)).collect_vec();
            return self.concat(&groups, axis);
        }
        let mut shape = shape_of(self, inputs[0]);
        shape[axis] = inputs.iter().map(|&input| shape_of(self, input)[axis]).sum();
        let concat = self.along(&ops::CONCAT, inputs, axis);
        self.moved(concat, inputs[0], &shape)
    }

    /// An op with the property `axis`, yet to be inserted.
    pub fn along(&mut self, def: &'static OpDef, inputs: &[Value], axis: usize) -> NewOp {
        let axis = self.integer_attribute(axis as i64, Type::I32);
        NewOp::new(def).operands(inputs.iter().copied()).property("axis", axis)
    }

    /// Only quantized integers have others.
    pub fn zero_points(&mut self) -> [Value; 2] {
        [self.constant(&[1], &[0.0]); 2]
    }

    pub fn scalar(&mut self, number: f32) -> Value {
        self.constant(&[], &[number])
    }

    /// One number fills any shape.
    pub fn constant(&mut self, shape: &[u64], numbers: &[f32]) -> Value {
        let ty = self.tensor_of(shape, Type::F32);
        let values = self.dense_f32_attribute(ty, numbers);
        self.literal(&ops::CONST, values, ty)
    }

    pub fn integers(&mut self, element: Type, shape: &[u64], numbers: &[i64]) -> Value {
        let ty = self.tensor_of(shape, element);
        let values = self.dense_integer_attribute(ty, numbers);
        self.literal(&ops::CONST, values, ty)
    }

    pub fn operator(&mut self, new: NewOp, element: Type, shape: &[u64]) -> Value {
        let ty = self.tensor_of(shape, element);
        self.value(new.result(ty))
    }

    /// Inserts an op whose elements are those of `input`.
    fn moved(&mut self, new: NewOp, input: Value, shape: &[u64]) -> Value {
        self.operator(new, self.element_of(input), shape)
    }

    /// Puts dimensions of 1 in front, which NumPy's broadcasting does by itself and TOSA's does not.
    pub fn with_rank(&mut self, input: Value, rank: usize) -> Value {
        let own = shape_of(self, input);
        self.reshape(input, &[&vec![1; rank - own.len()], &own[..]].concat())
    }

    fn element_of(&self, tensor: Value) -> Type {
        self.element_type(self.type_of(tensor)).expect("every value here is a tensor")
    }

    fn extents(&mut self, shape: &[u64]) -> Value {
        let extents = shape.iter().map(|&extent| extent as i64).collect_vec();
        let list = self.tensor_of(&[shape.len() as u64], Type::INDEX);
        let values = self.dense_integer_attribute(list, &extents);
        let ty = tosa::types::shape_type(self, shape.len());
        self.literal(&ops::CONST_SHAPE, values, ty)
    }

    fn literal(&mut self, def: &'static OpDef, values: Attribute, ty: Type) -> Value {
        self.value(NewOp::new(def).property("values", values).result(ty))
    }
}

/// For shapes that are known to fit together.
pub fn broadcast(shapes: impl IntoIterator<Item = Shape>) -> Shape {
    let mut reversed = Shape::new();
    for shape in shapes {
        reversed = reversed
            .into_iter()
            .zip_longest(shape.into_iter().rev())
            .map(|pair| pair.reduce(u64::max))
            .collect();
    }
    reversed.into_iter().rev().collect()
}

impl<'ir> Deref for TosaBuilder<'ir> {
    type Target = Builder<'ir>;

    fn deref(&self) -> &Builder<'ir> {
        &self.0
    }
}

impl DerefMut for TosaBuilder<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}
