//! Passes over loops and buffers.
//!
//! Those that keep numbers out of memory run under `-opt`: fusion, scalar replacement, recomputing,
//! fusion by rows and updating in place. The other three always run, and make a large program cheap
//! to compile and to hold in memory. They leave a program of the tutorial's size as it is.

mod arena;
mod buffers;
pub(crate) mod extract;
mod fuse_rows;
mod fusion;
mod in_place;
mod kernels;
mod plan_buffers;
mod recompute;
mod scalar_replacement;
mod split;

use ir_core::builtin::{Module, UNREGISTERED};
use ir_core::{Block, Ir, Op};
use toy_source::Problems;

use self::buffers::Buffers;
pub use self::fuse_rows::FUSE_ROWS;
pub use self::fusion::FUSE_LOOPS;
pub use self::in_place::UPDATE_IN_PLACE;
pub use self::kernels::OUTLINE_KERNELS;
pub use self::plan_buffers::PLAN_BUFFERS;
pub use self::recompute::RECOMPUTE;
pub use self::scalar_replacement::REPLACE_SCALARS;
pub use self::split::SPLIT_FUNCTIONS;
use crate::dialects::func;
use crate::nest::Nest;

/// In additions, as [`Nest::cost`] is. A longer body takes longer to compile and runs no faster.
const MOST_COST_OF_A_NEST: u64 = 80;

/// The buffers of a shorter nest stay in the first cache.
const LEAST_LARGE_NEST: u64 = 4096;

/// `transform` gets a function's body, and its large nests with their positions in it.
fn for_functions_with_large_nests(
    module: &mut Module,
    mut transform: impl FnMut(&mut Ir, &Buffers, Block, Vec<(usize, Nest)>),
) -> Result<(), Problems> {
    // Most programs have no large nest, and need not pay for this.
    let mut buffers = None;
    for function in module.ops_of(&func::FUNC) {
        let ir = &module.ir;
        let Some(body) = ir.body(function) else { continue };
        let nests: Vec<_> = ir
            .ops(body)
            .enumerate()
            .filter_map(|(position, op)| Some((position, large_nest(ir, op)?)))
            .collect();
        if !nests.is_empty() && is_straight_line(ir, function) {
            let buffers = buffers.get_or_insert_with(|| Buffers::of(module));
            transform(&mut module.ir, buffers, body, nests);
        }
    }
    Ok(())
}

fn large_nest(ir: &Ir, op: Op) -> Option<Nest> {
    ir.view(op).filter(|nest: &Nest| nest.trips() >= LEAST_LARGE_NEST)
}

fn straight_line_functions(module: &Module) -> Vec<(Op, Block)> {
    let ir = &module.ir;
    let functions = module.ops_of(&func::FUNC).into_iter().filter(|&op| is_straight_line(ir, op));
    functions.filter_map(|function| Some((function, ir.body(function)?))).collect()
}

/// Whether these passes understand a function: one block, with no unknown op anywhere.
fn is_straight_line(ir: &Ir, function: Op) -> bool {
    ir.blocks(ir.regions(function)[0]).len() == 1
        && ir.walk(function).all(|op| !ir.is(op, &UNREGISTERED))
}
