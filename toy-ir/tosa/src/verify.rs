//! What must hold of each op on any target. As in MLIR, a rank or an extent that is not known fits
//! any other.

use ir_core::Extent::{self, Dynamic, Fixed};
use ir_core::wording::counted;
use ir_core::{Diagnostic, Extents, Ir, Op, ScalarKind, Shaped, Type, Verdict};
use itertools::Itertools;

use crate::checked::Checked;
use crate::types::{quantized, shape_rank};

pub fn constant(ir: &Ir, op: Op) -> Verdict {
    let op = Checked { ir, op };
    let values = values_type(op)?;
    let output = op.output();
    let [stored, given] = [values.extents, output.extents].map(Option::unwrap_or_default);
    op.require(stored == given, || "must have the shape of its `values`".into())?;
    same_storage(op, values.element, output.element)
}

pub fn constant_shape(ir: &Ir, op: Op) -> Verdict {
    let rank = shape_rank(ir, ir.result_type(op)).unwrap_or_default();
    let op = Checked { ir, op };
    let values = values_type(op)?;
    let fits = match values.fixed_shape().as_deref() {
        Some(&[count]) => count == rank || (count, rank) == (1, 0),
        _ => false,
    };
    op.require(fits && values.element == Type::INDEX, || {
        format!("needs a `tensor<{rank}xindex>` as its `values`")
    })
}

pub fn elementwise(ir: &Ir, op: Op) -> Verdict {
    let count = ir.operands(op).len();
    let op = Checked { ir, op };
    (0..count).try_for_each(|i| same_elements(op, op.input(i).element, op.output().element))?;
    output_fits(op, broadcast(op, count)?)
}

pub fn product(ir: &Ir, op: Op) -> Verdict {
    let op = Checked { ir, op };
    let [left, right, result] = [op.input(0), op.input(1), op.output()].map(|t| t.element);
    same_elements(op, left, right)?;
    if let Some(result_bits) = integer_bits(ir, result) {
        op.require(integer_bits(ir, left).is_some_and(|bits| bits <= result_bits), || {
            format!("cannot give `{}` from `{}`", ir.spell_type(result), ir.spell_type(left))
        })?;
    } else {
        same_elements(op, left, result)?;
        let shift = op.constant_number(2).unwrap_or_default();
        op.require(shift == 0.0, || format!("needs a shift of 0 for floats, not {shift}"))?;
    }
    // Of the result's shape MLIR checks only the rank.
    output_fits(op, broadcast(op, 2)?.map(|extents| extents.iter().map(|_| Dynamic).collect()))
}

pub fn negation(ir: &Ir, op: Op) -> Verdict {
    let op = Checked { ir, op };
    let input = op.input(0);
    let output = op.output().element;
    match [input.element, output].iter().all(|&element| quantized(ir, element).is_some()) {
        true => same_storage(op, input.element, output)?,
        false => same_elements(op, input.element, output)?,
    }
    zero_point(op, 1, input.element)?;
    zero_point(op, 2, input.element)?;
    output_fits(op, input.extents)
}

/// Like MLIR, this leaves the extents alone.
pub fn matrix_product(ir: &Ir, op: Op) -> Verdict {
    let op = Checked { ir, op };
    let (left, right) = (op.input(0).element, op.input(1).element);
    let width = |element| quantized(ir, element).map(|stored| stored.bits);
    op.require(width(left) == width(right), || {
        "needs both operands quantized to one width, or neither".into()
    })?;
    zero_point(op, 2, left)?;
    zero_point(op, 3, right)
}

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

pub fn reduction(ir: &Ir, op: Op) -> Verdict {
    let op = Checked { ir, op };
    let input = op.input(0);
    let output = op.output();
    same_elements(op, input.element, output.element)?;
    let mut extents = input.extents.or(output.extents);
    let axis = axis(op, extents.as_ref())?;
    extents.iter_mut().for_each(|extents| extents[axis] = Fixed(1));
    output_fits(op, extents)
}

pub fn argmax(ir: &Ir, op: Op) -> Verdict {
    let op = Checked { ir, op };
    let is_integer = ir.scalar(op.output().element).is_some_and(|s| s.kind != ScalarKind::Float);
    op.require(is_integer, || "must give a tensor of integers".into())?;
    let Some(mut extents) = op.input(0).extents else { return Ok(()) };
    extents.remove(axis(op, Some(&extents))?);
    output_fits(op, Some(extents))
}

