//! Cuts a very long block into functions. LLVM's time grows faster than a block does, and it can
//! compile functions on all the cores. Each part is hot or cold by its own work.

use ir_core::builtin::Module;
use ir_core::passes::{Pass, erase_dead_code};
use ir_core::{Block, Builder, Ir, NewOp, Op, Place, Traits, Type, Value};
use itertools::Itertools;
use lowering::SymbolNames;
use lowering::buffers::{analyzable_functions, root};
use lowering::dialects::{arith, memref, scf};
use rustc_hash::FxHashSet;

use super::extract::{call, extract, temperature};
use crate::cost::{runs, total_work, work_of_all};
use crate::tuning::{MAX_PART, MIN_HOT, Tuning};
use crate::walk::{Outcome, blocks_in};

pub static SPLIT_FUNCTIONS: Pass =
    Pass::new("split-functions", "SplitFunctions", "cuts a very long block into functions", run)
        .with_options(&[MAX_PART, MIN_HOT]);

fn run(module: &mut Module) -> Outcome {
    let (tuning, mut names) = (Tuning::of(module), SymbolNames::new(module));
    for function in analyzable_functions(module) {
        let ir = &mut module.ir;
        if ir.walk(function).nth(tuning.max_part as usize).is_none() {
            continue;
        }
        // Inner blocks come first, so that a loop counts as the few calls that are left in it.
        for block in blocks_in(ir, function).into_iter().rev() {
            for part in parts(ir, block, &tuning) {
                extract_part(ir, function, &names.fresh("part"), part, &tuning);
            }
        }
        erase_dead_code(ir, function);
        temperature(total_work(ir, function, &tuning), &tuning).mark(ir, function);
    }
    Ok(())
}

/// Each part makes these for itself, rather than take thousands as parameters.
fn is_made_again(ir: &Ir, op: Op) -> bool {
    let is_fixed_view =
        ir.is(op, &memref::VIEW) && arith::as_integer(ir, ir.operand(op, 1)).is_some();
    ir.is(op, &arith::CONSTANT) || ir.is(op, &memref::GET_GLOBAL) || is_fixed_view
}

/// Runs of ops, the last first. An op that gives a later run anything but a number stays behind.
fn parts(ir: &Ir, block: Block, tuning: &Tuning) -> Vec<Vec<Op>> {
    let ops = ir
        .ops(block)
        .filter(|&op| !is_made_again(ir, op) && !ir.has(op, Traits::TERMINATOR))
        .collect_vec();
    if ops.iter().flat_map(|&op| ir.walk(op)).nth(tuning.max_part as usize).is_none() {
        return Vec::new();
    }
    let (mut parts, mut inside) = (vec![Vec::new()], FxHashSet::default());
    for op in ops.into_iter().rev() {
        let can_leave = |result: Value| {
            is_number(ir, result) || ir.users(result).all(|user| inside.contains(&user))
        };
        let joins = ir.results(op).all(can_leave);
        // One that stays is then before the part, and so must not need a number from it.
        let is_passed = !joins
            && ir.has(op, Traits::PURE)
            && ir
                .operands(op)
                .all(|each| !is_number(ir, each) || arith::value_of(ir, each).is_some());
        if joins {
            parts.last_mut().expect("there is one").push(op);
            inside.extend(ir.walk(op));
        }
        if !joins && !is_passed || inside.len() as u64 >= tuning.max_part {
            parts.push(Vec::new());
            inside.clear();
        }
    }
    parts.retain(|part| part.len() > 1);
    parts.iter_mut().for_each(|part| part.reverse());
    parts
}

fn is_number(ir: &Ir, value: Value) -> bool {
    [Type::F64, Type::INDEX].contains(&ir.type_of(value))
}

fn extract_part(ir: &mut Ir, function: Op, name: &str, mut part: Vec<Op>, tuning: &Tuning) {
    let last = part[part.len() - 1];
    let work = work_of_all(ir, &part, tuning).saturating_mul(runs(ir, last, tuning));
    let inside: FxHashSet<Op> = part.iter().flat_map(|&op| ir.walk(op)).collect();
    let (mut next, location) = (ir.next_op(last).expect("a terminator follows"), ir.location(last));
    // Only the function that gets a buffer knows whether it is a file's, and so how to free it.
    let frees_foreign = |op: &mut Op| {
        ir.is(*op, &memref::DEALLOC)
            && ir.defining_op(root(ir, ir.operand(*op, 0))).is_none_or(|it| !inside.contains(&it))
    };
    for dealloc in part.extract_if(.., frees_foreign).collect_vec() {
        ir.move_op(dealloc, Place::Before(next));
        next = dealloc;
    }
    if part.is_empty() {
        return;
    }

    // The numbers that later ops need come back through memory.
    let builder = &mut Builder::new(ir, Place::Before(next), location);
    let mut handed_back = Vec::new();
    for result in part.iter().flat_map(|&op| builder.results(op)).collect_vec() {
        let users =
            builder.users(result).filter(|user| !inside.contains(user)).unique().collect_vec();
        if !users.is_empty() {
            let element = builder.type_of(result);
            let cell = NewOp::new(&memref::ALLOCA).result(builder.memref_type(&[], element));
            let cell = builder.value(cell);
            memref::store(builder, result, cell, []);
            part.extend(builder.previous_op(next));
            handed_back.push((result, cell, users));
        }
    }
    let mut needed = scf::captures(builder, &part);
    while needed
        .iter()
        .any(|&value| builder.defining_op(value).is_some_and(|op| is_made_again(builder, op)))
    {
        let sources = |value| {
            builder
                .defining_op(value)
                .filter(|&op| is_made_again(builder, op))
                .map_or(vec![value], |op| builder.operands(op).collect())
        };
        needed = needed.into_iter().flat_map(sources).unique().collect();
    }
    let parameters = needed.iter().map(|&value| (value, builder.type_of(value))).collect_vec();
    let (function, callee) = extract(builder, function, name, &part, &parameters);
    temperature(work, tuning).mark(builder, function);
    call(builder, callee, needed);
    for (result, cell, users) in handed_back {
        let number = memref::load(builder, cell, []);
        users.into_iter().for_each(|user| {
            builder
                .map_operands(user, |_, operand| if operand == result { number } else { operand })
        });
    }
}
