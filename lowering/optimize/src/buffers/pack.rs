//! Copies the right side of a matrix product into panels, each as wide as the registers hold, which the
//! product then reads from start to end.
//!
//! ```text
//! c[i, j] += a[i, k] * b[k, j]      ->      p[n, k, j] = b[k, n, j]
//!                                           c[i, n, j] += a[i, k] * p[n, k, j]
//! ```
//!
//! The copy is made outside every loop in which that side does not change.

use ir_core::passes::Pass;
use ir_core::{Builder, Ir, Op};
use itertools::Itertools;
use lowering::buffers::{Effect, Memory, effects, memory};
use lowering::dialects::layout::Layout;
use lowering::dialects::linalg::{self, Access, Generic, Linear, Loop, Nest};
use lowering::dialects::scf;
use lowering::dialects::views::{self, Offset, Range, Slice};
use rustc_hash::{FxHashMap, FxHashSet};

use super::accesses::allocate;
use crate::cost::{contracts, footprint, runs, work};
use crate::tiling::rebuild;
use crate::tuning::{LANES, MAX_UNROLLED, MIN_HOT, PRODUCT_ROWS, REGISTERS, Tuning};
use crate::walk::{each_function, generics_in, is_inside, on_buffers};

pub static PACK_PRODUCTS: Pass = Pass::new(
    "pack-products",
    "PackProducts",
    "copies the right side of a hot matrix product into panels",
    |module| {
        each_function(module, |ir, function, tuning| {
            let mut written = FxHashMap::default();
            for op in generics_in(ir, function) {
                let is_hot = |it: &Generic| {
                    work(ir, it).saturating_mul(runs(ir, op, tuning)) >= tuning.min_hot
                };
                if let Some(product) = on_buffers(ir, op)
                    .filter(|it| contracts(ir, it) && !it.is_parallel() && is_hot(it))
                {
                    pack(ir, &product, tuning, &mut written);
                }
            }
        })
    },
)
.with_options(&[MIN_HOT, PRODUCT_ROWS, MAX_UNROLLED, LANES, REGISTERS]);

/// What each loop writes, worked out when it is first asked for.
type Written = FxHashMap<Op, FxHashSet<Memory>>;

fn pack(ir: &mut Ir, product: &Generic, tuning: &Tuning, written: &mut Written) -> Option<()> {
    let column = product.outputs[0].subscripts.last()?.as_counter()?;
    let (side, right) = product
        .inputs
        .iter()
        .enumerate()
        .filter(|(_, input)| input.follows(column))
        .exactly_one()
        .ok()?;
    let is_plain = |access: &Access| {
        access.subscripts.iter().all(|each| each.factor(column) == 0 || each.as_counter().is_some())
    };
    let (columns, rows) =
        (product.loops[column].extent, product.iterations() / footprint(product, right));
    if !product.accesses().all(is_plain) || rows.min(columns) <= tuning.max_unrolled {
        return None;
    }
    let anchor = outside_loops(ir, product.op, right, written);
    let all_rows =
        rows.saturating_mul(runs(ir, product.op, tuning) / runs(ir, anchor, tuning).max(1));
    let is_transposed = right.stride(ir, column) != 1;
    if !is_transposed && (all_rows <= tuning.product_rows || columns <= tuning.panel_width()) {
        return None;
    }
    let rest = columns % tuning.panel_width();
    for (start, count, width) in
        [(0, columns / tuning.panel_width(), tuning.panel_width()), (columns - rest, 1, rest)]
    {
        if count * width > 0 {
            pack_panels(ir, product, side, anchor, Panels { column, start, count, width });
        }
    }
    ir.erase(product.op);
    Some(())
}

/// The outermost op around `op` before which `right` already holds what `op` reads.
fn outside_loops(ir: &Ir, mut op: Op, right: &Access, written: &mut Written) -> Op {
    while let Some(outer) =
        ir.parent_op(op).filter(|&outer| scf::is_control_flow(ir, outer) && !ir.is(outer, &scf::IF))
    {
        let writes = || {
            effects(ir, outer)
                .filter(|&(_, effect)| effect == Effect::Write)
                .map(|(buffer, _)| memory(ir, buffer))
                .collect()
        };
        let is_made_inside =
            ir.defining_block(right.array).is_some_and(|block| is_inside(ir, block, outer));
        if is_made_inside
            || written.entry(outer).or_insert_with(writes).contains(&memory(ir, right.array))
        {
            break;
        }
        op = outer;
    }
    op
}

/// `count` panels of `width`, from `start` on along the loop at level `column`.
#[derive(Clone, Copy)]
struct Panels {
    column: usize,
    start: u64,
    count: u64,
    width: u64,
}

/// The new op has one more loop, the outermost, which goes through the panels.
fn pack_panels(ir: &mut Ir, product: &Generic, side: usize, anchor: Op, panels: Panels) {
    let mut nest = product.nest.clone();
    nest.loops[panels.column].extent = panels.width;
    nest.loops.insert(0, Loop { extent: panels.count, is_reduction: false });
    for (position, access) in nest.accesses_mut().enumerate() {
        *access = panels.split(
            &mut Builder::before(ir, if position == side { anchor } else { product.op }),
            access,
            product.loops.len(),
        );
    }

    let (right, column) = (&nest.inputs[side], panels.column + 1);
    let levels = (0..nest.loops.len())
        .filter(|&level| level != column && right.follows(level))
        .chain([column])
        .collect_vec();
    let shape = levels.iter().map(|&level| nest.loops[level].extent).collect_vec();
    let own = (0..nest.loops.len())
        .map(|level| levels.iter().position(|&each| each == level).map_or_default(Linear::counter));
    let (block, element) =
        (ir.parent_block(anchor).expect("it is in a block"), Layout::of(ir, right.array).element);
    let builder = &mut Builder::before(ir, anchor);
    let packed = allocate(builder, block, &shape, element);
    Nest::over(builder, packed, vec![right.substitute(&own.collect_vec())])
        .build(builder, |_, numbers| vec![numbers[0]]);

    nest.inputs[side] =
        Access { array: packed, subscripts: levels.into_iter().map(Linear::counter).collect() };
    rebuild(&mut Builder::before(ir, product.op), product, &nest, |inner, level| {
        let first = if level == panels.column {
            Linear::counter(0) * panels.width as i64 + panels.start as i64
        } else {
            Linear::default()
        };
        (first + Linear::counter(level + 1)).evaluate(inner, linalg::index)
    });
}

impl Panels {
    /// The same access in the new loops, with its columns cut into panels.
    fn split(self, builder: &mut Builder, access: &Access, levels: usize) -> Access {
        let mut moved = access.substitute(&(1..=levels).map(Linear::counter).collect_vec());
        while let Some(axis) = (0..moved.subscripts.len()).find(|&axis| {
            moved.subscripts[axis].factor(self.column + 1) != 0
                && (axis == 0 || moved.subscripts[axis - 1].factor(0) == 0)
        }) {
            let mut slice = Slice::all(builder, moved.array);
            slice.ranges[axis] =
                Range::at(Offset::Static(self.start as i64), self.count * self.width);
            let mut shape = slice.sizes().to_vec();
            let (columns, groups) = (
                slice.take(builder, &shape),
                (0..shape.len()).map(|each| 1 + usize::from(each == axis)).collect_vec(),
            );
            shape.splice(axis..=axis, [self.count, self.width]);
            moved.array = views::regroup(builder, columns, &groups, &shape);
            moved.subscripts.insert(axis, Linear::counter(0));
        }
        moved
    }
}