fn values_type(op: Checked) -> Result<Shaped, Diagnostic> {
    let ir = op.ir;
    let ty = ir.property(op.op, "values").and_then(|values| ir.type_of_any_value(values));
    ty.and_then(|ty| ir.shaped(ty))
        .ok_or_else(|| op.error("needs a `dense` tensor as its `values`"))
}

fn axis(op: Checked, extents: Option<&Extents>) -> Result<usize, Diagnostic> {
    let axis = op.ir.integer_property(op.op, "axis").unwrap_or_default();
    match (usize::try_from(axis), extents.map(Extents::len)) {
        (Ok(axis), rank) if rank.is_none_or(|rank| axis < rank) => Ok(axis),
        (_, Some(rank)) => Err(op.error(format!("has no axis {axis} in a tensor of rank {rank}"))),
        (_, None) => Err(op.error(format!("cannot have the negative axis {axis}"))),
    }
}

/// The shape that the first `count` operands have together. TOSA adds no dimensions for that.
fn broadcast(op: Checked, count: usize) -> Result<Option<Extents>, Diagnostic> {
    let mut known = (0..count).filter_map(|index| op.input(index).extents);
    let (left, right) = match (known.next(), known.next()) {
        (Some(left), Some(right)) => (left, right),
        (only, _) => return Ok(only),
    };
    let extents = left.iter().zip(&right).map(|pair| match pair {
        (Fixed(1), &other) | (&other, Fixed(1)) => Some(other),
        (Dynamic, &other) | (&other, Dynamic) => Some(other),
        (&first, &second) => (first == second).then_some(first),
    });
    match extents.collect::<Option<Extents>>().filter(|_| left.len() == right.len()) {
        Some(extents) => Ok(Some(extents)),
        None => Err(op
            .error(format!("cannot broadcast {} with {}", spell(&left), spell(&right)))
            .help("the ranks must be equal, and each pair of extents equal or one of them 1")),
    }
}

fn output_fits(op: Checked, wanted: Option<Extents>) -> Verdict {
    let (Some(wanted), Some(found)) = (wanted, op.output().extents) else { return Ok(()) };
    let fits = |(a, b): (&Extent, &Extent)| a == b || *a == Dynamic || *b == Dynamic;
    op.require(wanted.len() == found.len() && wanted.iter().zip(&found).all(fits), || {
        format!("gives the shape {}, but its result's type says {}", spell(&wanted), spell(&found))
    })
}

/// Operand `index` is the number that stands for zero in a tensor of `element`.
fn zero_point(op: Checked, index: usize, element: Type) -> Verdict {
    let own = op.input(index).element;
    same_storage(op, element, own)?;
    let value = op.constant_number(index).unwrap_or_default();
    op.require(value == 0.0 || integer_bits(op.ir, own) == Some(8), || {
        format!("takes a zero point other than 0 only for `i8`, and this one is {value}")
    })
}

fn same_storage(op: Checked, first: Type, second: Type) -> Verdict {
    let stored = |element| quantized(op.ir, element).or(op.ir.scalar(element));
    match stored(first) == stored(second)
        && [first, second].iter().any(|&ty| quantized(op.ir, ty).is_some())
    {
        true => Ok(()),
        false => same_elements(op, first, second),
    }
}

fn same_elements(op: Checked, first: Type, second: Type) -> Verdict {
    op.require(first == second, || {
        let [first, second] = [first, second].map(|ty| op.ir.spell_type(ty));
        format!("needs one type of element here, but has `{first}` and `{second}`")
    })
}

fn integer_bits(ir: &Ir, element: Type) -> Option<u32> {
    let integer = ir.scalar(element).filter(|scalar| scalar.kind != ScalarKind::Float);
    integer.map(|scalar| scalar.bits)
}

fn product_of(extents: impl Iterator<Item = u64>) -> u64 {
    extents.fold(1, u64::saturating_mul)
}

fn spell(extents: &[Extent]) -> String {
    if extents.is_empty() { "scalar".to_owned() } else { extents.iter().join("x") }
}
