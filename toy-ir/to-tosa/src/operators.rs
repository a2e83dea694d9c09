//! The tosa ops for each toy op that computes a tensor.

use std::ops::{Deref, DerefMut};

use ir_core::{
    Attribute, AttributeData, Builder, Ir, NewOp, Op, OpDef, Shape, Type, TypeData, Value,
};
use itertools::Itertools;
use tosa::ops as tosa_ops;
use toy_ir::dialect::{self as toy, Constant, Reduction};

/// The element-wise ops that TOSA has too.
static COUNTERPARTS: &[(&OpDef, &OpDef)] = &[
    (&toy::ADD, &tosa_ops::ADD),
    (&toy::SUB, &tosa_ops::SUB),
    (&toy::MUL, &tosa_ops::MUL),
    (&toy::NEG, &tosa_ops::NEGATE),
    (&toy::MAXIMUM, &tosa_ops::MAXIMUM),
    (&toy::ABS, &tosa_ops::ABS),
    (&toy::EXP, &tosa_ops::EXP),
    (&toy::LOG, &tosa_ops::LOG),
    (&toy::TANH, &tosa_ops::TANH),
];

/// Builds tosa ops. It dereferences to the [`Builder`].
pub struct Operators<'ir>(pub Builder<'ir>);

/// For a tensor that has passed the check of the limits, or stands for one.
pub fn shape_of(ir: &Ir, tensor: Value) -> Shape {
    ir.shape(ir.type_of(tensor)).unwrap_or_default().into()
}

pub fn tensor_of(ir: &mut Ir, element: Type, shape: &[u64]) -> Type {
    ir.intern_type(TypeData::Tensor { shape: Some(shape.into()), element })
}

