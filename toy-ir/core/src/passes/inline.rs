//! Replaces calls with the bodies of their callees, and drops the private functions left unused.
//!
//! It works top-down with its own stack, so each op of the result is made once, however deep the
//! calls go.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;
use toy_source::Problems;

use super::Pass;
use crate::builtin::{Module, UNREGISTERED};
use crate::mentions::mentioned_symbols;
use crate::{Builder, CallGraph, Ir, Location, LocationData, NewOp, Op, Traits, Value, ValueMap};

pub static INLINE: Pass =
    Pass::new("inline", "Inliner", "expands calls, with casts where types differ", run);

fn run(module: &mut Module) -> Result<(), Problems> {
    let graph = CallGraph::of(module)?;
    // Callers come first, so by a function's turn all the calls to it that stay are in here too.
    let mut needed = mentioned_symbols(module);
    let ir = &mut module.ir;
    let is_kept = |ir: &Ir, needed: &FxHashSet<String>, function| {
        !CallGraph::is_dropped_once_inlined(ir, function)
            || ir.symbol_name(function).is_some_and(|name| needed.contains(name))
    };
    graph.check_size_keeping(ir, |function| is_kept(ir, &needed, function))?;

    let mut inliner =
        Inliner { graph: &graph, values: ValueMap::default(), pending: VecDeque::new() };
    // Callers come first, so a function is copied before it is changed or erased.
    for &function in graph.callees_first().iter().rev() {
        if !is_kept(ir, &needed, function) {
            ir.erase(function);
            continue;
        }
        if ir.has(function, Traits::INLINABLE) {
            let calls = expandable_ops(ir, function).into_iter();
            inliner.pending.extend(calls.filter_map(|op| Some((op, graph.callee(ir, op)?))));
            while let Some((call, callee)) = inliner.pending.pop_front() {
                inliner.expand(ir, call, callee);
            }
        }
        // A call inside an op that we know nothing of has to stay.
        let called = ir.walk(function).filter_map(|op| ir.used_symbol(op));
        needed.extend(called.map(str::to_owned));
    }
    Ok(())
}

/// The ops inside `root`, but not those inside an op that we know nothing of.
fn expandable_ops(ir: &Ir, root: Op) -> Vec<Op> {
    let inside = |op| ir.nested_blocks(op).flat_map(|block| ir.ops(block));
    let mut ops: Vec<Op> = inside(root).collect();
    let mut next = 0;
    while let Some(&op) = ops.get(next) {
        if !ir.is(op, &UNREGISTERED) && !ir.has(op, Traits::ISOLATED) {
            ops.extend(inside(op));
        }
        next += 1;
    }
    ops
}

struct Inliner<'a> {
    graph: &'a CallGraph,
    /// Without recursion no function is on the stack twice, so all frames can share one map.
    values: ValueMap,
    /// The calls that are still to be expanded where they stand, each with its callee.
    pending: VecDeque<(Op, Op)>,
}

/// A call that is being expanded.
struct Frame {
    call: Op,
    /// The location of the call, with those of the calls around it.
    site: Location,
    next: Option<Op>,
}

impl Inliner<'_> {
    fn expand(&mut self, ir: &mut Ir, root: Op, callee: Op) {
        let arguments: Vec<Value> = ir.operands(root).collect();
        let mut builder = Builder::before(ir, root);
        let mut stack = vec![self.enter(&mut builder, root, callee, &arguments)];
        while let Some(frame) = stack.last_mut() {
            let op = frame.next.expect("a verified function ends in a terminator");
            frame.next = builder.next_op(op);
            if builder.has(op, Traits::TERMINATOR) {
                builder.location = frame.site;
                self.leave(&mut builder, frame.call, op);
                stack.pop();
                continue;
            }
            let site = LocationData::CallSite { callee: builder.location(op), caller: frame.site };
            builder.location = builder.new_location(site);
            if let Some(callee) = self.graph.callee(&builder, op) {
                let arguments: Vec<_> = builder.operands(op).map(|a| self.values.get(a)).collect();
                stack.push(self.enter(&mut builder, op, callee, &arguments));
            } else {
                let copy =
                    builder.ir.copy_op(op, builder.place, builder.location, &mut self.values);
                if !builder.regions(op).is_empty() && !builder.is(op, &UNREGISTERED) {
                    self.finish_regions(builder.ir, op, copy, frame.site);
                }
            }
        }
        for result in ir.results(root) {
            ir.replace_uses(result, self.values.get(result));
        }
        ir.erase(root);
    }

    /// Gives the ops inside `copy` their call site, and queues the calls among them.
    fn finish_regions(&mut self, ir: &mut Ir, original: Op, copy: Op, caller: Location) {
        for (old, new) in expandable_ops(ir, original).into_iter().zip(expandable_ops(ir, copy)) {
            let site = ir.new_location(LocationData::CallSite { callee: ir.location(old), caller });
            ir.set_location(new, site);
            self.pending.extend(self.graph.callee(ir, old).map(|callee| (new, callee)));
        }
    }

    fn enter(&mut self, builder: &mut Builder, call: Op, callee: Op, arguments: &[Value]) -> Frame {
        let body = builder.body(callee).expect("a verified call has a callee with a body");
        for (parameter, &argument) in builder.arguments(body).zip(arguments) {
            self.bind(builder, call, parameter, argument);
        }
        Frame { call, site: builder.location, next: builder.first_op(body) }
    }

    fn leave(&mut self, builder: &mut Builder, call: Op, terminator: Op) {
        for (index, result) in builder.results(call).enumerate() {
            let returned = self.values.get(builder.operand(terminator, index));
            self.bind(builder, call, result, returned);
        }
    }

    // ANCHOR: bind
    /// Lets `actual` stand for `formal`, cast to its type if need be.
    fn bind(&mut self, builder: &mut Builder, call: Op, formal: Value, mut actual: Value) {
        let ty = builder.type_of(formal);
        if let Some(cast) = builder.def(call).inline_with_cast
            && builder.type_of(actual) != ty
        {
            actual = builder.value(NewOp::new(cast).operands([actual]).result(ty));
        }
        self.values.insert(formal, actual);
    }
    // ANCHOR_END: bind
}
