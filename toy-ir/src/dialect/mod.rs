//! The operations and types of the toy dialect.

mod functions;
pub(crate) mod shapes;
mod structs;
mod tensors;

pub use functions::{FUNC, GENERIC_CALL, RETURN};
use ir_core::{Constraint, Dialect, Ir, Type, TypeData};
pub use structs::{STRUCT_ACCESS, STRUCT_CONSTANT, StructAccess, field_types, struct_type};
pub use tensors::{ADD, CAST, CONSTANT, Constant, MUL, NEG, PRINT, RESHAPE, SUB, TRANSPOSE};

pub static DIALECT: Dialect = Dialect {
    ops: &[
        &FUNC,
        &GENERIC_CALL,
        &RETURN,
        &CONSTANT,
        &ADD,
        &SUB,
        &MUL,
        &NEG,
        &TRANSPOSE,
        &RESHAPE,
        &CAST,
        &PRINT,
        &STRUCT_CONSTANT,
        &STRUCT_ACCESS,
    ],
    types: &[&structs::STRUCT],
    ..Dialect::named("toy")
};

const F64_TENSOR: Constraint =
    Constraint { description: "a tensor of f64, with a fixed shape or `*`", accepts: is_tensor };

const TENSOR_OR_STRUCT: Constraint = Constraint {
    description: "a tensor of f64 or a `!toy.struct`",
    accepts: |ir, ty| is_tensor(ir, ty) || field_types(ir, ty).is_some(),
};

pub fn is_tensor(ir: &Ir, ty: Type) -> bool {
    matches!(ir.type_data(ty), TypeData::Tensor { element: Type::F64, .. })
}

/// Whether two types can describe one value: they are equal, or one just leaves the shape open.
fn are_compatible(ir: &Ir, a: Type, b: Type) -> bool {
    a == b || is_tensor(ir, a) && is_tensor(ir, b) && [a, b].contains(&Type::UNRANKED_TENSOR)
}
