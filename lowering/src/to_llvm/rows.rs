//! `rows.call`, whose blocks all the cores share.

use ir_core::Attribute;

use crate::dialects::func::Temperature;
use crate::dialects::rows::Blocks;
use crate::emit::{Emitter, Expr, Var};
use crate::runtime::library::in_parallel;

pub fn emit(e: &mut Emitter, callee: Attribute, blocks: &Blocks, operands: &[Var]) {
    let call = |e: &mut Emitter, operands: &[Var], first_row: Expr| {
        let mut arguments = operands.to_vec();
        for (argument, &stride) in arguments.iter_mut().zip(&blocks.strides) {
            if stride > 0 {
                *argument = e.eval(argument.at(first_row.clone() * stride));
            }
        }
        e.call(callee, &arguments, None);
    };
    let whole_blocks = e.eval(blocks.all_rows / blocks.rows);
    in_parallel(e, Temperature::Cold, whole_blocks, operands, |e, block, operands| {
        call(e, operands, block * blocks.rows);
    });
    // A last block for the remaining rows overlaps the one before, so it has to wait.
    if !blocks.all_rows.is_multiple_of(blocks.rows) {
        call(e, operands, (blocks.all_rows - blocks.rows).into());
    }
}
