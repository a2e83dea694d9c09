//! Places a large program's buffers in one allocation, reusing each one's bytes after its last use.
//! No loop allocates then, the program needs only as much memory as is live at once, and if that is
//! too much it fails before it has printed anything. Each task has such an allocation of its own.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use ir_core::passes::Pass;
use ir_core::{Attribute, Block, Builder, Ir, NewOp, Op, Place, Type, Value};
use itertools::Itertools;
use lowering::buffers::{is_view, root};
use lowering::dialects::func::Temperature;
use lowering::dialects::layout::Layout;
use lowering::dialects::{arith, memref, scf};
use rustc_hash::{FxBuildHasher, FxHashMap};
use toy_ir::dialect as toy;

use super::offsets::Offsets;
use crate::buffers::{CACHE_LINE, deallocs, replace_allocation};
use crate::tuning::{MAX_STACK, Tuning};
use crate::walk::{ancestors, each_function};

pub static PLAN_BUFFERS: Pass = Pass::new(
    "plan-buffers",
    "PlanBuffers",
    "in a large program, puts the buffers in one allocation, reusing dead ones",
    |module| {
        each_function(module, |ir, function, tuning| {
            // In a small function, LLVM can see through separate allocations and remove them.
            if Temperature::of(ir, function).is_some() {
                plan(ir, function, tuning);
            }
        })
    },
)
.with_options(&[MAX_STACK]);

/// With one, a page fault does the work of 512.
const HUGE_PAGE: u64 = 2 << 20;

/// The first and the last op that use a buffer, among those of the block that defines it.
type Lifetimes = IndexMap<Value, [Op; 2], FxBuildHasher>;

fn plan(ir: &mut Ir, function: Op, tuning: &Tuning) {
    let lifetimes = lifetimes(ir, function);
    if lifetimes.is_empty() {
        return;
    }
    let positions: FxHashMap<Op, usize> = ir.walk(function).zip(0..).collect();
    let mut scopes = IndexMap::<Op, Vec<_>>::new();
    for (buffer, [first, last]) in lifetimes {
        let Some(source) = ir.defining_op(buffer) else { continue };
        if ir.is(source, &toy::LOAD) {
            // A loaded file has memory of its own, which is given up as soon as can be.
            deallocs(ir, buffer).into_iter().for_each(|op| ir.move_op(op, Place::After(last)));
        } else if ir.is(source, &memref::ALLOC) && !deallocs(ir, buffer).is_empty() {
            // Any other might be freed through a view, or by a callee.
            let scope =
                ancestors(ir, source).find(|&op| ir.is(op, &scf::PARALLEL)).unwrap_or(function);
            let end = std::iter::successors(Some(last), |&op| {
                ir.last_op(ir.nested_blocks(op).next_back()?)
            })
            .last();
            scopes.entry(scope).or_default().push((
                positions[&first],
                positions[&end.unwrap_or(last)],
                buffer,
            ));
        }
    }
    for (scope, mut buffers) in scopes {
        buffers.sort();
        let (mut offsets, mut placed) = (Offsets::default(), Vec::new());
        // The end, the offset and the size of each, so that the first to end comes first.
        let mut live = BTreeSet::<(usize, u64, u64)>::new();
        for (start, end, buffer) in buffers {
            while let Some(&(_, offset, size)) = live.first().filter(|first| first.0 < start) {
                live.pop_first();
                offsets.release(offset, size);
            }
            let size = Layout::of(ir, buffer).bytes(ir).next_multiple_of(CACHE_LINE);
            let offset = offsets.take(size);
            live.insert((end, offset, size));
            placed.push((buffer, offset));
        }
        let is_on_stack = scope != function && offsets.size <= tuning.max_stack;
        let (body, location) = (ir.body(scope).expect("it has a block"), ir.location(scope));
        rewrite(
            &mut Builder::new(ir, Place::Start(body), location),
            body,
            placed,
            offsets.size,
            is_on_stack,
        );
    }
}

fn lifetimes(ir: &Ir, function: Op) -> Lifetimes {
    let mut lifetimes = Lifetimes::default();
    for op in ir.walk(function).filter(|&op| !is_view(ir, op) && !ir.is(op, &memref::DEALLOC)) {
        for buffer in
            ir.operands(op).filter(|&each| memref::is_buffer(ir, each)).map(|view| root(ir, view))
        {
            if let Some(user) =
                ancestors(ir, op).find(|&each| ir.parent_block(each) == ir.defining_block(buffer))
            {
                lifetimes.entry(buffer).or_insert([user; 2])[1] = user;
            }
        }
    }
    lifetimes
}

fn rewrite(
    builder: &mut Builder,
    body: Block,
    placed: Vec<(Value, u64)>,
    size: u64,
    is_on_stack: bool,
) {
    let is_huge = size >= HUGE_PAGE && !is_on_stack;
    let alignment =
        builder.integer_attribute(if is_huge { HUGE_PAGE } else { CACHE_LINE } as i64, Type::I64);
    let op = NewOp::new(if is_on_stack { &memref::ALLOCA } else { &memref::ALLOC })
        .property(memref::ALIGNMENT, alignment);
    let op = op.result(builder.memref_type(&[size], Type::I8));
    let allocation = builder.insert(op);
    let memory = builder.result(allocation);
    if is_huge {
        builder.annotate(allocation, memref::HUGE_PAGES, Attribute::UNIT);
    }
    let mut views = FxHashMap::default();
    let mut view = |(buffer, offset): (Value, u64)| {
        let ty = builder.type_of(buffer);
        let view = views.entry((offset, ty)).or_insert_with(|| {
            let offset = arith::index(builder, offset as i64);
            builder.value(NewOp::new(&memref::VIEW).operands([memory, offset]).result(ty))
        });
        (buffer, *view)
    };
    placed
        .into_iter()
        .map(&mut view)
        .collect_vec()
        .into_iter()
        .for_each(|(buffer, view)| replace_allocation(builder, buffer, view));
    if let Some(end) = builder.last_op(body).filter(|_| !is_on_stack) {
        memref::dealloc(&mut builder.at(Place::Before(end)), memory);
    }
}
