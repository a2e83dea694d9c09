//! Catches the slips that are easy to make when editing an affine listing, and would crash or
//! print garbage. It runs before the lowering, so a Toy program has nothing for it to check.

use ir_core::builtin::{Module, UNREGISTERED};
use ir_core::passes::Pass;
use ir_core::{Ir, Op, Value, Verdict};
use rustc_hash::FxHashMap;
use toy_ir::dialect as toy;
use toy_source::Problems;

use crate::buffers::{Effect, effects, root};
use crate::dialects::affine::{Element, For};
use crate::dialects::layout::Layout;
use crate::dialects::linalg::Linear;
use crate::dialects::{arith, func, memref};

pub static CHECK_BUFFERS: Pass = Pass::check(
    "check-buffers",
    "CheckBuffers",
    "in an affine listing, refuses subscripts out of bounds and uses of freed buffers",
    run,
);

fn run(module: &mut Module) -> Result<(), Problems> {
    let ir = &module.ir;
    let mut freed_by = FxHashMap::default();
    let mut problems = Problems::default();
    for op in module.ops_of(&func::FUNC).into_iter().flat_map(|function| ir.walk(function)) {
        problems.extend(check_uses(ir, op, &mut freed_by).err());
        problems.extend(ir.view(op).and_then(|element| check_bounds(ir, op, &element).err()));
    }
    problems.into_result()
}

fn check_uses(ir: &Ir, op: Op, freed_by: &mut FxHashMap<Value, Op>) -> Verdict {
    if ir.operands(op).all(|operand| !memref::is_buffer(ir, operand)) {
        return Ok(());
    }
    let frees = ir.is(op, &memref::DEALLOC);
    for (view, effect) in effects(ir, op) {
        let buffer = root(ir, view);
        let comes_from = |def| ir.defining_op(buffer).is_some_and(|source| ir.is(source, def));
        // What a callee does to its arguments is not known here.
        let changes_it =
            effect == Effect::Write && !ir.name(op).ends_with(".call") && !ir.is(op, &UNREGISTERED);
        if changes_it && comes_from(&memref::GET_GLOBAL) {
            return Err(ir.error(op, "a constant global cannot be stored to or freed"));
        }
        if changes_it && !frees && comes_from(&toy::LOAD) {
            return Err(ir.error(op, "the buffer of a loaded file cannot be stored to"));
        }
        if let Some(&dealloc) = freed_by.get(&buffer) {
            let error = ir.error(op, "this uses a buffer that has been freed");
            return Err(error.label(ir.span(dealloc), "freed here"));
        }
        if frees {
            let is_in_inner_loop = ir.defining_block(buffer) != ir.parent_block(op);
            ir.require(
                op,
                !is_in_inner_loop,
                "this frees the same buffer on each turn of the loop",
            )?;
            ir.require(op, !comes_from(&memref::ALLOCA), "a buffer on the stack cannot be freed")?;
            freed_by.insert(buffer, op);
        }
    }
    Ok(())
}

/// Only a linear subscript, of constants and of counters with constant bounds, can be checked.
fn check_bounds(ir: &Ir, op: Op, Element { memref, subscripts }: &Element) -> Verdict {
    // Each operand as a counter from 0, and how far that counts.
    let mut counters = FxHashMap::default();
    let mut progress = |&value: &Value| {
        if let Some(constant) = arith::as_integer(ir, value) {
            return Some(Linear::constant(constant));
        }
        let owner: For = ir.view(ir.block_owner(
            ir.defining_block(value).filter(|_| ir.defining_op(value).is_none())?,
        )?)?;
        let next = (counters.len(), owner.trips().filter(|&trips| trips > 0)?);
        Some(
            Linear::counter(counters.entry(value).or_insert(next).0) * owner.step
                + owner.range()?.start,
        )
    };
    let operands: Vec<Option<Linear>> = subscripts.operands.iter().map(&mut progress).collect();
    let known: Vec<Linear> = operands.iter().map(|each| each.clone().unwrap_or_default()).collect();
    let trips: FxHashMap<usize, u64> = counters.into_values().collect();
    for (subscript, extent) in subscripts.map.results.iter().zip(Layout::of(ir, *memref).shape) {
        let linear = Linear::from_affine(subscript)
            .filter(|it| it.terms().all(|(position, _)| operands[position].is_some()));
        let mut ends = linear
            .into_iter()
            .flat_map(|linear| linear.substitute(&known).extremes(|level| trips[&level]));
        if let Some(index) = ends.find(|end| !(0..extent as i64).contains(end)) {
            return Err(ir.error(
                op,
                format!("a subscript reaches {index}, outside a dimension of {extent}"),
            ));
        }
    }
    Ok(())
}
