//! `-mlir-pass-statistics`. Every pass gets the same counts, found by comparing the IR before and
//! after it, so no pass has to keep any.

use std::fmt;

use ir_core::builtin::Module;
use ir_core::{EntitySet, Op};

use crate::event::Event;

#[derive(Default)]
pub struct Statistics {
    /// Before the pass that is running. An id is never reused, so any other op is new.
    old_ops: EntitySet<Op>,
    passes: Vec<(&'static str, Counts)>,
}

struct Counts {
    added: usize,
    erased: usize,
    left: usize,
}

impl Statistics {
    pub fn observe(&mut self, event: Event) {
        match event {
            Event::BeforePass(_, module) => {
                self.old_ops.clear();
                self.old_ops.extend(ops(module));
            }
            Event::AfterPass(pass, module) if !pass.only_checks => {
                let left = ops(module).count();
                let kept = ops(module).filter(|&op| self.old_ops.contains(op)).count();
                let erased = self.old_ops.iter().count() - kept;
                self.passes.push((pass.title, Counts { added: left - kept, erased, left }));
            }
            _ => {}
        }
    }
}

fn ops(module: &Module) -> impl Iterator<Item = Op> {
    module.ir.walk(module.op).skip(1)
}

impl fmt::Display for Statistics {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for (title, Counts { added, erased, left }) in &self.passes {
            let width = erased.max(left).to_string().len();
            writeln!(out, "{title}")?;
            writeln!(out, "  (S) {added:width$} ops-added  - Ops that the pass made")?;
            writeln!(out, "  (S) {erased:width$} ops-erased - Ops that it removed")?;
            writeln!(out, "  (S) {left:width$} ops-left   - Ops in the module after it")?;
        }
        Ok(())
    }
}
