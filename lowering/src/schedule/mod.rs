//! Passes that decide how the loops of hot kernels run. They leave alone any nest whose iterations
//! depend on each other.
//!
//! Two of them rearrange the loops. The others mark loops with attributes, which `toy-to-llvm`
//! carries out: that needs bounds known only at run time, which our affine dialect does not have.

mod coalesce;
mod interchange;
mod pack;
mod parallelize;
mod tile;
mod vectorize;

use ir_core::builtin::Module;
use ir_core::{Builder, Ir, Op, Type, Value};
use toy_source::Problems;

pub use self::coalesce::COALESCE_LOOPS;
pub use self::interchange::INTERCHANGE_LOOPS;
pub use self::pack::{PACK_PRODUCTS, Product};
pub use self::parallelize::{LEAST_SHARED_WORK, PARALLELIZE_LOOPS};
pub use self::tile::TILE_LOOPS;
pub use self::vectorize::VECTORIZE_LOOPS;
use crate::dialects::affine::loop_nest;
use crate::dialects::func::{self, Temperature};
use crate::nest::{Loop, Nest};

/// An attribute of a loop, whose value is a number of its iterations.
#[derive(Clone, Copy)]
pub struct Mark(&'static str);

/// On the innermost loop: this many iterations run as one, on vectors.
pub const LANES: Mark = Mark("toy.lanes");
/// This many run before the other tiled loops move on.
pub const TILE: Mark = Mark("toy.tile");
/// This many are a task, for any thread to take.
pub const TASK: Mark = Mark("toy.task");

/// On the outermost loop of a matrix product: the run-time support does all of it.
const PACKED: &str = "toy.packed";

pub fn is_packed(ir: &Ir, nest: &Nest) -> bool {
    ir.annotation(nest.outermost(), PACKED).is_some()
}

impl Mark {
    pub fn of(self, ir: &Ir, each: &Loop) -> Option<u64> {
        let count = ir.as_integer(ir.annotation(each.op, self.0)?)?;
        u64::try_from(count).ok().filter(|count| (1..=each.trips).contains(count))
    }

    fn set(self, ir: &mut Ir, each: &Loop, count: u64) {
        let count = ir.integer_attribute(count.min(each.trips) as i64, Type::I64);
        ir.annotate(each.op, self.0, count);
    }
}

fn for_each_hot_nest(
    module: &mut Module,
    mut schedule: impl FnMut(&mut Ir, Nest),
) -> Result<(), Problems> {
    for function in module.ops_of(&func::FUNC) {
        let ir = &mut module.ir;
        if Temperature::of(ir, function) != Some(Temperature::Hot) {
            continue;
        }
        let mut nests: Vec<Nest> = ir.body_ops(function).filter_map(|op| ir.view(op)).collect();
        nests.retain(|nest| nest.can_be_reordered(ir) && !is_packed(ir, nest));
        for nest in nests {
            schedule(ir, nest);
        }
    }
    Ok(())
}

/// Moves the body into new loops. `adapt` is given their counters, and must rid it of the old ones.
fn replace_loops(ir: &mut Ir, nest: &Nest, extents: &[u64], adapt: impl FnOnce(&mut Ir, &[Value])) {
    loop_nest(&mut Builder::before(ir, nest.outermost()), extents, |builder, counters| {
        adapt(builder.ir, counters);
        let mut ops: Vec<Op> = builder.ops(nest.body).collect();
        let _terminator = ops.pop();
        for op in ops {
            builder.ir.move_op(op, builder.place);
        }
    });
    ir.erase(nest.outermost());
}
