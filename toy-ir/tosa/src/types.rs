//! The dialect's types, and the tensors that its ops take.

use ir_core::{
    Constraint, Container, Extent, Field, Form, Ir, Parameter, ParametricDef, Scalar, ScalarKind,
    Shaped, Type, TypeData, parametric,
};

/// `!tosa.shape<2>`: the extents of a tensor of this rank.
pub static SHAPE: ParametricDef = parametric!("tosa.shape", Form::Single(Field::Count));
/// An 8-bit integer with a scale of 1/64.
pub static MXINT8: ParametricDef = parametric!("tosa.mxint8", Form::Bare);

pub fn shape_type(ir: &mut Ir, rank: usize) -> Type {
    ir.dialect_type(&SHAPE, vec![Parameter::Integer(rank as u64)])
}

/// `None` unless `ty` is a `!tosa.shape`.
pub fn shape_rank(ir: &Ir, ty: Type) -> Option<u64> {
    match ir.type_parameters(ty, &SHAPE)? {
        &[Parameter::Integer(rank)] => Some(rank),
        _ => None,
    }
}

pub(crate) const ANY_SHAPE: Constraint =
    Constraint { description: "a `!tosa.shape`", accepts: |ir, ty| shape_rank(ir, ty).is_some() };
pub(crate) const TENSOR: Constraint = Constraint {
    description: "a tensor of numbers without an empty dimension",
    accepts: |ir, ty| tensor(ir, ty).is_some(),
};
pub(crate) const TENSOR_WITH_AXES: Constraint = Constraint {
    description: "a tensor of numbers of rank 1 or more",
    accepts: |ir, ty| tensor(ir, ty).is_some_and(|tensor| tensor.rank() != Some(0)),
};
pub(crate) const MATRICES: Constraint = Constraint {
    description: "a tensor of numbers of rank 3",
    accepts: |ir, ty| tensor(ir, ty).is_some_and(|tensor| tensor.rank().is_none_or(|n| n == 3)),
};
pub(crate) const BOOLS: Constraint = Constraint {
    description: "a tensor of `i1`",
    accepts: |ir, ty| tensor(ir, ty).is_some_and(|tensor| tensor.element == Type::I1),
};
pub(crate) const FLOATS: Constraint = Constraint {
    description: "a tensor of floats",
    accepts: |ir, ty| {
        let element = tensor(ir, ty).and_then(|tensor| ir.scalar(tensor.element));
        element.is_some_and(|scalar| scalar.kind == ScalarKind::Float)
    },
};
pub(crate) const INDICES: Constraint = Constraint {
    description: "a tensor of `i32` or `i64` of rank 2",
    accepts: |ir, ty| {
        tensor(ir, ty).is_some_and(|tensor| {
            matches!((tensor.element, tensor.rank()), (Type::I32 | Type::I64, None | Some(2)))
        })
    },
};
pub(crate) const ZERO_POINT: Constraint = Constraint {
    description: "a tensor of one integer or float, such as `tensor<1xf32>`",
    accepts: |ir, ty| only_element(ir, ty).is_some_and(|element| ir.scalar(element).is_some()),
};
pub(crate) const SHIFT: Constraint = Constraint {
    description: "`tensor<1xi8>`",
    accepts: |ir, ty| only_element(ir, ty) == Some(Type::I8),
};

/// How an element is stored, if it is quantized: the `u8` of `!quant.uniform<u8:f32, 0.5>`. That
/// dialect is not declared, so its types are text.
pub(crate) fn quantized(ir: &Ir, element: Type) -> Option<Scalar> {
    let TypeData::Opaque(text) = ir.type_data(element) else { return None };
    let (_, parameters) = text.strip_prefix("!quant.")?.split_once('<')?;
    let (kind, width) = match parameters.trim_start().split_at_checked(1)? {
        ("i", width) => (ScalarKind::Signless, width),
        ("u", width) => (ScalarKind::Unsigned, width),
        _ => return None,
    };
    Some(Scalar { kind, bits: width.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()? })
}

fn tensor(ir: &Ir, ty: Type) -> Option<Shaped> {
    ir.shaped(ty).filter(|shaped| {
        shaped.container == Container::Tensor
            && is_number(ir, shaped.element)
            && !shaped.extents.iter().flatten().any(|&extent| extent == Extent::Fixed(0))
    })
}

fn only_element(ir: &Ir, ty: Type) -> Option<Type> {
    let Shaped { extents, element, .. } = tensor(ir, ty)?;
    extents.is_none_or(|extents| extents[..] == [Extent::Fixed(1)]).then_some(element)
}

fn is_number(ir: &Ir, ty: Type) -> bool {
    match ir.scalar(ty) {
        Some(scalar) => !matches!(scalar.kind, ScalarKind::Signed | ScalarKind::Index),
        None => {
            ir.type_parameters(ty, &MXINT8).is_some()
                || quantized(ir, ty).is_some_and(|stored| matches!(stored.bits, 4 | 8 | 16 | 32))
        }
    }
}
