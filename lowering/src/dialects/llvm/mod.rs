//! LLVM IR as a dialect. It differs from the real thing in having block arguments, not phis.

mod instructions;
mod symbols;
mod types;

pub use instructions::*;
use ir_core::Dialect;
pub use symbols::*;
pub use types::{array_length, array_type, function_type, is_pointer, pointer_type};

pub static DIALECT: Dialect = Dialect {
    name: "llvm",
    ops: &[
        &FUNC,
        &CALL,
        &RETURN,
        &GLOBAL,
        &ADDRESS_OF,
        &CONSTANT,
        &ZERO,
        &ADD,
        &MUL,
        &FADD,
        &FSUB,
        &FMUL,
        &FNEG,
        &ICMP,
        &FCMP,
        &SELECT,
        &GET_ELEMENT_PTR,
        &LOAD,
        &STORE,
        &BR,
        &COND_BR,
        &UNREACHABLE,
    ],
    types: &[&types::POINTER_TYPE, &types::ARRAY_TYPE, &types::FUNCTION_TYPE],
    attributes: &[&symbols::LINKAGE],
    partial: true,
};
