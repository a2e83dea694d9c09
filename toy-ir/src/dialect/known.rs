//! How a shape rule reads the operands that must be known when compiling, such as an axis.

use ir_core::{Ir, Mismatch, Numbers, Op, Operands, Shape, Value};
use smallvec::SmallVec;
use toy_source::limits;
use toy_source::wording::{counted, grouped, spell_number, spell_shape};

use super::constant::Constant;

/// Up to here, every whole number is an f64.
const MAX_WHOLE: f64 = (1u64 << 53) as f64;

pub const BOUND: &str = "a bound of `range`";
pub const SEED: &str = "the seed";

/// Shows `read` the operands as the IR has them: only a constant's elements are known. `None` if
/// an operand has no shape.
pub fn with_operands<T>(ir: &Ir, op: Op, read: impl FnOnce(&Operands) -> T) -> Option<T> {
    let shapes: SmallVec<_, 2> =
        ir.operand_types(op).map(|ty| ir.shape(ty)).collect::<Option<_>>()?;
    let numbers = |position| constant_numbers(ir, ir.operand(op, position));
    Some(read(&Operands { shapes: &shapes, numbers: &numbers }))
}

fn constant_numbers(ir: &Ir, value: Value) -> Option<Numbers> {
    let Constant { ty, elements } = ir.producer(value)?;
    let count = ir.element_count(ty).filter(|&count| count <= limits::KNOWN_ELEMENTS)?;
    Some(ir.numbers(elements).cycle().take(count as usize).collect())
}

/// A scalar or a vector. `what` names it in messages: "the axes".
pub fn integers(
    operands: &Operands,
    position: usize,
    what: &str,
) -> Result<SmallVec<i64, 4>, Mismatch> {
    if operands[position].len() > 1 {
        let shape = spell_shape(operands[position]);
        return Err(Mismatch::new(format!("{what} must be a vector, but has shape {shape}")));
    }
    numbers(operands, position, what)?.iter().map(|&number| whole(number, what)).collect()
}

pub fn integer(operands: &Operands, position: usize, what: &str) -> Result<i64, Mismatch> {
    one_element(operands[position], what)?;
    whole(numbers(operands, position, what)?[0], what)
}

/// A shape, for which a scalar `n` means `[n]`.
pub fn shape(operands: &Operands, position: usize) -> Result<Shape, Mismatch> {
    integers(operands, position, "the shape")?.into_iter().map(extent).collect()
}

pub fn extent(extent: i64) -> Result<u64, Mismatch> {
    match u64::try_from(extent) {
        Ok(extent @ 1..=limits::ELEMENTS) => Ok(extent),
        Ok(0) | Err(_) => Err(Mismatch::new(format!("a shape cannot have the extent {extent}"))
            .help("a tensor has at least one element along each dimension")),
        Ok(_) => {
            let limit = grouped(limits::ELEMENTS);
            Err(Mismatch::new(format!("this is over the limit of {limit} elements in a tensor")))
        }
    }
}

/// The dimension that `axis` names, for the function `name`. A negative one counts from the last.
pub fn dimension(name: &str, axis: i64, shape: &[u64]) -> Result<usize, Mismatch> {
    let rank = shape.len() as i64;
    if (-rank..rank).contains(&axis) {
        return Ok(axis.rem_euclid(rank) as usize);
    }
    let (spelled, rank) = (spell_shape(shape), counted(shape.len(), "dimension"));
    let message = format!("`{name}` has no axis {axis} to go along: shape {spelled} has {rank}");
    Err(Mismatch::new(message).help("axes count from 0"))
}

pub fn one_element(shape: &[u64], what: &str) -> Result<(), Mismatch> {
    if shape.iter().all(|&extent| extent == 1) {
        return Ok(());
    }
    Err(Mismatch::new(format!("{what} must be one number, but has shape {}", spell_shape(shape))))
}

pub fn bound(number: f64) -> Result<i64, Mismatch> {
    whole_from(-MAX_WHOLE, number, BOUND)
}

pub fn seed(number: f64) -> Result<u64, Mismatch> {
    whole_from(0.0, number, SEED).map(i64::cast_unsigned)
}

fn whole_from(min: f64, number: f64, what: &str) -> Result<i64, Mismatch> {
    let integer = whole(number, what)?;
    if (min..=MAX_WHOLE).contains(&number) {
        return Ok(integer);
    }
    let (min, number) = (if min == 0.0 { "0" } else { "-2^53" }, spell_number(number));
    Err(Mismatch::new(format!("{what} must be from {min} to 2^53, but is {number}")))
}

fn whole(number: f64, what: &str) -> Result<i64, Mismatch> {
    if number.fract() == 0.0 {
        return Ok(number as i64);
    }
    let message = format!("{what} must be whole, but is {}", spell_number(number));
    Err(Mismatch::new(message).help("`floor(x)` rounds down"))
}

fn numbers(operands: &Operands, position: usize, what: &str) -> Result<Numbers, Mismatch> {
    (operands.numbers)(position).ok_or_else(|| Mismatch {
        unknown: Some(position),
        ..Mismatch::new(format!("{what} must be known when compiling"))
    })
}
