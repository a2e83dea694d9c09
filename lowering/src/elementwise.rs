//! Each element-wise op on its way down: from tensors to numbers, and from numbers to code.

use ir_core::{Ir, Op, OpDef};
use toy_ir::dialect as toy;

use self::Code::{Function, Instruction, Intrinsic};
use crate::dialects::{arith, llvm, math};
use crate::emit::{Emitter, Expr, Var};
use crate::runtime::vector_math;

pub struct Rule {
    tensor: &'static OpDef,
    pub scalar: &'static OpDef,
    pub code: Code,
    /// Roughly how many additions it takes as long as.
    pub cost: u64,
}

#[derive(Clone, Copy)]
pub enum Code {
    Instruction(&'static OpDef),
    /// `llvm.` and this name.
    Intrinsic(&'static str),
    /// A function of libm, and what does the same to all the lanes of a vector.
    Function(&'static str, fn(&mut Emitter, Var) -> Expr),
}

// ANCHOR: rules
static RULES: &[Rule] = &[
    rule(&toy::ADD, &arith::ADDF, Instruction(&llvm::FADD), 1),
    rule(&toy::SUB, &arith::SUBF, Instruction(&llvm::FSUB), 1),
    rule(&toy::MUL, &arith::MULF, Instruction(&llvm::FMUL), 1),
    rule(&toy::DIV, &arith::DIVF, Instruction(&llvm::FDIV), 8),
    rule(&toy::NEG, &arith::NEGF, Instruction(&llvm::FNEG), 1),
    rule(&toy::MAXIMUM, &arith::MAXIMUMF, Intrinsic("maximum"), 2),
    rule(&toy::ABS, &math::ABSF, Intrinsic("fabs"), 1),
    rule(&toy::SQRT, &math::SQRT, Intrinsic("sqrt"), 12),
    rule(&toy::EXP, &math::EXP, Function("exp", vector_math::exp), 24),
    rule(&toy::LOG, &math::LOG, Function("log", vector_math::log), 32),
    rule(&toy::TANH, &math::TANH, Function("tanh", vector_math::tanh), 32),
];
// ANCHOR_END: rules

pub fn for_tensors(def: &OpDef) -> Option<&'static Rule> {
    RULES.iter().find(|rule| rule.tensor == def)
}

pub fn for_numbers(def: &OpDef) -> Option<&'static Rule> {
    RULES.iter().find(|rule| rule.scalar == def)
}

/// For an op that is known to be arithmetic.
pub fn of_op(ir: &Ir, op: Op) -> &'static Rule {
    for_numbers(ir.def(op)).expect("a nest holds only arithmetic that has a rule")
}

impl Rule {
    /// The operands are all numbers, or all vectors of one size.
    pub fn emit(&self, e: &mut Emitter, operands: &[Var]) -> Var {
        let arguments = operands.iter().map(|&operand| operand.into()).collect();
        let result = match self.code {
            Instruction(def) => return e.arithmetic(def, operands),
            Intrinsic(name) => Expr::Intrinsic(name, arguments),
            Function(_, on_vector) if e.lanes(operands[0]).is_some() => on_vector(e, operands[0]),
            Function(name, _) => return e.call_like_operands(name, operands),
        };
        e.eval(result)
    }
}

const fn rule(tensor: &'static OpDef, scalar: &'static OpDef, code: Code, cost: u64) -> Rule {
    Rule { tensor, scalar, code, cost }
}
