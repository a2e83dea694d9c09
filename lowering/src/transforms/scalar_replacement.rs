//! Replaces a load with the number that is known to be there, then removes the buffers that are
//! no longer read.

use indexmap::IndexMap;
use ir_core::builtin::Module;
use ir_core::passes::{Pass, erase_dead_code};
use ir_core::{Block, EntitySet, Ir, Op, Value};
use rustc_hash::{FxBuildHasher, FxHashMap};
use toy_source::Problems;

use super::buffers::{Buffer, Buffers, Effect};
use super::straight_line_functions;
use crate::dialects::affine::{self, Element};
use crate::dialects::memref;

pub static REPLACE_SCALARS: Pass = Pass::new(
    "affine-scalrep",
    "AffineScalarReplacement",
    "forwards stores to loads, and drops unread buffers",
    run,
);

fn run(module: &mut Module) -> Result<(), Problems> {
    let buffers = Buffers::of(module);
    for (function, body) in straight_line_functions(module) {
        let mut forwarder = Forwarder {
            buffers: &buffers,
            known: IndexMap::default(),
            versions: FxHashMap::default(),
        };
        forwarder.visit_block(&mut module.ir, body);
        erase_unread_buffers(&mut module.ir, &buffers, function);
        erase_dead_code(&mut module.ir, function);
    }
    Ok(())
}

struct Forwarder<'a> {
    buffers: &'a Buffers,
    /// What an element holds at a version of its buffer. In order, so that what was learnt inside
    /// a loop can be dropped on leaving it.
    known: IndexMap<(Element, u32), Value, FxBuildHasher>,
    /// Every write makes a new version, so that all that was known of the old one lapses.
    versions: FxHashMap<Buffer, u32>,
}

impl Forwarder<'_> {
    fn visit_block(&mut self, ir: &mut Ir, block: Block) {
        let known_outside = self.known.len();
        let mut cursor = ir.first_op(block);
        while let Some(op) = cursor {
            cursor = ir.next_op(op);
            // For a loop this comes first too: a later iteration sees an earlier one's writes.
            self.buffers.effects(ir, op, |buffer, effect| {
                if effect == Effect::Write {
                    *self.versions.entry(buffer).or_default() += 1;
                }
            });
            if let Some(element) = ir.view(op) {
                self.visit_access(ir, op, element);
            } else if let Some(affine::For { body, .. }) = ir.view(op) {
                self.visit_block(ir, body);
            }
        }
        self.known.truncate(known_outside);
    }

    fn visit_access(&mut self, ir: &mut Ir, op: Op, element: Element) {
        let version = self.versions.get(&self.buffers.buffer(element.memref));
        let entry = self.known.entry((element, version.copied().unwrap_or_default()));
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

fn erase_unread_buffers(ir: &mut Ir, buffers: &Buffers, function: Op) {
    let mut read = EntitySet::new();
    let mut writes = Vec::new();
    for op in ir.walk(function).filter(|&op| !memref::is_view(ir, op)) {
        let only_writes = ir.is(op, &affine::STORE) || ir.is(op, &memref::DEALLOC);
        for operand in ir.operands(op) {
            let Buffer::Local(buffer) = buffers.buffer(operand) else { continue };
            if only_writes {
                writes.push((op, buffer));
            } else {
                read.insert(buffer);
            }
        }
    }
    // The caller can read an argument.
    writes.retain(|&(_, buffer)| !read.contains(buffer) && ir.defining_op(buffer).is_some());
    // That leaves the allocation unused, for dead code elimination to take.
    writes.into_iter().for_each(|(op, _)| ir.erase(op));
}
