//! Which function calls which, counting only the calls that `inline` expands.

use rustc_hash::FxHashMap;
use toy_source::wording::grouped;
use toy_source::{Diagnostic, Problems, limits};

use crate::builtin::Module;
use crate::{Dependencies, Ir, Op, SymbolTable, Traits};

pub struct CallGraph {
    callees: FxHashMap<Op, Op>,
    /// The ops directly inside the module, each after all that it calls.
    callees_first: Vec<Op>,
}

impl CallGraph {
    /// Fails if there is recursion.
    pub fn of(module: &Module) -> Result<CallGraph, Problems> {
        let ir = &module.ir;
        let symbols = SymbolTable::of(ir, module.op);
        let functions: Vec<Op> = ir.ops(module.body()).collect();
        let numbers: FxHashMap<Op, usize> = functions.iter().copied().zip(0..).collect();

        let mut callees = FxHashMap::default();
        let mut dependencies = Dependencies::among(functions.len());
        for (number, &function) in functions.iter().enumerate() {
            // Names inside a nested module refer to its own functions.
            let calls = ir.walk(function).filter(|&op| ir.def(op).inline_with_cast.is_some());
            for call in calls.filter(|&call| nearest_symbol_table(ir, call) == Some(module.op)) {
                let Some(callee) = symbols.target(call) else { continue };
                callees.insert(call, callee);
                dependencies.add(number, numbers[&callee], ir.span(call));
            }
        }

        let (order, cycles) = dependencies.order();
        let name = |number: usize| ir.symbol_name(functions[number]).unwrap_or_default();
        let mut problems = Problems::default();
        problems.extend(cycles.iter().map(|cycle| cycle.as_recursion(name)));
        problems.into_result()?;
        Ok(CallGraph { callees, callees_first: order.into_iter().map(|n| functions[n]).collect() })
    }

    /// `None` unless `op` is a call.
    pub fn callee(&self, ir: &Ir, op: Op) -> Option<Op> {
        ir.def(op).inline_with_cast.and_then(|_| self.callees.get(&op).copied())
    }

    pub fn callees_first(&self) -> &[Op] {
        &self.callees_first
    }

    pub fn is_dropped_once_inlined(ir: &Ir, function: Op) -> bool {
        ir.has(function, Traits::INLINABLE) && ir.is_private(function)
    }

    /// Refuses a program that inlining would take over the limit, without expanding anything.
    pub fn check_inlined_size(&self, ir: &Ir) -> Result<(), Diagnostic> {
        let mut sizes = FxHashMap::default();
        let mut total = 0u64;
        for &function in &self.callees_first {
            let is_kept = !Self::is_dropped_once_inlined(ir, function);
            let mut size = 0u64;
            for op in ir.walk(function).skip(1).filter(|&op| !ir.has(op, Traits::TERMINATOR)) {
                let callee_size = self.callee(ir, op).map_or(0, |callee| sizes[&callee]);
                let own_size = u64::from(ir.has(function, Traits::INLINABLE));
                size = size.saturating_add(callee_size).saturating_add(own_size);
                if is_kept && total.saturating_add(size) > limits::OPERATIONS {
                    return Err(too_many_operations(ir, op, callee_size));
                }
            }
            sizes.insert(function, size);
            total += if is_kept { size } else { 0 };
        }
        Ok(())
    }
}

fn nearest_symbol_table(ir: &Ir, op: Op) -> Option<Op> {
    std::iter::successors(Some(op), |&op| ir.parent_op(op))
        .find(|&op| ir.has(op, Traits::SYMBOL_TABLE))
}

fn too_many_operations(ir: &Ir, op: Op, callee_size: u64) -> Diagnostic {
    let limit = grouped(limits::OPERATIONS);
    let message =
        format!("the program has more than the limit of {limit} operations after inlining");
    let error = ir.error(op, message);
    match callee_size {
        0 => error.here("the limit is passed here"),
        _ => error
            .here(match callee_size {
                u64::MAX => "this call alone expands to more than 10^19".to_owned(),
                _ => format!("this call alone expands to {}", grouped(callee_size)),
            })
            .note("every call is replaced by a copy of the function's body"),
    }
}
