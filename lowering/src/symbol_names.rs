//! Names for the functions and globals that passes add to a module.

use ir_core::builtin::Module;
use rustc_hash::{FxHashMap, FxHashSet};

pub struct SymbolNames {
    taken: FxHashSet<String>,
    counts: FxHashMap<&'static str, usize>,
}

impl SymbolNames {
    pub fn new(module: &Module) -> Self {
        let names = module.ir.ops(module.body()).filter_map(|op| module.ir.symbol_name(op));
        SymbolNames { taken: names.map(str::to_owned).collect(), counts: FxHashMap::default() }
    }

    /// Gives `prefix_0`, `prefix_1` and so on, skipping those that the module has.
    pub fn fresh(&mut self, prefix: &'static str) -> String {
        let count = self.counts.entry(prefix).or_default();
        loop {
            let name = format!("{prefix}_{count}");
            *count += 1;
            if !self.taken.contains(&name) {
                return name;
            }
        }
    }
}
