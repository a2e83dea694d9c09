//! The operations and types of the toy dialect.
//!
//! The views of ops, such as [`Transpose`] and [`Indexing`], are for after shape inference, when
//! every type has a shape and every operand that must be known is a `toy.constant`.

mod constant;
mod control;
mod control_syntax;
mod elementwise;
mod forms;
mod functions;
mod generators;
pub(crate) mod indexing;
mod input_output;
pub(crate) mod joins;
pub(crate) mod known;
pub(crate) mod reductions;
pub(crate) mod shapes;
mod structs;
pub(crate) mod subscripts;
pub(crate) mod tensors;
mod types;

use constcat::concat_slices;
use ir_core::{Dialect, OpDef};

pub use self::constant::{CONSTANT, Constant};
pub use self::control::{CONDITION, FOR, For, IF, If, WHILE, While, YIELD, is_control};
pub use self::elementwise::*;
pub use self::forms::spelling;
pub use self::functions::{FUNC, GENERIC_CALL, RETURN};
pub use self::generators::{LENGTH, RANDOM, RANGE, Random, Range, SHAPE, SIZE, ZEROS, measure};
pub use self::indexing::{INDEX, Indexing, Subscript, UPDATE};
pub use self::input_output::{
    Item, LOAD, NAME, PARAMETER, PATH, PRINT, PRINT_LINE, PrintLine, SAVE, STORED, accesses_file,
    path,
};
pub use self::joins::{CONCAT, Concat, STACK};
pub use self::known::{BOUND, SEED};
pub use self::reductions::{ARGMAX, ARGMIN, MATMUL, MAX, MIN, Reduction, SUM};
pub use self::structs::{STRUCT, STRUCT_ACCESS, STRUCT_CONSTANT, StructAccess};
pub use self::tensors::{CAST, RESHAPE, TRANSPOSE, Transpose, VARIABLE};
pub use self::types::{field_type, field_types, is_tensor, struct_type};

pub static DIALECT: Dialect = Dialect {
    ops: concat_slices!([&OpDef]:
        &[&FUNC, &GENERIC_CALL, &RETURN, &FOR, &WHILE, &IF, &YIELD, &CONDITION],
        &[&CONSTANT, &CAST, &STRUCT_CONSTANT, &STRUCT, &STRUCT_ACCESS],
        &[&STACK, &INDEX, &UPDATE, &LENGTH, &PRINT_LINE],
        OPERATORS,
        BUILTINS,
    ),
    types: &[&types::STRUCT_TYPE],
    ..Dialect::named("toy")
};

/// The ops that Toy calls as functions.
pub const BUILTINS: &[&OpDef] = concat_slices!([&OpDef]:
    FUNCTIONS,
    &[&TRANSPOSE, &RESHAPE, &CONCAT],
    &[&MATMUL, &SUM, &MAX, &MIN, &ARGMAX, &ARGMIN],
    &[&RANGE, &ZEROS, &RANDOM, &SHAPE, &SIZE],
    &[&PRINT, &LOAD, &SAVE],
);
