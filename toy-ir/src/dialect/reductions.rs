//! The ops that combine many elements into one.

use ir_core::{Ir, Mismatch, Op, OpDef, OpView, Property, Shape, Value};
use toy_source::wording::{counted, spell_shape};

use super::forms::{binary, unary};

pub static SUM: OpDef = reduction("toy.sum", "adds up all elements, or those along `axis`");

pub static MAX: OpDef =
    reduction("toy.max", "the largest of all elements, or of those along `axis`");

pub static MATMUL: OpDef = OpDef {
    infer_shape: Some(product_shape),
    ..binary("toy.matmul", "the product of two matrices")
};

/// A `toy.sum` or a `toy.max` whose operand's shape is known, and has passed the checks.
#[derive(Clone, Copy)]
pub struct Reduction {
    pub input: Value,
    /// Counted from the first. It stays, with extent 1. Without one, the result is a scalar.
    pub axis: Option<usize>,
}

impl OpView for Reduction {
    fn of(ir: &Ir, op: Op) -> Option<Self> {
        let input = (ir.is(op, &SUM) || ir.is(op, &MAX)).then(|| ir.operand(op, 0))?;
        let rank = ir.shape(ir.type_of(input))?.len();
        let axis = ir.integer_property(op, "axis").and_then(|axis| from_first(axis, rank));
        Some(Reduction { input, axis })
    }
}

const fn reduction(name: &'static str, summary: &'static str) -> OpDef {
    OpDef {
        properties: const { &[Property::integer("axis").in_dictionary()] },
        infer_shape: Some(reduced_shape),
        ..unary(name, summary)
    }
}

/// A negative axis counts from the last, as in NumPy.
fn from_first(axis: i64, rank: usize) -> Option<usize> {
    let rank = rank as i64;
    (-rank..rank).contains(&axis).then(|| axis.rem_euclid(rank) as usize)
}

fn reduced_shape(ir: &Ir, op: Op, shapes: &[&[u64]]) -> Result<Shape, Mismatch> {
    let Some(axis) = ir.integer_property(op, "axis") else { return Ok(Shape::new()) };
    let mut shape = Shape::from(shapes[0]);
    let name = super::spelling(ir.def(op));
    let Some(position) = from_first(axis, shape.len()) else {
        let spelled = spell_shape(&shape);
        let rank = counted(shape.len(), "dimension");
        return Err(Mismatch {
            message: format!("`{name}` has no axis {axis} to go along: shape {spelled} has {rank}"),
            help: Some(format!("axes count from 0; `{name}(a)` takes all elements")),
        });
    };
    shape[position] = 1;
    Ok(shape)
}

fn product_shape(_: &Ir, _: Op, shapes: &[&[u64]]) -> Result<Shape, Mismatch> {
    let help = match (shapes[0], shapes[1]) {
        (&[rows, inner], &[other, columns]) if inner == other => {
            return Ok([rows, columns][..].into());
        }
        (&[rows, inner], &[other, columns]) => {
            let remedy = match (rows == other, inner == columns) {
                (true, _) => "; they would fit if the left were transposed",
                (_, true) => "; they would fit if the right were transposed",
                _ => "",
            };
            let inner = counted(inner as usize, "column");
            let other = counted(other as usize, "row");
            format!("the left has {inner}, but the right has {other}{remedy}")
        }
        (&[length], _) => {
            format!("both sides must be matrices; `var row<1, {length}> = ...` makes one")
        }
        (_, &[length]) => {
            format!("both sides must be matrices; `var column<{length}, 1> = ...` makes one")
        }
        (&[], _) | (_, &[]) => "both sides must be matrices; `*` scales by a number".to_owned(),
        _ => "both sides must be matrices, of two dimensions".to_owned(),
    };
    let (left, right) = (spell_shape(shapes[0]), spell_shape(shapes[1]));
    let message = format!("there is no matrix product of shape {left} and shape {right}");
    Err(Mismatch { message, help: Some(help) })
}
