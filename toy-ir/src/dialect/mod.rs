//! The operations and types of the toy dialect.

mod elementwise;
mod forms;
mod functions;
mod input_output;
mod reductions;
pub(crate) mod shapes;
mod structs;
mod tensors;

use constcat::concat_slices;
use ir_core::{Constraint, Dialect, Ir, OpDef, Type, TypeData};

pub use self::elementwise::*;
pub use self::functions::{FUNC, GENERIC_CALL, RETURN};
pub use self::input_output::{LOAD, PATH, PRINT, SAVE, accesses_file, path};
pub use self::reductions::{MATMUL, MAX, Reduction, SUM};
pub use self::structs::{STRUCT_ACCESS, STRUCT_CONSTANT, StructAccess, field_types, struct_type};
pub use self::tensors::{CAST, CONSTANT, Constant, RESHAPE, TRANSPOSE};

pub static DIALECT: Dialect = Dialect {
    ops: concat_slices!([&OpDef]:
        &[&FUNC, &GENERIC_CALL, &RETURN, &CONSTANT, &RESHAPE, &CAST, &STRUCT_CONSTANT, &STRUCT_ACCESS],
        OPERATORS,
        BUILTINS,
    ),
    types: &[&structs::STRUCT],
    ..Dialect::named("toy")
};

/// The ops that Toy calls as functions.
pub const BUILTINS: &[&OpDef] =
    concat_slices!([&OpDef]: FUNCTIONS, &[&TRANSPOSE, &MATMUL, &SUM, &MAX, &PRINT, &LOAD, &SAVE]);

const F64_TENSOR: Constraint =
    Constraint { description: "a tensor of f64, with a fixed shape or `*`", accepts: is_tensor };

const TENSOR_OR_STRUCT: Constraint = Constraint {
    description: "a tensor of f64 or a `!toy.struct`",
    accepts: |ir, ty| is_tensor(ir, ty) || field_types(ir, ty).is_some(),
};

/// How Toy writes an op: `+`, or `exp`.
pub fn spelling(def: &OpDef) -> &'static str {
    match def.name.trim_start_matches("toy.") {
        "add" => "+",
        "sub" | "neg" => "-",
        "mul" => "*",
        "div" => "/",
        name => name,
    }
}

pub fn is_tensor(ir: &Ir, ty: Type) -> bool {
    matches!(ir.type_data(ty), TypeData::Tensor { element: Type::F64, .. })
}

/// Whether two types can describe one value: they are equal, or one just leaves the shape open.
fn are_compatible(ir: &Ir, a: Type, b: Type) -> bool {
    a == b || is_tensor(ir, a) && is_tensor(ir, b) && [a, b].contains(&Type::UNRANKED_TENSOR)
}
