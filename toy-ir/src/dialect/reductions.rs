//! The ops that combine many elements into one.

use ir_core::{Ir, Mismatch, Op, OpDef, OpView, Operands, Property, Shape, Value};
use toy_source::wording::{counted, spell_shape};

use super::forms::{binary, spelling, with_option};
use super::known;
use super::shapes::broadcast;

pub static SUM: OpDef = reduction("toy.sum", "adds up all elements, or those along `axis`");
pub static MAX: OpDef =
    reduction("toy.max", "the largest of all elements, or of those along `axis`");
pub static MIN: OpDef =
    reduction("toy.min", "the smallest of all elements, or of those along `axis`");
pub static ARGMAX: OpDef =
    reduction("toy.argmax", "where the first NaN is, or else the first largest element");
pub static ARGMIN: OpDef =
    reduction("toy.argmin", "where the first NaN is, or else the first smallest element");

pub static MATMUL: OpDef = OpDef {
    infer_shape: Some(|_, _, shapes| matmul_shape(shapes[0], shapes[1])),
    ..binary("toy.matmul", "the product of matrices, vectors or batches, as `numpy.matmul`")
};

#[derive(Clone, Copy)]
pub struct Reduction {
    pub input: Value,
    /// Counted from the first. It stays, with extent 1. Without one, the result is a scalar.
    pub axis: Option<usize>,
}

impl OpView for Reduction {
    fn of(ir: &Ir, op: Op) -> Option<Self> {
        let reduces = [&SUM, &MAX, &MIN, &ARGMAX, &ARGMIN].contains(&ir.def(op));
        let input = reduces.then(|| ir.operand(op, 0))?;
        let axis = known::with_operands(ir, op, |operands| reduced_axis(ir, op, operands))?.ok()?;
        Some(Reduction { input, axis })
    }
}

/// The axis is a property if it was a literal, and else the second operand.
const fn reduction(name: &'static str, summary: &'static str) -> OpDef {
    OpDef {
        properties: const { &[Property::integer("axis").in_dictionary()] },
        infer_shape: Some(reduced_shape),
        ..with_option(name, summary)
    }
}

pub fn reduced_axis(ir: &Ir, op: Op, operands: &Operands) -> Result<Option<usize>, Mismatch> {
    let name = spelling(ir.def(op));
    let axis = match (ir.integer_property(op, "axis"), operands.len()) {
        (None, 1) => return Ok(None),
        (Some(axis), 1) => axis,
        (Some(_), _) => return Err(Mismatch::new(format!("this `{name}` is given two axes"))),
        (None, _) => known::integer(operands, 1, "the axis").map_err(|mismatch| match name {
            "max" | "min" => mismatch
                .help(format!("to compare two tensors element by element, use `{name}imum(a, b)`")),
            _ => mismatch,
        })?,
    };
    known::dimension(name, axis, operands[0]).map(Some).map_err(|mismatch| {
        mismatch.help(format!("axes count from 0; `{name}(a)` takes all elements"))
    })
}

fn reduced_shape(ir: &Ir, op: Op, operands: &Operands) -> Result<Shape, Mismatch> {
    let Some(axis) = reduced_axis(ir, op, operands)? else { return Ok(Shape::new()) };
    let mut shape = Shape::from(operands[0]);
    shape[axis] = 1;
    Ok(shape)
}

/// A vector is a row on the left and a column on the right, and that dimension is then left out.
fn matmul_shape(left: &[u64], right: &[u64]) -> Result<Shape, Mismatch> {
    let refuse = |help: String| {
        let (left, right) = (spell_shape(left), spell_shape(right));
        let message = format!("there is no matrix product of shape {left} and shape {right}");
        Mismatch::new(message).help(help)
    };
    let (left_batch, rows, inner) = match *left {
        [ref batch @ .., rows, inner] => (batch, Some(rows), inner),
        [inner] => (&[][..], None, inner),
        [] => return Err(refuse(NO_SCALARS.to_owned())),
    };
    let (right_batch, other, columns) = match *right {
        [ref batch @ .., other, columns] => (batch, other, Some(columns)),
        [other] => (&[][..], other, None),
        [] => return Err(refuse(NO_SCALARS.to_owned())),
    };
    if inner != other {
        let remedy = match (rows == Some(other), Some(inner) == columns) {
            (true, _) => "; they would fit if the left were transposed",
            (_, true) => "; they would fit if the right were transposed",
            _ => "",
        };
        let inner = counted(inner as usize, rows.map_or("element", |_| "column"));
        let other = counted(other as usize, columns.map_or("element", |_| "row"));
        return Err(refuse(format!("the left has {inner}, but the right has {other}{remedy}")));
    }
    let mut shape = broadcast(left_batch, right_batch).ok_or_else(|| {
        refuse("the dimensions before the last two are batches, which must broadcast".to_owned())
    })?;
    shape.extend(rows.into_iter().chain(columns));
    Ok(shape)
}

const NO_SCALARS: &str = "neither side can be a scalar; `*` scales by a number";
