//! Makes a function, a kernel, of each loop nest and each print of a large program.
//!
//! LLVM's time grows faster than the function it is given, and most nests of a program are alike.
//! As kernels they are compiled once each, and optimized only if they run long enough to repay it.

use indexmap::IndexMap;
use ir_core::builtin::Module;
use ir_core::passes::Pass;
use ir_core::{Attribute, Block, Ir, Op, Traits, Value};
use rustc_hash::FxBuildHasher;
use toy_source::Problems;

use super::buffers::{Buffer, Buffers};
use super::extract::Extractor;
use super::straight_line_functions;
use crate::dialects::{affine, func};
use crate::symbol_names::SymbolNames;

pub static OUTLINE_KERNELS: Pass = Pass { name: "outline-kernels", title: "OutlineKernels", run };

/// A function within both of these stays whole, and LLVM optimizes it as one.
const MOST_KERNELS_IN_PLACE: usize = 24;
const MOST_WORK_IN_PLACE: u64 = 1024;

/// Optimizing a kernel takes a few milliseconds, and saves about a nanosecond for each op run.
const LEAST_HOT_WORK: u64 = 1 << 21;

fn run(module: &mut Module) -> Result<(), Problems> {
    let buffers = Buffers::of(module);
    let is_unaliased = |argument, others: &mut dyn Iterator<Item = Value>| {
        let buffer = buffers.buffer(argument);
        buffer != Buffer::Outside
            && others.map(|other| buffers.buffer(other)).all(|other| other != buffer)
    };
    let mut extractor = Extractor::new(SymbolNames::new(module, "kernel"));
    let mut work_of_kernels = IndexMap::<Op, u64, FxBuildHasher>::default();

    for (function, body) in straight_line_functions(module) {
        let ir = &mut module.ir;
        let is_marked =
            [func::HOT, func::COLD].iter().any(|&mark| ir.annotation(function, mark).is_some());
        if is_marked || is_small(ir, body) {
            continue;
        }
        for op in ir.ops(body).filter(|&op| is_kernel(ir, op)).collect::<Vec<_>>() {
            // Optimizing a print gains nothing: its time goes to `printf`.
            let work = if ir.has(op, Traits::OUTPUTS) { 0 } else { work(ir, op) };
            let kernel = extractor.extract(ir, function, &[op], is_unaliased);
            let total = work_of_kernels.entry(kernel).or_default();
            *total = total.saturating_add(work);
        }
        ir.annotate(function, func::COLD, Attribute::UNIT);
    }

    for (kernel, work) in work_of_kernels {
        let mark = if work >= LEAST_HOT_WORK { func::HOT } else { func::COLD };
        module.ir.annotate(kernel, mark, Attribute::UNIT);
    }
    Ok(())
}

fn is_kernel(ir: &Ir, op: Op) -> bool {
    ir.is(op, &affine::FOR) || ir.has(op, Traits::OUTPUTS)
}

fn is_small(ir: &Ir, body: Block) -> bool {
    ir.ops(body).filter(|&op| is_kernel(ir, op)).nth(MOST_KERNELS_IN_PLACE).is_none()
        && work_of_block(ir, body) <= MOST_WORK_IN_PLACE
}

/// How many ops run when `op` does.
fn work(ir: &Ir, op: Op) -> u64 {
    if let Some(each) = ir.view::<affine::For>(op) {
        each.trips().saturating_mul(work_of_block(ir, each.body))
    } else if ir.has(op, Traits::OUTPUTS) {
        ir.element_count(ir.operand_type(op, 0)).unwrap_or(u64::MAX)
    } else {
        u64::from(!ir.has(op, Traits::TERMINATOR | Traits::CONSTANT))
    }
}

fn work_of_block(ir: &Ir, block: Block) -> u64 {
    ir.ops(block).map(|op| work(ir, op)).fold(0, u64::saturating_add)
}
