//! `rows.call`, whose blocks all the cores share.

use ir_core::{Attribute, NewOp};

use crate::dialects::func::Temperature;
use crate::dialects::llvm;
use crate::dialects::rows::Blocks;
use crate::emit::{Emitter, Expr, Var};
use crate::runtime::threads::in_parallel;

pub fn emit(e: &mut Emitter, callee: Attribute, blocks: &Blocks, operands: &[Var]) {
    let call = |e: &mut Emitter, operands: &[Var], first_row: Expr| {
        let arguments =
            operands.iter().zip(&blocks.strides).map(|(&operand, &stride)| match stride {
                0 => operand,
                _ => e.eval(operand.at(first_row.clone() * stride)),
            });
        let arguments: Vec<Var> = arguments.collect();
        e.call(NewOp::new(&llvm::CALL).property("callee", callee), &arguments, None);
    };
    let whole_blocks = e.eval(blocks.all_rows / blocks.rows);
    in_parallel(e, Temperature::Cold, whole_blocks, operands, |e, block, operands| {
        call(e, operands, block * blocks.rows);
    });
    // It overlaps the one before, so it has to wait.
    if !blocks.all_rows.is_multiple_of(blocks.rows) {
        call(e, operands, (blocks.all_rows - blocks.rows).into());
    }
}
