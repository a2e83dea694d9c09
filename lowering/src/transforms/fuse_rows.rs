//! Takes a few rows at a time through a whole run of nests, if no row depends on another. A softmax
//! or a thin matrix product cannot become one nest, but this way its buffers stay in the cache, and
//! those that only the run uses shrink to the size of a block.

use indexmap::IndexMap;
use ir_core::builtin::Module;
use ir_core::passes::Pass;
use ir_core::{Block, Builder, Ir, Op, Place, Shape, Subscript, Traits, Type, Value};
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashSet};
use toy_source::Problems;

use super::buffers::{Buffer, Buffers, Lifetimes};
use super::extract::{Arguments, Extractor};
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

/// With fewer, the buffers would shrink too little, and the cores would have too little to share.
const LEAST_BLOCKS: u64 = 8;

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

/// Each buffer that moves with the rows, and one that holds just a block of them.
type Narrowed = IndexMap<Value, Value, FxBuildHasher>;

fn find_runs(ir: &Ir, buffers: &Buffers, body: Block) -> Vec<Run> {
    let lifetimes = buffers.lifetimes(ir, body);
    let admits = |run: &Run, nest: &Nest| run.admits(ir, buffers, &lifetimes, nest);
    let mut runs = Vec::new();
    let mut run = Run::default();
    for op in ir.ops(body).filter(|&op| !ir.has_any(op, Traits::PURE | Traits::ALLOCATES)) {
        let nest = ir.view(op).filter(|nest| goes_by_rows(ir, nest));
        let goes_on = nest.as_ref().is_some_and(|nest| admits(&run, nest));
        if !goes_on && !run.nests.is_empty() {
            runs.push(std::mem::take(&mut run));
        }
        // A nest that ends one run may start the next.
        if let Some(nest) = nest.filter(|nest| goes_on || admits(&run, nest)) {
            run.written.extend(nest.stores().map(|store| store.element.memref));
            run.nests.push(nest);
        }
    }
    runs.push(run);
    runs
}

/// Whether each turn of the outermost loop touches only its own rows, and small buffers that all
/// the turns read.
fn goes_by_rows(ir: &Ir, nest: &Nest) -> bool {
    let outer = &nest.loops[0];
    let row = Subscript::Variable(outer.counter);
    let fits = |access: &Access| {
        let shape = memref::shape(ir, access.element.memref);
        match access.element.subscripts.iter().positions(|&each| each == row).at_most_one() {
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

fn is_unused(ir: &Ir, buffer: Value) -> bool {
    memref::is_allocation(ir, buffer) && ir.users(buffer).all(|op| ir.is(op, &memref::DEALLOC))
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
            && self.nests[0].loops[0].trips >= LEAST_BLOCKS * self.rows_in_a_block()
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
        let after = ir.next_op(last).expect("a terminator follows");
        let location = ir.location(last);
        let mut builder = Builder::new(ir, Place::Before(after), location);
        let narrowed = self.narrow(&mut builder, rows);

        // A block stays with the nests if nothing else needs its buffer. Any other is a stand-in,
        // which only gives the function's parameter its type.
        let (private, passed): (Narrowed, Narrowed) =
            narrowed.into_iter().partition(|&(buffer, _)| is_unused(&builder, buffer));
        let ops = self.gather(&mut builder, &private);
        let originals: IndexMap<Value, Value, FxBuildHasher> =
            passed.into_iter().map(|(buffer, stand_in)| (stand_in, buffer)).collect();

        let is_unaliased = |argument, _: &Arguments| {
            originals.get(&argument).is_some_and(|buffer| self.written.contains(buffer))
        };
        let function = builder.block_owner(body).expect("a body has its function");
        let plain = extractor.extract(&mut builder, function, &ops, is_unaliased);

        let arguments = builder.operands(plain.call).collect_vec();
        let moving = arguments.iter().positions(|argument| originals.contains_key(argument));
        let operands =
            arguments.iter().map(|argument| *originals.get(argument).unwrap_or(argument));
        rows::call(&mut builder, plain.callee, operands, moving, rows);
        ir.erase(plain.call);
        for stand_in in originals.into_keys() {
            memref::erase_with_users(ir, stand_in);
        }
    }

    /// Brings the nests together where `builder` is, between the allocations and the deallocations
    /// of their private blocks. Gives all those ops.
    fn gather(&self, builder: &mut Builder, private: &Narrowed) -> Vec<Op> {
        let allocations = private.values().filter_map(|&block| builder.defining_op(block));
        let mut ops = allocations.chain(self.nests.iter().map(Nest::outermost)).collect_vec();
        for &op in &ops {
            builder.ir.move_op(op, builder.place);
        }
        for (&buffer, &block) in private {
            ops.push(memref::dealloc(builder, block));
            memref::erase_with_users(builder, buffer);
        }
        ops
    }

    /// Makes the nests work on new buffers of so many rows.
    fn narrow(&self, builder: &mut Builder, rows: u64) -> Narrowed {
        let mut blocks = Narrowed::default();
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
        for nest in &self.nests {
            affine::set_end(builder, nest.outermost(), rows);
        }
        blocks
    }
}
