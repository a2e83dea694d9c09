//! Divides a module into units that LLVM compiles apart, on all the cores. Hot functions get units
//! of their own, so that the rest can go through the quick code generator.

use ir_core::builtin::Module;
use ir_core::{EntitySet, Ir, Op, SymbolTable};
use itertools::Itertools;
use lowering::dialects::llvm;
use rustc_hash::FxHashMap;

/// Setting up a unit takes about as long as compiling this many ops.
const MIN_HOT_OPS: usize = 100;
const MIN_COLD_OPS: usize = 1500;
/// LLVM's memory, and its time for each op, grow with the unit.
const MAX_OPS: usize = 30_000;

/// The functions and globals that one LLVM module has.
pub type Unit = Vec<(Op, Role)>;

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// As the source module has it.
    Own,
    /// Defined here, and used by another unit too.
    Exported,
    /// Defined in another unit.
    Imported,
}

pub fn whole(module: &Module) -> Unit {
    module.ir.ops(module.body()).map(|op| (op, Role::Own)).collect()
}

/// The slowest units come first.
pub fn divide(module: &Module, cores: usize) -> Vec<Unit> {
    let ir = &module.ir;
    let functions = ir.ops(module.body()).filter(|&op| ir.body(op).is_some());
    let (hot, cold): (Vec<Op>, Vec<Op>) = functions.partition(|&op| llvm::is_hot(ir, op));
    let groups =
        [group(ir, hot, MIN_HOT_OPS, cores), group(ir, cold, MIN_COLD_OPS, cores)].concat();
    if groups.len() < 2 {
        return vec![whole(module)];
    }

    let symbols = SymbolTable::of(ir, module.op);
    let used_by = |&function: &Op| {
        ir.walk(function).filter_map(|op| symbols.get(llvm::symbol_used_by(ir, op)?))
    };
    let members =
        groups.iter().map(|group| group.iter().copied().chain(group.iter().flat_map(used_by)));
    let members = members.map(|members| members.unique().collect_vec()).collect_vec();
    // A global lives in the first unit that uses it.
    let mut homes = FxHashMap::default();
    let mut shared = EntitySet::new();
    for lists in [&groups, &members] {
        for (unit, op) in
            lists.iter().enumerate().flat_map(|(unit, ops)| ops.iter().map(move |&op| (unit, op)))
        {
            if *homes.entry(op).or_insert(unit) != unit {
                shared.insert(op);
            }
        }
    }
    let role = |unit: usize, op: Op| match shared.contains(op) && !llvm::is_declaration(ir, op) {
        false => Role::Own,
        true if homes[&op] == unit => Role::Exported,
        true => Role::Imported,
    };
    members
        .iter()
        .enumerate()
        .map(|(unit, ops)| ops.iter().map(|&op| (op, role(unit, op))).collect())
        .collect()
}

/// Runs of functions, of about equal size.
fn group(ir: &Ir, functions: Vec<Op>, min_ops: usize, cores: usize) -> Vec<Vec<Op>> {
    let sizes = functions.iter().map(|&function| ir.walk(function).count()).collect_vec();
    let total: usize = sizes.iter().sum();
    let count = (total / min_ops).clamp(1, total.div_ceil(MAX_OPS).next_multiple_of(cores).max(1));
    let mut groups = vec![Vec::new(); count];
    let mut before = 0;
    for (function, size) in functions.into_iter().zip(sizes) {
        groups[(before + size / 2) * count / total].push(function);
        before += size;
    }
    groups.retain(|group| !group.is_empty());
    groups
}
