//! Names for the functions and globals that passes add to a module.

use ir_core::builtin::Module;
use rustc_hash::FxHashSet;

/// Gives `prefix_0`, `prefix_1` and so on, skipping those that the module has.
pub struct SymbolNames {
    prefix: &'static str,
    taken: FxHashSet<String>,
    next: usize,
}

impl SymbolNames {
    pub fn new(module: &Module, prefix: &'static str) -> Self {
        let names = module.ir.ops(module.body()).filter_map(|op| module.ir.symbol_name(op));
        let taken = names.filter(|name| name.starts_with(prefix)).map(str::to_owned).collect();
        SymbolNames { prefix, taken, next: 0 }
    }

    pub fn fresh(&mut self) -> String {
        loop {
            let name = format!("{}_{}", self.prefix, self.next);
            self.next += 1;
            if !self.taken.contains(&name) {
                return name;
            }
        }
    }
}
