//! Which function calls which, counting only the calls that `inline` expands.

use rustc_hash::FxHashMap;
use toy_source::wording::grouped;
use toy_source::{Problems, limits};

use crate::builtin::Module;
use crate::{Dependencies, Ir, Op, SymbolTable, Traits, Verdict, function};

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
            let mut calls = Vec::new();
            find_calls(ir, function, &mut calls);
            for call in calls {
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
        let callees_first = order.into_iter().map(|number| functions[number]).collect();
        Ok(CallGraph { callees, callees_first })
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

    /// Refuses a program that inlining would take over a limit, without expanding anything.
    pub fn check_inlined_size(&self, ir: &Ir) -> Verdict {
        self.check_size_keeping(ir, |function| !Self::is_dropped_once_inlined(ir, function))
    }

    pub(crate) fn check_size_keeping(&self, ir: &Ir, is_kept: impl Fn(Op) -> bool) -> Verdict {
        let mut sizes = FxHashMap::<Op, Size>::default();
        let mut total = Size::default();
        for &function in &self.callees_first {
            let is_kept = is_kept(function);
            // Only what inlining can multiply counts towards the limit.
            let is_multiplied = ir.has(function, Traits::INLINABLE);
            let mut size = Size::default();
            for (op, depth) in nested_ops(ir, function) {
                let mut added = match self.callee(ir, op) {
                    Some(callee) => sizes[&callee].plus(Size::of_call(ir, op, callee)),
                    None if is_multiplied && !ir.has(op, Traits::TERMINATOR) => Size::of_op(ir, op),
                    None => continue,
                };
                added.depth += depth;
                size = size.plus(added);
                if is_kept {
                    total = total.plus(added);
                    check_limits(ir, op, total, added)?;
                }
            }
            sizes.insert(function, size);
        }
        Ok(())
    }
}

#[derive(Clone, Copy, Default)]
struct Size {
    operations: u64,
    calls: u64,
    /// Of regions inside one another.
    depth: usize,
}

impl Size {
    /// An op with a long list of values takes the memory of several.
    fn of_op(ir: &Ir, op: Op) -> Size {
        const VALUES_PER_OP: usize = 8;
        let operations = 1 + (ir.operands(op).len() + ir.results(op).len()) / VALUES_PER_OP;
        Size { operations: operations as u64, calls: 0, depth: ir.regions(op).len().min(1) }
    }

    /// What a call costs besides its callee's body: casts, and time for itself and each argument.
    fn of_call(ir: &Ir, call: Op, callee: Op) -> Size {
        let ty = ir.type_property(callee, function::TYPE.name);
        let (inputs, _) = ty.and_then(|ty| ir.signature(ty)).unwrap_or_default();
        let returned = ir.body(callee).and_then(|body| ir.last_op(body));
        let returned = returned.into_iter().flat_map(|terminator| ir.operand_types(terminator));
        let passed = ir.operand_types(call).zip(inputs.iter().copied());
        let casts =
            passed.chain(returned.zip(ir.result_types(call))).filter(|(from, to)| from != to);
        Size {
            operations: casts.count() as u64,
            calls: 1 + ir.operands(call).len() as u64,
            depth: 0,
        }
    }

    fn plus(self, other: Size) -> Size {
        Size {
            operations: self.operations.saturating_add(other.operations),
            calls: self.calls.saturating_add(other.calls),
            depth: self.depth.max(other.depth),
        }
    }
}

/// The ops inside `root` in the order of the text, each with the number of ops between the two.
fn nested_ops(ir: &Ir, root: Op) -> impl Iterator<Item = (Op, usize)> {
    let mut around = vec![root];
    ir.walk(root).skip(1).map(move |op| {
        while around.len() > 1 && around.last().copied() != ir.parent_op(op) {
            around.pop();
        }
        let depth = around.len() - 1;
        around.extend((!ir.regions(op).is_empty()).then_some(op));
        (op, depth)
    })
}

/// Leaves out those in a nested module, whose names refer to its own functions.
fn find_calls(ir: &Ir, op: Op, calls: &mut Vec<Op>) {
    if ir.def(op).inline_with_cast.is_some() {
        calls.push(op);
    }
    if !ir.regions(op).is_empty() && !ir.has(op, Traits::SYMBOL_TABLE) {
        for inner in ir.nested_blocks(op).flat_map(|block| ir.ops(block)) {
            find_calls(ir, inner, calls);
        }
    }
}

/// `op` has just brought the program to `total`, by adding `added`.
fn check_limits(ir: &Ir, op: Op, total: Size, added: Size) -> Verdict {
    if added.depth > limits::BLOCK_NESTING {
        return Err(limits::block_nesting_exceeded(ir.span(op)));
    }
    check_limit(ir, op, "operations", limits::OPERATIONS, total.operations, added.operations)?;
    check_limit(ir, op, "calls and arguments", limits::CALLS, total.calls, added.calls)
}

fn check_limit(ir: &Ir, op: Op, what: &str, limit: u64, total: u64, added: u64) -> Verdict {
    if total <= limit {
        return Ok(());
    }
    let limit = grouped(limit);
    let error =
        ir.error(op, format!("once inlined, the program is over the limit of {limit} {what}"));
    let count = match added {
        1 => return Err(error.here("the limit is passed here")),
        u64::MAX => "more than 10^19".to_owned(),
        _ => grouped(added),
    };
    Err(error
        .here(format!("this call alone leads to {count} {what}"))
        .note("every call is replaced by a copy of the function's body"))
}
