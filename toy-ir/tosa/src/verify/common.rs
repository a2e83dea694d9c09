//! Checks that several ops share.

use ir_core::Extent::{self, Dynamic, Fixed};
use ir_core::{Diagnostic, Extents, Ir, ScalarKind, Type, Verdict};
use itertools::Itertools;

use crate::checked::Checked;
use crate::types::quantized;

pub fn axis(op: Checked, extents: Option<&Extents>) -> Result<usize, Diagnostic> {
    let axis = op.ir.integer_property(op.op, "axis").unwrap_or_default();
    match (usize::try_from(axis), extents.map(Extents::len)) {
        (Ok(axis), rank) if rank.is_none_or(|rank| axis < rank) => Ok(axis),
        (_, Some(rank)) => Err(op.error(format!("has no axis {axis} in a tensor of rank {rank}"))),
        (_, None) => Err(op.error(format!("cannot have the negative axis {axis}"))),
    }
}

/// The shape that the first `count` operands have together. TOSA adds no dimensions for that.
pub fn broadcast(op: Checked, count: usize) -> Result<Option<Extents>, Diagnostic> {
    let mut known = (0..count).filter_map(|index| op.input(index).extents);
    let Some(first) = known.next() else { return Ok(None) };
    known.try_fold(first, |left, right| broadcast_pair(op, left, right)).map(Some)
}

fn broadcast_pair(op: Checked, left: Extents, right: Extents) -> Result<Extents, Diagnostic> {
    let extents = left.iter().zip(&right).map(|pair| match pair {
        (Fixed(1), &other) | (&other, Fixed(1)) => Some(other),
        (Dynamic, &other) | (&other, Dynamic) => Some(other),
        (&first, &second) => (first == second).then_some(first),
    });
    match extents.collect::<Option<Extents>>().filter(|_| left.len() == right.len()) {
        Some(extents) => Ok(extents),
        None => Err(op
            .error(format!("cannot broadcast {} with {}", spell(&left), spell(&right)))
            .help("the ranks must be equal, and each pair of extents equal or one of them 1")),
    }
}

/// What is known of a shape that must be both of these. `None` if there is none.
pub fn unify(first: &[Extent], second: &[Extent]) -> Option<Extents> {
    let extents = first.iter().zip(second).map(|pair| match pair {
        (Dynamic, &other) | (&other, Dynamic) => Some(other),
        (&first, &second) => (first == second).then_some(first),
    });
    extents.collect::<Option<Extents>>().filter(|_| first.len() == second.len())
}

/// Those of an operand that must have this rank.
pub fn extents_of<const RANK: usize>(op: Checked, index: usize) -> [Extent; RANK] {
    op.input(index)
        .extents
        .and_then(|extents| extents[..].try_into().ok())
        .unwrap_or([Dynamic; RANK])
}

pub fn output_fits(op: Checked, wanted: Option<Extents>) -> Verdict {
    let (Some(wanted), Some(found)) = (wanted, op.output().extents) else { return Ok(()) };
    op.require(unify(&wanted, &found).is_some(), || {
        format!("gives the shape {}, but its result's type says {}", spell(&wanted), spell(&found))
    })
}

pub fn same_storage(op: Checked, first: Type, second: Type) -> Verdict {
    let stored = |element| quantized(op.ir, element).or(op.ir.scalar(element));
    match stored(first) == stored(second)
        && [first, second].iter().any(|&ty| quantized(op.ir, ty).is_some())
    {
        true => Ok(()),
        false => same_elements(op, first, second),
    }
}

pub fn same_elements(op: Checked, first: Type, second: Type) -> Verdict {
    op.require(first == second, || {
        let [first, second] = [first, second].map(|ty| op.ir.spell_type(ty));
        format!("needs one type of element here, but has `{first}` and `{second}`")
    })
}

pub fn integer_bits(ir: &Ir, element: Type) -> Option<u32> {
    let integer = ir.scalar(element).filter(|scalar| scalar.kind != ScalarKind::Float);
    integer.map(|scalar| scalar.bits)
}

pub fn product_of(extents: impl Iterator<Item = u64>) -> u64 {
    extents.fold(1, u64::saturating_mul)
}

pub fn spell(extents: &[Extent]) -> String {
    if extents.is_empty() { "scalar".to_owned() } else { extents.iter().join("x") }
}
