//! Takes a few rows at a time through a whole run of nests, if no row depends on another. A softmax
//! or a thin matrix product cannot become one nest, but this way its buffers stay in the cache, and
//! those that only the run uses shrink to the size of a block.

use indexmap::IndexMap;
use ir_core::builtin::Module;
use ir_core::passes::Pass;
use ir_core::{
    AttributeData, Block, Builder, Ir, NewOp, Place, Shape, Subscript, Traits, Type, Value,
};
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashSet};
use toy_source::Problems;

use super::buffers::{Buffer, Buffers, Lifetimes};
use super::extract::Extractor;
use super::for_functions_with_large_nests;
use crate::dialects::{affine, memref, rows};
use crate::nest::{Access, Nest};
use crate::schedule::LEAST_SHARED_WORK;
use crate::symbol_names::SymbolNames;

pub static FUSE_ROWS: Pass = Pass::new(
    "fuse-rows",
    "FuseRows",
    "takes blocks of rows through a run of large nests, so that they stay in the cache",
    run,
);

/// In elements. A few buffers of this size fit the second cache.
const BLOCK: u64 = 8 << 10;
const LONGEST_ROW: u64 = 4 * BLOCK;

/// With fewer iterations, a nest's buffers are in the cache as it is.
const LEAST_TRIPS: u64 = 32 * BLOCK;
const LEAST_ROWS: u64 = 16;

/// A multiple of this many rows fills the vectors, and the tiles of a matrix product.
const ROUND_ROWS: u64 = 48;

fn run(module: &mut Module) -> Result<(), Problems> {
    let mut extractor = Extractor::new(SymbolNames::new(module, "rows"), None);
    for_functions_with_large_nests(module, |ir, buffers, body, nests| {
        if nests.iter().any(|(_, nest)| nest.trips() >= LEAST_TRIPS) {
            for run in find_runs(ir, buffers, body).into_iter().filter(Run::is_worthwhile) {
                run.replace_with_call(ir, &mut extractor, body);
            }
        }
    })
}

/// Nests whose outermost loops all go through the same rows.
#[derive(Default)]
struct Run {
    nests: Vec<Nest>,
    written: FxHashSet<Value>,
}

fn find_runs(ir: &Ir, buffers: &Buffers, body: Block) -> Vec<Run> {
    let (lifetimes, mut runs) = (buffers.lifetimes(ir, body), vec![Run::default()]);
    for op in ir.ops(body).filter(|&op| !ir.has_any(op, Traits::PURE | Traits::ALLOCATES)) {
        let nest = ir.view(op).filter(|nest| goes_by_rows(ir, nest));
        let admitted_by = |run: &Run, nest: &Nest| run.admits(ir, buffers, &lifetimes, nest);
        let run = runs.last().expect("there is always one");
        if !run.nests.is_empty() && !nest.as_ref().is_some_and(|nest| admitted_by(run, nest)) {
            runs.push(Run::default());
        }
        let run = runs.last_mut().expect("there is always one");
        if let Some(nest) = nest.filter(|nest| admitted_by(run, nest)) {
            run.written.extend(nest.stores().map(|store| store.element.memref));
            run.nests.push(nest);
        }
    }
    runs
}

/// Whether each turn of the outermost loop touches only its own rows, and small buffers that all
/// the turns read.
fn goes_by_rows(ir: &Ir, nest: &Nest) -> bool {
    let outer = &nest.loops[0];
    let fits = |access: &Access| {
        let (shape, subscripts) =
            (memref::shape(ir, access.element.memref), &access.element.subscripts);
        let uses = subscripts.iter().positions(|&each| each == Subscript::Variable(outer.counter));
        match uses.at_most_one() {
            Ok(Some(0)) => shape[0] == outer.trips && access.strides[0] <= LONGEST_ROW,
            Ok(None) => !access.is_store && shape.iter().product::<u64>() <= LONGEST_ROW,
            _ => false,
        }
    };
    outer.range.start == 0
        && outer.trips >= LEAST_ROWS
        && nest.work() / outer.trips < LEAST_SHARED_WORK
        && nest.accesses.iter().all(fits)
}

fn is_moving(access: &Access) -> bool {
    access.strides[0] > 0
}

impl Run {
    /// A run writes only buffers that it is the first to use, so that it can do a row twice.
    fn admits(&self, ir: &Ir, buffers: &Buffers, lifetimes: &Lifetimes, nest: &Nest) -> bool {
        let is_new = |buffer: Value| {
            memref::is_allocation(ir, buffer)
                && lifetimes.get(&buffer).is_some_and(|life| life.first_user == nest.outermost())
        };
        let fits = |access: &Access| match buffers.buffer(access.element.memref) {
            Buffer::Local(buffer) if self.written.contains(&buffer) || is_new(buffer) => {
                buffer == access.element.memref && is_moving(access)
            }
            _ => !access.is_store,
        };
        self.nests.first().is_none_or(|first| first.loops[0].trips == nest.loops[0].trips)
            && nest.accesses.iter().all(fits)
    }

