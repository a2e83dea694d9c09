//! Types, interned: two are equal exactly if their ids are.

use cranelift_entity::entity_impl;
use smallvec::SmallVec;

use crate::{Ir, Parameter, Parametric, ParametricDef, Shaped};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Type(u32);
entity_impl!(Type, "type");

pub type Shape = SmallVec<u64, 4>;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum TypeData {
    F64,
    F32,
    /// `f16`, `bf16`, `f8E5M2` and the like.
    OtherFloat {
        name: &'static str,
        bits: u32,
    },
    Index,
    /// Signless: `i32`.
    Integer {
        bits: u32,
    },
    SignedInteger {
        bits: u32,
    },
    UnsignedInteger {
        bits: u32,
    },
    Complex(Type),
    /// Without a shape it is unranked: `tensor<*xf64>`.
    Tensor {
        shape: Option<Shape>,
        element: Type,
    },
    MemRef {
        shape: Shape,
        element: Type,
    },
    /// Of a fixed size: `vector<8xf64>`.
    Vector {
        shape: Shape,
        element: Type,
    },
    /// A tensor, a memref or a vector that the three variants above cannot describe. Make one with
    /// [`Ir::shaped_type`].
    Shaped(Box<Shaped>),
    Tuple(Vec<Type>),
    None,
    Function {
        inputs: Vec<Type>,
        results: Vec<Type>,
    },
    Dialect(Parametric),
    /// A type that no dialect declares, as it was written.
    Opaque(Box<str>),
}

pub(super) const PREDEFINED: [TypeData; 8] = [
    TypeData::F64,
    TypeData::Index,
    TypeData::Integer { bits: 1 },
    TypeData::Integer { bits: 8 },
    TypeData::Integer { bits: 32 },
    TypeData::Integer { bits: 64 },
    TypeData::Tensor { shape: None, element: Type::F64 },
    TypeData::F32,
];

impl Type {
    pub const F64: Type = Type(0);
    pub const INDEX: Type = Type(1);
    pub const I1: Type = Type(2);
    pub const I8: Type = Type(3);
    pub const I32: Type = Type(4);
    pub const I64: Type = Type(5);
    pub const UNRANKED_TENSOR: Type = Type(6);
    pub const F32: Type = Type(7);
}

impl Ir {
    pub fn intern_type(&mut self, data: TypeData) -> Type {
        self.types.intern(data)
    }

    pub fn type_data(&self, ty: Type) -> &TypeData {
        self.types.get(ty)
    }

    /// A tensor of f64.
    pub fn tensor_type(&mut self, shape: &[u64]) -> Type {
        self.tensor_of(shape, Type::F64)
    }

    pub fn tensor_of(&mut self, shape: &[u64], element: Type) -> Type {
        self.intern_type(TypeData::Tensor { shape: Some(shape.into()), element })
    }

    pub fn memref_type(&mut self, shape: &[u64], element: Type) -> Type {
        self.intern_type(TypeData::MemRef { shape: shape.into(), element })
    }

    pub fn vector_type(&mut self, lanes: u64, element: Type) -> Type {
        self.intern_type(TypeData::Vector { shape: [lanes].into(), element })
    }

    pub fn function_type(&mut self, inputs: Vec<Type>, results: Vec<Type>) -> Type {
        self.intern_type(TypeData::Function { inputs, results })
    }

    pub fn dialect_type(
        &mut self,
        def: &'static ParametricDef,
        parameters: Vec<Parameter>,
    ) -> Type {
        self.intern_type(TypeData::Dialect(Parametric { def, parameters }))
    }

    /// The parameters of `ty`, if `def` defines it.
    pub fn type_parameters(&self, ty: Type, def: &ParametricDef) -> Option<&[Parameter]> {
        match self.type_data(ty) {
            TypeData::Dialect(parametric) => parametric.parameters_of(def),
            _ => None,
        }
    }

    /// The shape of a plain ranked tensor or memref. [`shaped`](Self::shaped) takes the others too.
    pub fn shape(&self, ty: Type) -> Option<&[u64]> {
        match self.type_data(ty) {
            TypeData::Tensor { shape, .. } => shape.as_deref(),
            TypeData::MemRef { shape, .. } => Some(shape),
            _ => None,
        }
    }

    pub fn element_type(&self, ty: Type) -> Option<Type> {
        match self.type_data(ty) {
            TypeData::Tensor { element, .. } | TypeData::MemRef { element, .. } => Some(*element),
            _ => None,
        }
    }

    /// How many elements a ranked tensor or a memref has, unless that overflows.
    pub fn element_count(&self, ty: Type) -> Option<u64> {
        self.shape(ty)?.iter().try_fold(1u64, |count, &extent| count.checked_mul(extent))
    }

    /// The inputs and results of a function type.
    pub fn signature(&self, ty: Type) -> Option<(&[Type], &[Type])> {
        match self.type_data(ty) {
            TypeData::Function { inputs, results } => Some((inputs, results)),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_constants_name_the_predefined_types() {
        let ir = Ir::default();
        let types = [Type::F64, Type::F32, Type::I1, Type::I8, Type::I32, Type::I64, Type::INDEX];
        assert_eq!(
            types.map(|ty| ir.spell_type(ty)),
            ["f64", "f32", "i1", "i8", "i32", "i64", "index"]
        );
        assert_eq!(ir.spell_type(Type::UNRANKED_TENSOR), "tensor<*xf64>");
    }

    #[test]
    fn an_element_count_that_overflows_is_unknown() {
        let mut ir = Ir::default();
        let types =
            [&[][..], &[2, 3], &[1 << 32, 1 << 32]].map(|shape| ir.tensor_of(shape, Type::I8));
        assert_eq!(types.map(|ty| ir.element_count(ty)), [Some(1), Some(6), None]);
    }
}
