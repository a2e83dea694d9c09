//! Finds the matrix products that are worth copying into the order that suits the registers.

use ir_core::passes::Pass;
use ir_core::{Attribute, Ir};

use super::{PACKED, for_each_hot_nest};
use crate::dialects::{arith, memref};
use crate::nest::{Access, Nest};

pub static PACK_PRODUCTS: Pass = Pass::new(
    "pack-products",
    "PackProducts",
    "marks a hot matrix product for the packed, register-tiled routine",
    |module| for_each_hot_nest(module, pack),
);

/// A thinner product uses each number too few times to repay copying it, and plain loops on vectors
/// do better. But those need rows that fill a vector.
const LEAST_DEPTH: u64 = 8;
const LEAST_ROWS: u64 = 3;
const LEAST_COLUMNS_FOR_PLAIN_LOOPS: u64 = 16;

/// `c[i, j] += a[i, k] * b[k, j]` in loops `i, k, j`, where `a` and `b` may have any strides.
pub struct Product<'nest> {
    pub a: &'nest Access,
    pub b: &'nest Access,
    pub c: &'nest Access,
    /// The extents of `i`, `k` and `j`.
    pub extents: [u64; 3],
}

impl<'nest> Product<'nest> {
    pub fn of(ir: &Ir, nest: &'nest Nest) -> Option<Self> {
        let [i, k, j] = &nest.loops[..] else { return None };
        let [first, second, _, c] = &nest.accesses[..] else { return None };
        let sum = nest.accumulator(ir, c)?.combine;
        let term = ir.defining_op(ir.operand(sum, 1))?;
        if !ir.is(sum, &arith::ADDF) || !ir.is(term, &arith::MULF) {
            return None;
        }
        let factor = |side| {
            let load = ir.defining_op(ir.operand(term, side))?;
            [first, second].into_iter().find(|access| access.op == load)
        };
        let (a, b) = (factor(0)?, factor(1)?);
        let has_only_counters = |access: &Access| {
            access.element.subscripts.iter().all(|&subscript| nest.level_of(subscript).is_some())
        };
        let fits = [a, b, c].into_iter().all(has_only_counters)
            && matches!((&a.strides[..], &b.strides[..]), ([_, _, 0], [0, _, _]))
            && c.strides[..] == [j.trips, 0, 1]
            && memref::shape(ir, c.element.memref) == [i.trips, j.trips];
        fits.then_some(Product { a, b, c, extents: [i.trips, k.trips, j.trips] })
    }
}

fn pack(ir: &mut Ir, nest: Nest) {
    let Some(product) = Product::of(ir, &nest) else { return };
    let [rows, depth, columns] = product.extents;
    let is_matrix = rows > 1 && columns > 1;
    let suits_plain_loops = rows < LEAST_ROWS && columns >= LEAST_COLUMNS_FOR_PLAIN_LOOPS;
    if is_matrix && depth >= LEAST_DEPTH && !suits_plain_loops {
        ir.annotate(nest.outermost(), PACKED, Attribute::UNIT);
    }
}
