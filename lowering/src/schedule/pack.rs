//! Finds the matrix products that are worth copying into the order that suits the registers.

use ir_core::passes::Pass;
use ir_core::{Attribute, Ir, Subscript};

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
        let ([i, k, j], [first, second, _, c]) = (&nest.loops[..], &nest.accesses[..]) else {
            return None;
        };
        let sum = nest.accumulator(ir, c).filter(|sum| ir.is(sum.combine, &arith::ADDF))?;
        let term =
            ir.defining_op(ir.operand(sum.combine, 1)).filter(|&op| ir.is(op, &arith::MULF))?;
        let factor = |side| {
            let load = ir.defining_op(ir.operand(term, side));
            [first, second].into_iter().find(|each| Some(each.op) == load && !each.is_store)
        };
        let (a, b) = (factor(0)?, factor(1)?);
        let is_plain = |each: &&Access| {
            let mut subscripts = each.element.subscripts.iter();
            subscripts.all(|&subscript| {
                nest.loops.iter().any(|l| subscript == Subscript::Variable(l.counter))
            })
        };
        let fits = [a, b, c].iter().all(is_plain)
            && (a.strides[2], b.strides[0]) == (0, 0)
            && c.strides[..] == [j.trips, 0, 1]
            && memref::shape(ir, c.element.memref) == [i.trips, j.trips];
        fits.then_some(Product { a, b, c, extents: [i.trips, k.trips, j.trips] })
    }
}

fn pack(ir: &mut Ir, nest: Nest) {
    let Some(Product { extents: [rows, depth, columns], .. }) = Product::of(ir, &nest) else {
        return;
    };
    let is_matrix = rows > 1 && columns > 1;
    if is_matrix
        && depth >= LEAST_DEPTH
        && (rows >= LEAST_ROWS || columns < LEAST_COLUMNS_FOR_PLAIN_LOOPS)
    {
        ir.annotate(nest.outermost(), PACKED, Attribute::UNIT);
    }
}
