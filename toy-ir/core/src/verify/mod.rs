//! Checks that IR is well formed. Passes assume that it is, and must keep it so.

mod op;
mod structure;

pub(crate) use op::{fails_only_by_types, verify_op};
use toy_source::Problems;

use crate::builtin::{Module, UNREGISTERED};
use crate::{CallGraph, Ir, Op, SymbolTable, Traits};

/// Each step may rely on those before it, so the first that finds errors is the last.
pub fn verify(module: &Module) -> Result<(), Problems> {
    let ir = &module.ir;
    let mut problems = Problems::default();
    for op in ir.walk(module.op) {
        problems.extend(verify_op(ir, op).err());
    }
    problems.into_result()?;

    structure::verify_structure(ir, module.op)?;

    let mut problems = Problems::default();
    verify_symbols(ir, module.op, None, &mut problems);
    problems.into_result()?;

    CallGraph::of(module).map(drop)
}

fn verify_symbols(ir: &Ir, op: Op, outer: Option<&SymbolTable>, problems: &mut Problems) {
    if let Some(symbols) = outer.filter(|_| !problems.is_full()) {
        problems.extend(symbols.verify_use(op).err());
    }
    let own = ir.has(op, Traits::SYMBOL_TABLE).then(|| SymbolTable::checked(ir, op, problems));
    // An unknown op may be a symbol table that hides the outer one.
    let outer = outer.filter(|_| !ir.is(op, &UNREGISTERED));
    for inner in ir.nested_blocks(op).flat_map(|block| ir.ops(block)) {
        verify_symbols(ir, inner, own.as_ref().or(outer), problems);
    }
}
