//! The ops that rearrange elements.

use ir_core::Extent::{Dynamic, Fixed};
use ir_core::wording::counted;
use ir_core::{Extents, Ir, Op, Verdict};
use itertools::Itertools;

use super::common::{axis, extents_of, output_fits, product_of, same_elements, spell, unify};
use crate::checked::Checked;
use crate::types::shape_rank;

pub fn reshape(ir: &Ir, op: Op) -> Verdict {
    let definer = ir.defining_op(ir.operand(op, 1));
    let op = Checked { ir, op };
    let input = op.input(0);
    let output = op.output();
    same_elements(op, input.element, output.element)?;
    op.require(definer.is_some_and(|definer| ir.name(definer).starts_with("tosa.")), || {
        "needs a shape that tosa ops compute".into()
    })?;
    let Some(shape) = op.constant(1) else { return Ok(()) };
    let Some(rank) = output.rank() else { return Ok(()) };
    let length = ir.type_of_any_value(shape).and_then(|ty| ir.element_count(ty));
    op.require(length == Some(rank as u64), || {
        format!("needs a shape of {}, as its result has", counted(rank, "extent"))
    })?;
    // A splat has one number.
    let numbers = ir.dense_integers(shape).unwrap_or_default();
    let numbers = numbers.into_iter().cycle().take(rank).collect_vec();
    let negative = numbers.iter().filter(|&&number| number < 0).collect_vec();
    op.require(matches!(negative[..], [] | [-1]), || {
        "takes no negative extent but a single -1, for the one that is left over".into()
    })?;
    let wanted: Extents = numbers.iter().map(|&n| n.try_into().map_or(Dynamic, Fixed)).collect();
    output_fits(op, Some(wanted.clone()))?;

    let Some(shape) = input.fixed_shape() else { return Ok(()) };
    let count = product_of(shape.into_iter());
    [Some(wanted), output.extents].into_iter().flatten().try_for_each(|extents| {
        let least = product_of(extents.iter().filter_map(|extent| extent.fixed()));
        op.require(least == count || least < count && extents.contains(&Dynamic), || {
            format!(
                "cannot make the shape {} from {}",
                spell(&extents),
                counted(count as usize, "element")
            )
        })
    })
}

pub fn transposition(ir: &Ir, op: Op) -> Verdict {
    let order =
        ir.property(op, "perms").and_then(|order| ir.as_integers(order)).unwrap_or_default();
    let op = Checked { ir, op };
    let input = op.input(0);
    same_elements(op, input.element, op.output().element)?;
    let rank = input.rank().unwrap_or(order.len());
    op.require(order.iter().copied().sorted().eq(0..rank as i64), || {
        format!("needs each of its {} once in `perms`", counted(rank, "dimension"))
    })?;
    let extent = |&axis: &i64| input.extents.as_ref().map_or(Dynamic, |all| all[axis as usize]);
    output_fits(op, Some(order.iter().map(extent).collect()))
}

pub fn reversal(ir: &Ir, op: Op) -> Verdict {
    let op = Checked { ir, op };
    let (input, output) = (op.input(0), op.output());
    same_elements(op, input.element, output.element)?;
    let extents = input.extents.or(output.extents);
    axis(op, extents.as_ref())?;
    output_fits(op, extents.map(|extents| extents.iter().map(|_| Dynamic).collect()))
}

pub fn slice(ir: &Ir, op: Op) -> Verdict {
    let ranks =
        [1, 2].map(|index| shape_rank(ir, ir.operand_type(op, index)).map(|rank| rank as usize));
    let op = Checked { ir, op };
    let input = op.input(0);
    same_elements(op, input.element, op.output().element)?;
    let Some(rank) = input.rank() else { return Ok(()) };
    op.require(ranks == [Some(rank); 2], || {
        format!("needs a start and a shape of {}", counted(rank, "number"))
    })?;
    output_fits(op, Some((0..rank).map(|_| Dynamic).collect()))
}

pub fn concatenation(ir: &Ir, op: Op) -> Verdict {
    let inputs =
        (0..ir.operands(op).len()).map(|index| Checked { ir, op }.input(index)).collect_vec();
    let op = Checked { ir, op };
    inputs.iter().try_for_each(|input| same_elements(op, input.element, op.output().element))?;
    let axis = axis(op, inputs.iter().find_map(|input| input.extents.as_ref()))?;
    let mut total = inputs.iter().all(|input| input.extents.is_some()).then_some(0u64);
    let mut joined: Option<Extents> = None;
    for extents in inputs.into_iter().filter_map(|input| input.extents) {
        let mut others = extents.clone();
        let length =
            others.get_mut(axis).and_then(|extent| std::mem::replace(extent, Dynamic).fixed());
        total = total.zip(length).map(|(total, length)| total.saturating_add(length));
        let before = joined.unwrap_or_else(|| others.clone());
        joined = unify(&before, &others);
        op.require(joined.is_some(), || {
            format!("cannot join {} to {}", spell(&extents), spell(&before))
        })?;
    }
    joined.iter_mut().for_each(|extents| extents[axis] = total.map_or(Dynamic, Fixed));
    output_fits(op, joined)
}

pub fn gather(ir: &Ir, op: Op) -> Verdict {
    let op = Checked { ir, op };
    same_elements(op, op.input(0).element, op.output().element)?;
    let ([batch, _, columns], [index_batch, rows]) = (extents_of(op, 0), extents_of(op, 1));
    let batch = unify(&[batch], &[index_batch])
        .ok_or_else(|| op.error("needs a row of indices for each matrix"))?;
    output_fits(op, Some([batch[0], rows, columns].into()))
}
