//! Replaces a load with the number that is known to be there, then removes the buffers that are
//! no longer read.
//!
//! ```text
//! affine.store %0, %b[%i, %j]
//! %1 = affine.load %b[%i, %j]      ->      %2 = arith.mulf %0, %0
//! %2 = arith.mulf %1, %1
//! ```

use indexmap::IndexMap;
use ir_core::builtin::Module;
use ir_core::passes::{Pass, erase_dead_code};
use ir_core::{Block, EntitySet, Ir, Op, Value};
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};
use toy_source::Problems;

use crate::buffers::{Effect, Memory, analyzable_functions, effects, is_view, memory};
use crate::dialects::affine::{self, Element};
use crate::dialects::memref;

pub static REPLACE_SCALARS: Pass = Pass::new(
    "affine-scalrep",
    "AffineScalarReplacement",
    "forwards stores to loads, and drops unread buffers",
    run,
);

fn run(module: &mut Module) -> Result<(), Problems> {
    for function in analyzable_functions(module) {
        let ir = &mut module.ir;
        Forwarder::default().visit_inside(ir, function);
        erase_unread_buffers(ir, function);
        erase_dead_code(ir, function);
    }
    Ok(())
}

#[derive(Default)]
struct Forwarder {
    /// What an element holds at a version of its memory. In order, so that what was learnt inside
    /// a block can be dropped on leaving it.
    known: IndexMap<(Element, u32), Value, FxBuildHasher>,
    /// Every write makes a new version, so that all that was known of the old one lapses.
    versions: FxHashMap<Memory, u32>,
}

impl Forwarder {
    fn visit_inside(&mut self, ir: &mut Ir, op: Op) {
        ir.nested_blocks(op)
            .collect_vec()
            .into_iter()
            .for_each(|block| self.visit_block(ir, block));
    }

    fn visit_block(&mut self, ir: &mut Ir, block: Block) {
        let known_outside = self.known.len();
        for op in ir.ops(block).collect_vec() {
            // For a loop this comes first too: a later iteration sees an earlier one's writes.
            for (buffer, _) in effects(ir, op).filter(|&(_, effect)| effect == Effect::Write) {
                *self.versions.entry(memory(ir, buffer)).or_default() += 1;
            }
            match ir.view(op) {
                Some(element) => self.visit_access(ir, op, element),
                None => self.visit_inside(ir, op),
            }
        }
        self.known.truncate(known_outside);
    }

    fn visit_access(&mut self, ir: &mut Ir, op: Op, element: Element) {
        let version = self.versions.get(&memory(ir, element.memref)).copied().unwrap_or_default();
        let entry = self.known.entry((element, version));
        if ir.is(op, &affine::STORE) {
            entry.insert_entry(ir.operand(op, 0));
            return;
        }
        let number = *entry.or_insert(ir.result(op));
        if number != ir.result(op) {
            ir.replace(op, number);
        }
    }
}

fn erase_unread_buffers(ir: &mut Ir, function: Op) {
    let (mut read, mut writes) = (EntitySet::new(), Vec::new());
    for op in ir.walk(function).filter(|&op| !is_view(ir, op)) {
        let only_writes = ir.is(op, &affine::STORE) || ir.is(op, &memref::DEALLOC);
        for buffer in ir.operands(op).filter(|&operand| memref::is_buffer(ir, operand)) {
            match memory(ir, buffer) {
                Memory::Local(buffer) if only_writes => writes.push((op, buffer)),
                Memory::Local(buffer) => _ = read.insert(buffer),
                Memory::Outside => {}
            }
        }
    }
    // That leaves the allocation unused, for dead code elimination to take.
    writes
        .into_iter()
        .filter(|&(_, buffer)| !read.contains(buffer))
        .for_each(|(op, _)| ir.erase(op));
}
