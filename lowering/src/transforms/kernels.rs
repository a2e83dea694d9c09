//! Makes a function, a kernel, of each loop nest and each print of a large program.
//!
//! LLVM's time grows faster than the function it is given, and most nests of a program are alike.
//! As kernels they are compiled once each, and optimized only if they run long enough to repay it.

use ir_core::builtin::Module;
use ir_core::passes::Pass;
use ir_core::{Block, Ir, Op, Traits};
use rustc_hash::FxHashMap;
use toy_ir::dialect as toy;
use toy_source::Problems;

use super::buffers::{Buffer, Buffers};
use super::extract::{Arguments, Extractor};
use super::straight_line_functions;
use crate::dialects::affine;
use crate::dialects::func::{self, Temperature};
use crate::dialects::rows::{self, Blocks};
use crate::elementwise;
use crate::symbol_names::SymbolNames;

pub static OUTLINE_KERNELS: Pass = Pass::new(
    "outline-kernels",
    "OutlineKernels",
    "in a large program, makes shared functions of loop nests and prints",
    run,
);

/// A function within both of these stays whole, and LLVM optimizes it as one.
const MOST_KERNELS_IN_PLACE: usize = 24;
const MOST_WORK_IN_PLACE: u64 = 1024;

/// Optimizing a kernel takes a few milliseconds, and saves about a nanosecond for each op run.
const LEAST_HOT_WORK: u64 = 1 << 21;

fn run(module: &mut Module) -> Result<(), Problems> {
    let buffers = Buffers::of(module);
    let is_unaliased = |argument, all: &Arguments| {
        let buffer = buffers.buffer(argument);
        buffer != Buffer::Outside
            && all.iter().all(|&other| other == argument || buffers.buffer(other) != buffer)
    };
    let mut extractor = Extractor::new(SymbolNames::new(module, "kernel"), Some(Temperature::Cold));

    for (function, body) in straight_line_functions(module) {
        let ir = &mut module.ir;
        if Temperature::of(ir, function).is_some() || is_small(ir, body) {
            continue;
        }
        Temperature::Cold.mark(ir, function);
        for op in ir.ops(body).filter(|&op| is_kernel(ir, op)).collect::<Vec<_>>() {
            extractor.extract(ir, function, &[op], is_unaliased);
        }
    }
    for kernel in hot_kernels(module) {
        Temperature::Hot.mark(&mut module.ir, kernel);
    }
    Ok(())
}

fn hot_kernels(module: &Module) -> Vec<Op> {
    let ir = &module.ir;
    let mut functions = module.ops_of(&func::FUNC);
    let calls = count_calls(ir, &functions);
    functions.retain(|&kernel| {
        let calls = ir.symbol_name(kernel).and_then(|name| calls.get(name)).copied().unwrap_or(0);
        // Optimizing a print gains nothing: its time goes to `printf`.
        let mut loops = ir.body_ops(kernel).filter(|&op| ir.is(op, &affine::FOR));
        loops.any(|op| work(ir, op).saturating_mul(calls) >= LEAST_HOT_WORK)
    });
    functions
}

/// How often each function is called in a run of the program.
fn count_calls<'ir>(ir: &'ir Ir, functions: &[Op]) -> FxHashMap<&'ir str, u64> {
    let mut calls = FxHashMap::<&str, u64>::default();
    // A function comes before its callers, so their counts are complete when it is reached.
    for &caller in functions.iter().rev() {
        let runs = ir.symbol_name(caller).and_then(|name| calls.get(name)).copied().unwrap_or(1);
        for op in ir.body_ops(caller) {
            let Some(callee) = ir.used_symbol(op) else { continue };
            let in_a_run = ir.view(op).map_or(1, |blocks: Blocks| blocks.count());
            let total = calls.entry(callee).or_default();
            *total = total.saturating_add(runs.saturating_mul(in_a_run));
        }
    }
    calls
}

fn is_kernel(ir: &Ir, op: Op) -> bool {
    ir.is(op, &affine::FOR) || ir.is(op, &toy::PRINT)
}

fn is_small(ir: &Ir, body: Block) -> bool {
    let mut kernels = ir.ops(body).filter(|&op| is_kernel(ir, op) || ir.is(op, &func::CALL));
    kernels.nth(MOST_KERNELS_IN_PLACE).is_none() && work_of_block(ir, body) <= MOST_WORK_IN_PLACE
}

/// How long `op` runs, in additions.
fn work(ir: &Ir, op: Op) -> u64 {
    if let Some(each) = ir.view::<affine::For>(op) {
        each.trips().saturating_mul(work_of_block(ir, each.body))
    } else if ir.is(op, &rows::CALL) {
        u64::MAX
    } else if ir.has(op, Traits::OUTPUTS) {
        ir.element_count(ir.operand_type(op, 0)).unwrap_or(u64::MAX)
    } else if let Some(rule) = elementwise::for_numbers(ir.def(op)) {
        rule.cost
    } else {
        u64::from(!ir.has_any(op, Traits::TERMINATOR | Traits::CONSTANT))
    }
}

fn work_of_block(ir: &Ir, block: Block) -> u64 {
    ir.ops(block).map(|op| work(ir, op)).fold(0, u64::saturating_add)
}