impl Operators<'_> {
    /// What `op` gives for `inputs`. `None` if TOSA has no way to compute it.
    pub fn equivalent(&mut self, op: Op, inputs: &[Value]) -> Option<Value> {
        let shape = &shape_of(self, self.results(op).next()?);
        Some(match self.def(op) {
            _ if let Some(Constant { elements, .. }) = self.view(op) => {
                let numbers = self.numbers(elements).map(|number| number as f32).collect_vec();
                self.constant(shape, &numbers)
            }
            def if *def == toy::CAST || *def == toy::RESHAPE => self.fill(inputs[0], shape),
            def if *def == toy::TRANSPOSE => self.transpose(inputs[0], shape),
            def if *def == toy::MATMUL => self.matrix_product(inputs, shape),
            def if *def == toy::SUM => self.reduce(&tosa_ops::REDUCE_SUM, op, inputs[0], shape),
            def if *def == toy::MAX => self.reduce(&tosa_ops::REDUCE_MAX, op, inputs[0], shape),
            def if *def == toy::DIV => {
                let inverse = self.unary(&tosa_ops::RECIPROCAL, inputs[1]);
                self.elementwise(&tosa_ops::MUL, &[inputs[0], inverse], shape)
            }
            def if *def == toy::SQRT => {
                // `x * rsqrt(x)` would be NaN at 0 and at infinity.
                let inverse = self.unary(&tosa_ops::RSQRT, inputs[0]);
                self.unary(&tosa_ops::RECIPROCAL, inverse)
            }
            def => {
                let (_, counterpart) = COUNTERPARTS.iter().find(|(toy, _)| *toy == def)?;
                self.elementwise(counterpart, inputs, shape)
            }
        })
    }

    fn unary(&mut self, def: &'static OpDef, input: Value) -> Value {
        self.elementwise(def, &[input], &shape_of(self, input))
    }

    fn elementwise(&mut self, def: &'static OpDef, inputs: &[Value], shape: &[u64]) -> Value {
        let mut operands =
            inputs.iter().map(|&input| self.with_rank(input, shape.len())).collect_vec();
        if *def == tosa_ops::MUL {
            operands.push(self.no_shift());
        } else if *def == tosa_ops::NEGATE {
            operands.extend(self.zero_points());
        }
        self.operator(NewOp::new(def).operands(operands), shape)
    }

    /// A reshape, unless one element has to fill a larger shape.
    fn fill(&mut self, input: Value, shape: &[u64]) -> Value {
        if self.element_count(self.type_of(input)) == Some(shape.iter().product()) {
            return self.reshape(input, shape);
        }
        let element = self.reshape(input, &vec![1; shape.len()]);
        let ones = self.constant(shape, &[1.0]);
        self.elementwise(&tosa_ops::MUL, &[element, ones], shape)
    }

    fn transpose(&mut self, input: Value, shape: &[u64]) -> Value {
        if shape.len() < 2 {
            return input;
        }
        let values = (0..shape.len() as i64).rev().collect();
        let order = self.intern_attribute(AttributeData::Integers { element: Type::I32, values });
        let transpose = NewOp::new(&tosa_ops::TRANSPOSE).operands([input]).property("perms", order);
        self.operator(transpose, shape)
    }

    /// TOSA multiplies batches of matrices.
    fn matrix_product(&mut self, inputs: &[Value], shape: &[u64]) -> Value {
        let batches = [inputs[0], inputs[1]].map(|matrix| self.with_rank(matrix, 3));
        let product = NewOp::new(&tosa_ops::MATMUL).operands(batches).operands(self.zero_points());
        let batch = self.operator(product, &[&[1], shape].concat());
        self.reshape(batch, shape)
    }

    /// TOSA reduces one axis at a time, so to take all the elements they are put in a row.
    fn reduce(&mut self, def: &'static OpDef, op: Op, input: Value, shape: &[u64]) -> Value {
        let (input, axis) = match self.view(op) {
            Some(Reduction { axis: Some(axis), .. }) => (input, axis),
            _ => (self.reshape(input, &[shape_of(self, input).iter().product()]), 0),
        };
        let mut kept = shape_of(self, input);
        kept[axis] = 1;
        let axis = self.integer_attribute(axis as i64, Type::I32);
        let reduced =
            self.operator(NewOp::new(def).operands([input]).property("axis", axis), &kept);
        self.reshape(reduced, shape)
    }

    /// Puts dimensions of 1 in front, which NumPy's broadcasting does by itself and TOSA's does not.
    fn with_rank(&mut self, input: Value, rank: usize) -> Value {
        let own = shape_of(self, input);
        self.reshape(input, &[&vec![1; rank - own.len()], &own[..]].concat())
    }

    fn reshape(&mut self, input: Value, shape: &[u64]) -> Value {
        if *shape_of(self, input) == *shape {
            return input;
        }
        let extents = shape.iter().map(|&extent| extent as i64).collect_vec();
        let list = tensor_of(self, Type::INDEX, &[shape.len() as u64]);
        let values = self.dense_integer_attribute(list, &extents);
        let ty = tosa::types::shape_type(self, shape.len());
        let extents = self.literal(&tosa_ops::CONST_SHAPE, values, ty);
        self.operator(NewOp::new(&tosa_ops::RESHAPE).operands([input, extents]), shape)
    }

    /// Only quantized integers have others.
    fn zero_points(&mut self) -> [Value; 2] {
        [self.constant(&[1], &[0.0]); 2]
    }

    /// Only products of integers are shifted.
    fn no_shift(&mut self) -> Value {
        let ty = tensor_of(self, Type::I8, &[1]);
        let values = self.dense_integer_attribute(ty, &[0]);
        self.literal(&tosa_ops::CONST, values, ty)
    }

    fn constant(&mut self, shape: &[u64], numbers: &[f32]) -> Value {
        let ty = tensor_of(self, Type::F32, shape);
        let values = self.dense_f32_attribute(ty, numbers);
        self.literal(&tosa_ops::CONST, values, ty)
    }

    fn literal(&mut self, def: &'static OpDef, values: Attribute, ty: Type) -> Value {
        self.value(NewOp::new(def).property("values", values).result(ty))
    }

    fn operator(&mut self, new: NewOp, shape: &[u64]) -> Value {
        let ty = tensor_of(self, Type::F32, shape);
        self.value(new.result(ty))
    }
}

impl<'ir> Deref for Operators<'ir> {
    type Target = Builder<'ir>;

    fn deref(&self) -> &Builder<'ir> {
        &self.0
    }
}

impl DerefMut for Operators<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}
