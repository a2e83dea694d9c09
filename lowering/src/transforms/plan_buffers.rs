//! Places a large program's buffers in one allocation, reusing each one's bytes after its last
//! use. The program then needs only as much memory as is live at once, and if that is too much it
//! fails before it has printed anything.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use ir_core::builtin::Module;
use ir_core::passes::Pass;
use ir_core::{Block, Builder, Ir, NewOp, Op, Place, Type, Value};
use rustc_hash::{FxBuildHasher, FxHashMap};
use toy_source::Problems;

use super::arena::Arena;
use super::buffers::{Buffer, Buffers};
use super::straight_line_functions;
use crate::dialects::func::Temperature;
use crate::dialects::{arith, memref};

pub static PLAN_BUFFERS: Pass = Pass::new(
    "plan-buffers",
    "PlanBuffers",
    "in a large program, puts the buffers in one allocation, reusing dead ones",
    run,
);

/// Buffers start this far apart at least, so that they share no cache line.
const GRANULE: u64 = 64;

fn run(module: &mut Module) -> Result<(), Problems> {
    let buffers = Buffers::of(module);
    for (function, body) in straight_line_functions(module) {
        // In a small function, LLVM can see through separate allocations and remove them.
        if Temperature::of(&module.ir, function).is_some() {
            let mut lifetimes = lifetimes(&module.ir, &buffers, body);
            let size = place(&mut lifetimes);
            rewrite(&mut module.ir, function, body, lifetimes, size);
        }
    }
    Ok(())
}

struct Lifetime {
    allocation: Value,
    size: u64,
    first_user: Op,
    /// Positions in the function.
    first: usize,
    last: usize,
    offset: u64,
}

/// In order of first use.
fn lifetimes(ir: &Ir, buffers: &Buffers, body: Block) -> Vec<Lifetime> {
    let mut lifetimes = IndexMap::<Value, Lifetime, FxBuildHasher>::default();
    for (position, op) in ir.ops(body).enumerate().filter(|&(_, op)| !ir.is(op, &memref::DEALLOC)) {
        for operand in ir.walk(op).flat_map(|inner| ir.operands(inner)) {
            let Buffer::Local(allocation) = buffers.buffer(operand) else { continue };
            let ty = ir.type_of(allocation);
            if ir.defining_block(allocation) == Some(body) && ir.element_type(ty) == Some(Type::F64)
            {
                let size = memref::byte_size(ir, ty).unwrap_or_default().next_multiple_of(GRANULE);
                let new = Lifetime {
                    allocation,
                    size,
                    first_user: op,
                    first: position,
                    last: 0,
                    offset: 0,
                };
                lifetimes.entry(allocation).or_insert(new).last = position;
            }
        }
    }
    lifetimes.into_values().collect()
}

/// Sets the offsets, and returns the bytes that they take in all.
fn place(lifetimes: &mut [Lifetime]) -> u64 {
    let mut arena = Arena::default();
    let mut live = BTreeSet::<(usize, u64, u64)>::new();
    for lifetime in lifetimes {
        while let Some(&(last, offset, size)) = live.first()
            && last < lifetime.first
        {
            live.pop_first();
            arena.release(offset, size);
        }
        lifetime.offset = arena.take(lifetime.size);
        live.insert((lifetime.last, lifetime.offset, lifetime.size));
    }
    arena.size
}

fn rewrite(ir: &mut Ir, function: Op, body: Block, lifetimes: Vec<Lifetime>, size: u64) {
    let Some(terminator) = ir.last_op(body).filter(|_| size > 0) else { return };
    let (ty, location) = (ir.memref_type(&[size], Type::I8), ir.location(function));
    let arena = memref::alloc(&mut Builder::new(ir, Place::Start(body), location), ty);
    memref::dealloc(&mut Builder::before(ir, terminator), arena);

    let mut views = FxHashMap::default();
    for Lifetime { allocation, first_user, offset, .. } in lifetimes {
        let ty = ir.type_of(allocation);
        let view = *views.entry((offset, ty)).or_insert_with(|| {
            let mut builder = Builder::before(ir, first_user);
            let offset = builder.integer_attribute(offset as i64, Type::INDEX);
            let offset = arith::constant(&mut builder, offset);
            builder.value(NewOp::new(&memref::VIEW).operands([arena, offset]).result(ty))
        });
        let deallocs = ir.users(allocation).filter(|&user| ir.is(user, &memref::DEALLOC));
        deallocs.collect::<Vec<_>>().into_iter().for_each(|dealloc| ir.erase(dealloc));
        ir.replace(ir.defining_op(allocation).expect("an allocation is a result"), view);
    }
}
