//! How long things take, roughly, in additions of single numbers. A core does 16 in a cycle, at best.

use ir_core::{Ir, Op};
use lowering::dialects::linalg::{Access, Generic, Nest};
use lowering::dialects::{affine, arith, scf};

use crate::tuning::Tuning;
use crate::walk::ancestors;

/// Of one iteration's arithmetic. Subscripts are free, so 0 means that it only moves numbers.
pub fn body_cost(ir: &Ir, generic: &Generic) -> u64 {
    generic.ops(ir).map(|op| op_cost(ir, op)).sum()
}

/// Of one run. Only an operand that every loop moves has to come from memory all the time.
pub fn work(ir: &Ir, generic: &Generic) -> u64 {
    let streams = generic.accesses().filter(|access| is_streamed(generic, access));
    generic
        .iterations()
        .saturating_mul((body_cost(ir, generic) + 2 * streams.count() as u64).max(1))
}

/// How many elements an access touches.
pub fn footprint(nest: &Nest, access: &Access) -> u64 {
    let moving = nest.loops.iter().enumerate().filter(|&(level, _)| access.follows(level));
    moving.map(|(_, each)| each.extent).fold(1, u64::saturating_mul)
}

/// Whether every iteration touches another element, so that none comes from the cache.
pub fn is_streamed(nest: &Nest, access: &Access) -> bool {
    footprint(nest, access) == nest.iterations()
}

/// How many elements all the outputs have.
pub fn output_size(nest: &Nest) -> u64 {
    nest.outputs.iter().map(|output| footprint(nest, output)).sum()
}

/// The access that touches the most elements. Of equals it is the last, so an output if possible.
pub fn largest(nest: &Nest) -> &Access {
    nest.accesses().max_by_key(|access| footprint(nest, access)).expect("there is an output")
}

/// Whether it is a matrix product, or holds one.
pub fn contracts(ir: &Ir, generic: &Generic) -> bool {
    generic.ops(ir).any(|op| arith::may_contract(ir, op))
}

/// How often `op` runs in one call of its function.
pub fn runs(ir: &Ir, op: Op, tuning: &Tuning) -> u64 {
    let around = ancestors(ir, op).skip(1);
    around.map(|op| trips(ir, op, tuning)).fold(1, u64::saturating_mul)
}

/// Whether an op does enough, in all, to repay a pass's attention.
pub fn is_large(ir: &Ir, generic: &Generic, tuning: &Tuning) -> bool {
    generic.iterations().saturating_mul(runs(ir, generic.op, tuning)) >= tuning.min_large
}

/// Of one run of any op, with all that is inside it. A call counts as one op.
pub fn total_work(ir: &Ir, op: Op, tuning: &Tuning) -> u64 {
    if let Some(generic) = ir.view(op) {
        return work(ir, &generic);
    }
    let inside = ir
        .nested_blocks(op)
        .flat_map(|block| ir.ops(block))
        .map(|inner| total_work(ir, inner, tuning));
    inside.fold(1, u64::saturating_add).saturating_mul(trips(ir, op, tuning))
}

/// Of one run of each of `ops`.
pub fn work_of_all(ir: &Ir, ops: &[Op], tuning: &Tuning) -> u64 {
    ops.iter().map(|&op| total_work(ir, op, tuning)).fold(0, u64::saturating_add)
}

/// 1 for an op that is no loop.
fn trips(ir: &Ir, op: Op, tuning: &Tuning) -> u64 {
    let known = match ir.def(op) {
        _ if let Some(each) = ir.view::<scf::For>(op) => each.trips(ir),
        _ if let Some(each) = ir.view::<affine::For>(op) => each.trips(),
        def => (*def != scf::WHILE).then_some(1),
    };
    known.unwrap_or(tuning.assumed_trips)
}

fn op_cost(ir: &Ir, op: Op) -> u64 {
    match ir.name(op) {
        "linalg.index" | "arith.addi" | "arith.subi" | "arith.index_cast" | "arith.sitofp"
        | "arith.extf" => 0,
        "arith.muli" if ir.result_type(op) == ir_core::Type::INDEX => 0,
        "arith.addf" if arith::may_contract(ir, op) => 0,
        "arith.maximumf" | "arith.minimumf" => 3,
        "arith.divf" => 8,
        "math.sqrt" => 12,
        "math.absf" | "math.floor" | "math.copysign" => 1,
        name if name.starts_with("math.") => 28,
        _ => 1,
    }
}