    fn is_worthwhile(&self) -> bool {
        let is_long = |nest: &&Nest| nest.trips() >= LEAST_TRIPS && nest.accesses.len() > 1;
        self.nests.iter().filter(is_long).count() >= 2
            && self.nests[0].loops[0].trips >= LEAST_ROWS / 2 * self.rows_in_a_block()
    }

    fn accesses(&self) -> impl Iterator<Item = &Access> {
        self.nests.iter().flat_map(|nest| &nest.accesses)
    }

    /// The cores share out the blocks, so the nests of one must be too short to be shared again.
    fn rows_in_a_block(&self) -> u64 {
        let by_size = self.accesses().filter_map(|access| BLOCK.checked_div(access.strides[0]));
        let work = self.nests.iter().map(|nest| nest.work() / nest.loops[0].trips);
        let by_work = work.filter_map(|work| (LEAST_SHARED_WORK - 1).checked_div(work));
        match by_size.chain(by_work).min().unwrap_or(1) {
            rows @ ..ROUND_ROWS => rows.max(1),
            rows => rows - rows % ROUND_ROWS,
        }
    }

    fn replace_with_call(self, ir: &mut Ir, extractor: &mut Extractor, body: Block) {
        let rows = self.rows_in_a_block();
        let last = self.nests.last().expect("a worthwhile run has nests").outermost();
        let (location, after) =
            (ir.location(last), ir.next_op(last).expect("a terminator follows"));
        let blocks = self.narrow(&mut Builder::new(ir, Place::Before(after), location), rows);

        // A block stays with the nests if nothing else needs its buffer. The others are stand-ins.
        let (own, passed): (Vec<_>, Vec<_>) = blocks.into_iter().partition(|&(buffer, _)| {
            memref::is_allocation(ir, buffer)
                && ir.users(buffer).all(|op| ir.is(op, &memref::DEALLOC))
        });
        let allocations = own.iter().filter_map(|&(_, block)| ir.defining_op(block));
        let mut ops = allocations.chain(self.nests.iter().map(Nest::outermost)).collect_vec();
        ops.iter().for_each(|&op| ir.move_op(op, Place::Before(after)));
        for (buffer, block) in own {
            memref::dealloc(&mut Builder::new(ir, Place::Before(after), location), block);
            ops.extend(ir.previous_op(after));
            memref::erase_with_users(ir, buffer);
        }

        let buffers: IndexMap<_, _, FxBuildHasher> =
            passed.into_iter().map(|(a, b)| (b, a)).collect();
        let is_unaliased = |block, _: &mut dyn Iterator<Item = Value>| {
            buffers.get(&block).is_some_and(|buffer| self.written.contains(buffer))
        };
        let function = ir.block_owner(body).expect("a body has its function");
        let callee = extractor.extract(ir, function, &ops, is_unaliased);
        let plain_call = ir.previous_op(after).expect("a call has been added");
        let operands = ir.operands(plain_call).collect_vec();
        let moving = operands.iter().positions(|operand| buffers.contains_key(operand));
        let values = moving.map(|index| index as i64).collect();
        let moving = AttributeData::Integers { element: Type::I64, values };
        let call = NewOp::new(&rows::CALL)
            .operands(operands.iter().map(|operand| *buffers.get(operand).unwrap_or(operand)))
            .property("callee", callee)
            .property("rows", ir.integer_attribute(rows as i64, Type::I64))
            .property("moving", ir.intern_attribute(moving));
        Builder::new(ir, Place::Before(after), location).insert(call);
        ir.erase(plain_call);
        buffers.into_keys().for_each(|stand_in| memref::erase_with_users(ir, stand_in));
    }

    /// Makes the nests work on new buffers of so many rows. Gives the one for each old buffer.
    fn narrow(&self, builder: &mut Builder, rows: u64) -> IndexMap<Value, Value, FxBuildHasher> {
        let mut blocks = IndexMap::default();
        for access in self.accesses().filter(|access| is_moving(access)) {
            let buffer = access.element.memref;
            let block = *blocks.entry(buffer).or_insert_with(|| {
                let mut shape = Shape::from(memref::shape(builder, buffer));
                shape[0] = rows;
                let ty = builder.memref_type(&shape, Type::F64);
                memref::alloc(builder, ty)
            });
            builder.map_operands(access.op, |_, value| if value == buffer { block } else { value });
        }
        self.nests.iter().for_each(|nest| affine::set_end(builder, nest.outermost(), rows));
        blocks
    }
}
