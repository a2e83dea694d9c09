//! What the conversion accepts. Asking first leaves the rules without a way to fail.

use ir_core::{Ir, Op, Traits, Type, Verdict};

use crate::dialects::lanes::bits;
use crate::dialects::layout::Layout;
use crate::dialects::{func, memref};
use crate::errors::cannot_lower;

pub const TARGET: &str = "the llvm dialect";

/// Refuses an op of a function's body that there is no rule for.
pub fn check(ir: &Ir, op: Op) -> Verdict {
    let def = ir.def(op);
    let has_rule = match def.name.split_once('.').map_or("", |(dialect, _)| dialect) {
        "toy" => ir.has_any(op, Traits::READS | Traits::OUTPUTS),
        // `main` is the one function whose type changes.
        "func" => {
            *def != func::FUNC
                && ir.results(op).len() <= 1
                && ir.used_symbol(op) != Some(toy_ir::MAIN)
        }
        "affine" | "arith" | "check" | "math" | "memref" | "rows" | "scf" | "vector" => {
            *def != memref::GLOBAL
        }
        _ => false,
    };
    if !has_rule {
        return Err(cannot_lower(ir, op, TARGET));
    }
    check_types(ir, op, ir.operand_types(op).chain(ir.result_types(op)))
}

pub fn check_types(ir: &Ir, op: Op, mut types: impl Iterator<Item = Type>) -> Verdict {
    match types.find(|&ty| {
        bits(ir, ty).is_none() && Layout::of_type(ir, ty).is_none_or(|layout| !layout.is_buffer)
    }) {
        Some(ty) => {
            Err(cannot_lower(ir, op, TARGET).here(format!("it has a `{}`", ir.spell_type(ty))))
        }
        None => Ok(()),
    }
}
