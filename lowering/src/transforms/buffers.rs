//! Which memory each op may touch.

use indexmap::IndexMap;
use ir_core::builtin::Module;
use ir_core::{Block, EntitySet, Ir, Op, PackedOption, SecondaryMap, Traits, Value};
use rustc_hash::{FxBuildHasher, FxHashSet};
use toy_ir::dialect as toy;

use crate::dialects::{affine, func, memref, rows};

/// Two different buffers never overlap.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Buffer {
    /// An allocation, a loaded file or an unaliased argument, with its views, every use of which is
    /// in sight.
    Local(Value),
    /// All other memory: globals, other arguments, and allocations that escape.
    Outside,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Effect {
    Read,
    Write,
}

/// From the first op that uses a buffer to the last, not counting its `dealloc`.
pub struct Lifetime {
    /// Positions in the function.
    pub first: usize,
    pub last: usize,
    pub first_user: Op,
    pub last_user: Op,
}

/// In order of first use.
pub type Lifetimes = IndexMap<Value, Lifetime, FxBuildHasher>;

pub struct Buffers {
    /// What each memref is a view of, or else itself.
    allocations: SecondaryMap<Value, PackedOption<Value>>,
    escaped: EntitySet<Value>,
}

impl Buffers {
    pub fn of(module: &Module) -> Buffers {
        let ir = &module.ir;
        let mut buffers = Buffers { allocations: SecondaryMap::new(), escaped: EntitySet::new() };
        let mut leaves = module.ops_of(&func::FUNC);
        leaves.retain(|&function| is_leaf(ir, function));
        let leaves = leaves.into_iter().filter_map(|function| ir.symbol_name(function)).collect();
        for op in ir.walk(module.op) {
            if ir.is(op, &memref::ALLOC) || ir.is(op, &toy::LOAD) {
                buffers.allocations[ir.result(op)] = ir.result(op).into();
            } else if ir.is(op, &func::FUNC) {
                let arguments = ir.body(op).into_iter().flat_map(|body| ir.arguments(body));
                for argument in arguments.filter(|&argument| func::is_unaliased(ir, argument)) {
                    buffers.allocations[argument] = argument.into();
                }
            } else if memref::is_view(ir, op) {
                buffers.allocations[ir.result(op)] = buffers.allocations[ir.operand(op, 0)];
            } else if !only_uses_buffers(ir, op, &buffers, &leaves) {
                for operand in ir.operands(op) {
                    buffers.escaped.extend(buffers.allocations[operand].expand());
                }
            }
        }
        buffers
    }

    /// `Outside` too for a value that is no memref.
    pub fn buffer(&self, memref: Value) -> Buffer {
        match self.allocations[memref].expand() {
            Some(allocation) if !self.escaped.contains(allocation) => Buffer::Local(allocation),
            _ => Buffer::Outside,
        }
    }

    /// Of the local buffers that `body` itself defines.
    pub fn lifetimes(&self, ir: &Ir, body: Block) -> Lifetimes {
        let mut lifetimes = Lifetimes::default();
        for (position, op) in ir.ops(body).enumerate() {
            if ir.is(op, &memref::DEALLOC) {
                continue;
            }
            for operand in ir.walk(op).flat_map(|inner| ir.operands(inner)) {
                if let Buffer::Local(buffer) = self.buffer(operand)
                    && ir.defining_block(buffer) == Some(body)
                {
                    let new =
                        Lifetime { first: position, last: position, first_user: op, last_user: op };
                    let lifetime = lifetimes.entry(buffer).or_insert(new);
                    lifetime.last = position;
                    lifetime.last_user = op;
                }
            }
        }
        lifetimes
    }

    /// Calls `visit` for what `root` and the ops inside it do to memory.
    pub fn effects(&self, ir: &Ir, root: Op, mut visit: impl FnMut(Buffer, Effect)) {
        let harmless =
            Traits::PURE | Traits::ALLOCATES | Traits::NESTED_EFFECTS | Traits::TERMINATOR;
        for op in ir.walk(root).filter(|&op| !ir.has_any(op, harmless)) {
            let only_reads = ir.has_any(op, Traits::READS | Traits::OUTPUTS);
            let effect = if only_reads { Effect::Read } else { Effect::Write };
            for operand in ir.operands(op) {
                if ir.element_type(ir.type_of(operand)).is_some() {
                    visit(self.buffer(operand), effect);
                }
            }
            // A call, for one, may write to more than it is given.
            if !only_reads && !ir.is(op, &affine::STORE) && !ir.is(op, &memref::DEALLOC) {
                visit(Buffer::Outside, Effect::Write);
            }
        }
    }
}

/// As opposed to passing one on, or freeing it out of sight.
fn only_uses_buffers(ir: &Ir, op: Op, buffers: &Buffers, leaves: &FxHashSet<&str>) -> bool {
    if ir.is(op, &memref::DEALLOC) {
        let freed = ir.operand(op, 0);
        buffers.allocations[freed] == freed.into()
    } else if ir.is(op, &func::CALL) {
        ir.used_symbol(op).is_some_and(|callee| leaves.contains(callee))
    } else {
        ir.has_any(op, Traits::READS | Traits::OUTPUTS)
            || ir.is(op, &affine::STORE)
            || ir.is(op, &rows::CALL)
    }
}

/// Whether a function, like a kernel, does nothing but compute, load, store and print.
fn is_leaf(ir: &Ir, function: Op) -> bool {
    let known = Traits::PURE | Traits::READS | Traits::OUTPUTS | Traits::NESTED_EFFECTS;
    let is_plain = |op| {
        let returns_nothing = ir.has(op, Traits::TERMINATOR) && ir.operands(op).len() == 0;
        ir.has_any(op, known) || ir.is(op, &affine::STORE) || returns_nothing
    };
    ir.body(function).is_some() && ir.walk(function).skip(1).all(is_plain)
}
