//! Places a large program's buffers in one allocation, reusing each one's bytes after its last
//! use. The program then needs only as much memory as is live at once, and if that is too much it
//! fails before it has printed anything.

use std::collections::BTreeSet;

use ir_core::builtin::Module;
use ir_core::passes::Pass;
use ir_core::{Block, Builder, Ir, NewOp, Op, Place, Type, Value};
use rustc_hash::FxHashMap;
use toy_source::Problems;

use super::arena::Arena;
use super::buffers::{Buffers, Lifetime};
use super::straight_line_functions;
use crate::dialects::func::Temperature;
use crate::dialects::{arith, memref};
use crate::runtime::memory::CACHE_LINE;

pub static PLAN_BUFFERS: Pass = Pass::new(
    "plan-buffers",
    "PlanBuffers",
    "in a large program, puts the buffers in one allocation, reusing dead ones",
    run,
);

fn run(module: &mut Module) -> Result<(), Problems> {
    let buffers = Buffers::of(module);
    for (function, body) in straight_line_functions(module) {
        // In a small function, LLVM can see through separate allocations and remove them.
        if Temperature::of(&module.ir, function).is_some() {
            plan(&mut module.ir, &buffers, function, body);
        }
    }
    Ok(())
}

fn plan(ir: &mut Ir, buffers: &Buffers, function: Op, body: Block) {
    let mut slots = Vec::new();
    for (buffer, lifetime) in buffers.lifetimes(ir, body) {
        let ty = ir.type_of(buffer);
        if !memref::is_allocation(ir, buffer) {
            // A loaded file has memory of its own, which is given up as soon as can be.
            let after_last_use = Place::After(lifetime.last_user);
            memref::deallocs(ir, buffer).into_iter().for_each(|op| ir.move_op(op, after_last_use));
        } else if ir.element_type(ty) == Some(Type::F64) {
            let size = memref::byte_size(ir, ty).unwrap_or_default().next_multiple_of(CACHE_LINE);
            slots.push(Slot { allocation: buffer, lifetime, size, offset: 0 });
        }
    }
    let size = place(&mut slots);
    rewrite(ir, function, body, slots, size);
}

struct Slot {
    allocation: Value,
    lifetime: Lifetime,
    size: u64,
    offset: u64,
}

/// Sets the offsets, and returns the bytes that they take in all.
fn place(slots: &mut [Slot]) -> u64 {
    let mut arena = Arena::default();
    // The last use, the offset and the size of each, so that the first to end comes first.
    let mut live = BTreeSet::<(usize, u64, u64)>::new();
    for slot in slots {
        while let Some(&(last, offset, size)) = live.first()
            && last < slot.lifetime.first
        {
            live.pop_first();
            arena.release(offset, size);
        }
        slot.offset = arena.take(slot.size);
        live.insert((slot.lifetime.last, slot.offset, slot.size));
    }
    arena.size
}

fn rewrite(ir: &mut Ir, function: Op, body: Block, slots: Vec<Slot>, size: u64) {
    let Some(terminator) = ir.last_op(body).filter(|_| size > 0) else { return };
    let ty = ir.memref_type(&[size], Type::I8);
    let location = ir.location(function);
    let arena = memref::alloc(&mut Builder::new(ir, Place::Start(body), location), ty);
    memref::dealloc(&mut Builder::before(ir, terminator), arena);

    let mut views = FxHashMap::default();
    for Slot { allocation, lifetime, offset, .. } in slots {
        let ty = ir.type_of(allocation);
        let view = *views.entry((offset, ty)).or_insert_with(|| {
            let mut builder = Builder::before(ir, lifetime.first_user);
            let offset = builder.integer_attribute(offset as i64, Type::INDEX);
            let offset = arith::constant(&mut builder, offset);
            builder.value(NewOp::new(&memref::VIEW).operands([arena, offset]).result(ty))
        });
        memref::deallocs(ir, allocation).into_iter().for_each(|dealloc| ir.erase(dealloc));
        ir.replace(ir.defining_op(allocation).expect("an allocation is a result"), view);
    }
}
