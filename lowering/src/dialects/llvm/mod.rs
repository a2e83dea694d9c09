//! LLVM IR as a dialect. It differs from the real thing in having block arguments, not phis.

mod arithmetic;
mod branches;
mod memory;
mod symbols;
mod types;
mod vectors;

use ir_core::Dialect;

pub use self::arithmetic::*;
pub use self::branches::*;
pub use self::memory::*;
pub use self::symbols::*;
pub use self::types::{
    array_length, array_type, function_type, is_pointer, pointer_type, type_for,
};
pub use self::vectors::*;

#[rustfmt::skip]
pub static DIALECT: Dialect = Dialect {
    types: &[&types::POINTER_TYPE, &types::ARRAY_TYPE, &types::FUNCTION_TYPE],
    attributes: &[&symbols::LINKAGE],
    ..Dialect::partial("llvm", &[
        &FUNC, &CALL, &RETURN, &GLOBAL, &ADDRESS_OF,
        &CONSTANT, &ZERO, &ICMP, &FCMP, &SELECT,
        &ADD, &SUB, &MUL, &UDIV, &UREM, &SDIV, &SREM, &XOR, &AND, &OR, &SHL, &LSHR, &ASHR,
        &FADD, &FSUB, &FMUL, &FDIV, &FNEG,
        &TRUNC, &ZEXT, &SITOFP, &UITOFP, &FPTOSI, &FPEXT, &PTRTOINT, &INTTOPTR, &BITCAST,
        &INSERT_ELEMENT, &EXTRACT_ELEMENT, &SHUFFLE_VECTOR,
        &GET_ELEMENT_PTR, &LOAD, &STORE, &ALLOCA, &ATOMIC_ADD,
        &BR, &COND_BR, &UNREACHABLE,
    ])
};
