//! Which memory a buffer is, and what an op does to it.

use ir_core::builtin::{Module, UNREGISTERED};
use ir_core::{Ir, Op, Traits, Value};
use toy_ir::dialect as toy;

use crate::dialects::linalg::{self, Generic};
use crate::dialects::{func, memref, views};

/// Two buffers can overlap only if this is the same for both.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Memory {
    /// An allocation, a global or a loaded file.
    Local(Value),
    /// Any argument of the function.
    Outside,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Effect {
    Read,
    Write,
}

/// Whether the result of `op` is part of its first operand, be they tensors or buffers.
pub fn is_view(ir: &Ir, op: Op) -> bool {
    let others = [
        &views::EXTRACT_SLICE,
        &views::SUBVIEW,
        &memref::CAST,
        &memref::REINTERPRET_CAST,
        &memref::VIEW,
    ];
    others.contains(&ir.def(op)) || views::is_reshape(ir, op)
}

/// What `array` is a view of, or else itself.
pub fn root(ir: &Ir, array: Value) -> Value {
    let source = |&view: &Value| {
        ir.defining_op(view).filter(|&op| is_view(ir, op)).map(|op| ir.operand(op, 0))
    };
    std::iter::successors(Some(array), source).last().unwrap_or(array)
}

pub fn memory(ir: &Ir, buffer: Value) -> Memory {
    let root = root(ir, buffer);
    if ir.defining_op(root).is_some() { Memory::Local(root) } else { Memory::Outside }
}

pub fn is_allocation(ir: &Ir, buffer: Value) -> bool {
    ir.defining_op(buffer).is_some_and(|op| ir.has(op, Traits::ALLOCATES))
}

/// The buffers that `op` and the ops inside it touch. Freeing one counts as writing it.
pub fn effects(ir: &Ir, op: Op) -> impl Iterator<Item = (Value, Effect)> {
    ir.walk(op).filter(|&op| !is_view(ir, op)).flat_map(move |op| {
        let read_only = match ir.is(op, &linalg::GENERIC) {
            true => ir.operands(op).len() - Generic::output_count(ir, op),
            false if ir.has_any(op, Traits::PURE | Traits::READS | Traits::OUTPUTS) => usize::MAX,
            false => 0,
        };
        let buffers =
            ir.operands(op).enumerate().filter(|&(_, operand)| memref::is_buffer(ir, operand));
        buffers.map(move |(position, buffer)| {
            (buffer, if position < read_only { Effect::Read } else { Effect::Write })
        })
    })
}

/// The functions in which passes can trust these answers: those of one block, in which every op is
/// known, and every buffer comes from where [`Memory`] says.
pub fn analyzable_functions(module: &Module) -> Vec<Op> {
    let ir = &module.ir;
    let is_understood = |op| {
        let is_source = ir.has(op, Traits::ALLOCATES)
            || ir.is(op, &memref::GET_GLOBAL)
            || ir.is(op, &toy::LOAD);
        let gives_buffer = || ir.results(op).any(|result| memref::is_buffer(ir, result));
        !ir.is(op, &UNREGISTERED) && (is_source || !gives_buffer() || is_view(ir, op))
    };
    let mut functions = module.ops_of(&func::FUNC);
    functions.retain(|&function| {
        ir.blocks(ir.regions(function)[0]).len() == 1 && ir.walk(function).all(is_understood)
    });
    functions
}
