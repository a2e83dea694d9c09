//! The ops that only compute. They go through LLVM's C interface, which takes numbers and vectors
//! alike, whereas inkwell would need each op once for each.

use inkwell::builder::Builder;
use inkwell::llvm_sys::LLVMOpcode::{self, *};
use inkwell::llvm_sys::core::{
    LLVMBuildBinOp, LLVMBuildCast, LLVMBuildExtractElement, LLVMBuildFCmp, LLVMBuildFNeg,
    LLVMBuildICmp, LLVMBuildInsertElement, LLVMBuildSelect, LLVMBuildShuffleVector,
};
use inkwell::types::{AsTypeRef, BasicTypeEnum, VectorType};
use inkwell::values::{AsValueRef, BasicValueEnum};
use inkwell::{FloatPredicate, IntPredicate};
use ir_core::{Ir, Op, OpDef};
use lowering::dialects::llvm;

#[rustfmt::skip]
static OPCODES: &[(&OpDef, LLVMOpcode)] = &[
    (&llvm::ADD, LLVMAdd), (&llvm::SUB, LLVMSub), (&llvm::MUL, LLVMMul),
    (&llvm::UDIV, LLVMUDiv), (&llvm::UREM, LLVMURem),
    (&llvm::SDIV, LLVMSDiv), (&llvm::SREM, LLVMSRem), (&llvm::XOR, LLVMXor),
    (&llvm::AND, LLVMAnd), (&llvm::OR, LLVMOr),
    (&llvm::SHL, LLVMShl), (&llvm::LSHR, LLVMLShr), (&llvm::ASHR, LLVMAShr),
    (&llvm::FADD, LLVMFAdd), (&llvm::FSUB, LLVMFSub), (&llvm::FMUL, LLVMFMul), (&llvm::FDIV, LLVMFDiv),
    (&llvm::TRUNC, LLVMTrunc), (&llvm::ZEXT, LLVMZExt), (&llvm::FPEXT, LLVMFPExt),
    (&llvm::SITOFP, LLVMSIToFP), (&llvm::UITOFP, LLVMUIToFP), (&llvm::FPTOSI, LLVMFPToSI),
    (&llvm::PTRTOINT, LLVMPtrToInt), (&llvm::INTTOPTR, LLVMIntToPtr), (&llvm::BITCAST, LLVMBitCast),
];

/// In the order of the numbers of the predicates.
const INT_PREDICATES: [IntPredicate; 10] = {
    use IntPredicate::*;
    [EQ, NE, SLT, SLE, SGT, SGE, ULT, ULE, UGT, UGE]
};
#[rustfmt::skip]
const FLOAT_PREDICATES: [FloatPredicate; 16] = {
    use FloatPredicate::*;
    [PredicateFalse, OEQ, OGT, OGE, OLT, OLE, ONE, ORD, UEQ, UGT, UGE, ULT, ULE, UNE, UNO, PredicateTrue]
};

/// `None` for an op that is not one of these.
pub fn compute<'llvm>(
    builder: &Builder<'llvm>,
    ir: &Ir,
    op: Op,
    operands: &[BasicValueEnum<'llvm>],
    result: BasicTypeEnum<'llvm>,
) -> Option<BasicValueEnum<'llvm>> {
    let (at, name) = (builder.as_mut_ptr(), c"".as_ptr());
    let get = |index: usize| operands[index].as_value_ref();
    let predicate = || ir.integer_property(op, "predicate").unwrap_or_default() as usize;
    // SAFETY: the builder is in a block, and the verifier has checked the operands' types.
    unsafe {
        Some(BasicValueEnum::new(match ir.def(op) {
            def if let Some(&(_, opcode)) = OPCODES.iter().find(|(known, _)| *known == def) => {
                match operands.len() {
                    1 => LLVMBuildCast(at, opcode, get(0), result.as_type_ref(), name),
                    _ => LLVMBuildBinOp(at, opcode, get(0), get(1), name),
                }
            }
            def if *def == llvm::FNEG => LLVMBuildFNeg(at, get(0), name),
            def if *def == llvm::SELECT => LLVMBuildSelect(at, get(0), get(1), get(2), name),
            def if *def == llvm::ICMP => {
                LLVMBuildICmp(at, INT_PREDICATES[predicate()].into(), get(0), get(1), name)
            }
            def if *def == llvm::FCMP => {
                LLVMBuildFCmp(at, FLOAT_PREDICATES[predicate()].into(), get(0), get(1), name)
            }
            def if *def == llvm::EXTRACT_ELEMENT => {
                LLVMBuildExtractElement(at, get(0), get(1), name)
            }
            def if *def == llvm::INSERT_ELEMENT => {
                LLVMBuildInsertElement(at, get(0), get(1), get(2), name)
            }
            def if *def == llvm::SHUFFLE_VECTOR => {
                let index = result.into_vector_type().get_context().i32_type();
                let mask: Vec<_> =
                    llvm::mask(ir, op).iter().map(|&lane| index.const_int(lane, false)).collect();
                LLVMBuildShuffleVector(
                    at,
                    get(0),
                    get(1),
                    VectorType::const_vector(&mask).as_value_ref(),
                    name,
                )
            }
            _ => return None,
        }))
    }
}
