//! The ops that rearrange a tensor: each with its syntax, its shape rule and its simplifications.

use ir_core::passes::{Rewriter, Rewritten};
use ir_core::text::Piece::{Attributes, Operand, OperandType, ResultType, Text};
use ir_core::{
    AttributeData, Ir, Mismatch, NewOp, Op, OpDef, OpView, Operands, Property, Shape, Type, Value,
};
use itertools::Itertools;
use smallvec::SmallVec;
use toy_source::wording::{counted, grouped, spell_shape};

use super::constant::Constant;
use super::forms::{unary, verify_option, with_option};
use super::known;

// ANCHOR: transpose
pub static TRANSPOSE: OpDef = OpDef {
    infer_shape: Some(|_, _, shapes| {
        Ok(permutation(shapes)?.iter().map(|&dimension| shapes[0][dimension]).collect())
    }),
    patterns: &[cancel_transposes],
    ..with_option("toy.transpose", "reverses the dimensions, or puts them in the order given")
};
// ANCHOR_END: transpose

/// The new shape is the second operand, or else that of the result's type.
pub static RESHAPE: OpDef = OpDef {
    verify: Some(|ir, op| {
        let has_shape = ir.operands(op).len() > 1 || ir.result_type(op) != Type::UNRANKED_TENSOR;
        ir.require(
            op,
            has_shape,
            "`toy.reshape` needs a fixed shape, or an operand that gives one",
        )?;
        verify_option(ir, op)
    }),
    infer_shape: Some(|ir, op, shapes| match shapes.len() {
        1 => reshaped(shapes[0], ir.shape(ir.result_type(op)).unwrap_or_default()),
        _ => reshaped(shapes[0], &wanted_shape(shapes)?),
    }),
    patterns: &[drop_identity, drop_shape_operand, merge_reshapes, reshape_constant],
    ..with_option("toy.reshape", "the same elements in another shape, or one element filling it")
};

/// Inlining makes one where it passes a tensor for a parameter of another type. One with a
/// [`VARIABLE`] marks an assignment whose shape must outlast its block, for messages to point at.
pub static CAST: OpDef = OpDef {
    properties: &[VARIABLE],
    syntax: Some(&[
        Text(" "),
        Operand(0),
        Attributes,
        Text(" : "),
        OperandType(0),
        Text(" to "),
        ResultType,
    ]),
    patterns: &[drop_identity],
    ..unary("toy.cast", "forgets or asserts a shape")
};

pub const VARIABLE: Property = Property::string("variable").in_dictionary();

#[derive(Clone)]
pub struct Transpose {
    pub input: Value,
    /// Dimension `i` of the result is dimension `permutation[i]` of the input.
    pub permutation: SmallVec<usize, 4>,
}

/// A transpose without axes, whose input need not have a shape yet.
#[derive(Clone, Copy)]
struct Reversal {
    input: Value,
}

#[derive(Clone, Copy)]
struct Reshape {
    input: Value,
    ty: Type,
}

impl OpView for Transpose {
    fn of(ir: &Ir, op: Op) -> Option<Self> {
        let input = ir.is(op, &TRANSPOSE).then(|| ir.operand(op, 0))?;
        Some(Transpose { input, permutation: known::with_operands(ir, op, permutation)?.ok()? })
    }
}

impl OpView for Reversal {
    fn of(ir: &Ir, op: Op) -> Option<Self> {
        let reverses = ir.is(op, &TRANSPOSE) && ir.operands(op).len() == 1;
        reverses.then(|| Reversal { input: ir.operand(op, 0) })
    }
}

impl OpView for Reshape {
    fn of(ir: &Ir, op: Op) -> Option<Self> {
        let is_settled = ir.is(op, &RESHAPE) && ir.result_type(op) != Type::UNRANKED_TENSOR;
        is_settled.then(|| Reshape { input: ir.operand(op, 0), ty: ir.result_type(op) })
    }
}

pub fn permutation(operands: &Operands) -> Result<SmallVec<usize, 4>, Mismatch> {
    let shape = operands[0];
    if operands.len() == 1 {
        return Ok((0..shape.len()).rev().collect());
    }
    let axes = known::integers(operands, 1, "the list of axes")?;
    let dimensions = axes.iter().map(|&axis| known::dimension("transpose", axis, shape));
    let dimensions: SmallVec<usize, 4> = dimensions.collect::<Result<_, _>>()?;
    if dimensions.len() == shape.len() && dimensions.iter().all_unique() {
        return Ok(dimensions);
    }
    let (axes, spelled) = (axes.iter().join(", "), spell_shape(shape));
    Err(Mismatch::new(format!("the axes [{axes}] are no order of those of shape {spelled}"))
        .help(format!("name each axis from 0 to {} once", shape.len() - 1)))
}

/// An extent of -1 stands for what is left.
fn wanted_shape(operands: &Operands) -> Result<Shape, Mismatch> {
    let extents = known::integers(operands, 1, "the shape")?;
    let given =
        extents.iter().map(|&extent| if extent == -1 { Ok(1) } else { known::extent(extent) });
    let mut shape: Shape = given.collect::<Result<_, _>>()?;
    let open = extents.iter().positions(|&extent| extent == -1).at_most_one();
    if let Some(open) = open.map_err(|_| Mismatch::new("only one extent of a shape can be -1"))? {
        let (have, rest) = (element_count(operands[0]), element_count(&shape));
        if !have.is_multiple_of(rest) {
            let (from, to) = (spell_shape(operands[0]), extents.iter().join(", "));
            let have = grouped(have);
            return Err(Mismatch::new(format!(
                "cannot reshape from shape {from} to [{to}]: {have} is no multiple of {rest}"
            )));
        }
        shape[open] = have / rest;
    }
    Ok(shape)
}

fn reshaped(from: &[u64], to: &[u64]) -> Result<Shape, Mismatch> {
    let [have, need] = [from, to].map(element_count);
    if have == need || have == 1 {
        return Ok(to.into());
    }
    let (from, to) = (spell_shape(from), spell_shape(to));
    let have = counted(have as usize, "element");
    let need = grouped(need);
    let message =
        format!("cannot reshape from shape {from} to shape {to}: it has {have}, not {need}");
    let help = "a reshape keeps all the elements; only a single one can fill a shape";
    Err(Mismatch::new(message).help(help))
}

fn element_count(shape: &[u64]) -> u64 {
    shape.iter().fold(1, |count, &extent| count.saturating_mul(extent))
}

// ANCHOR: cancel
/// Reversing the dimensions twice restores the original tensor.
fn cancel_transposes(rewriter: &mut Rewriter<'_>, op: Op) -> Option<Rewritten> {
    let outer: Reversal = rewriter.view(op)?;
    let inner: Reversal = rewriter.producer(outer.input)?;
    Some(rewriter.replace(op, inner.input))
}
// ANCHOR_END: cancel

/// A reshape or a cast to the type that a value has already does nothing.
fn drop_identity(rewriter: &mut Rewriter<'_>, op: Op) -> Option<Rewritten> {
    let input = rewriter.operand(op, 0);
    let is_identity =
        rewriter.operands(op).len() == 1 && rewriter.type_of(input) == rewriter.result_type(op);
    is_identity.then(|| rewriter.replace(op, input))
}

/// Once the shape is in the type, the operand that gave it is not needed.
fn drop_shape_operand(rewriter: &mut Rewriter<'_>, op: Op) -> Option<Rewritten> {
    let Reshape { input, ty } = rewriter.view(op).filter(|_| rewriter.operands(op).len() > 1)?;
    Some(rewriter.replace_with_new(op, |_| NewOp::new(&RESHAPE).operands([input]).result(ty)))
}

/// Of two reshapes in a row, only the second matters.
fn merge_reshapes(rewriter: &mut Rewriter<'_>, op: Op) -> Option<Rewritten> {
    let outer: Reshape = rewriter.view(op)?;
    let inner: Reshape = rewriter.producer(outer.input)?;
    let merged = NewOp::new(&RESHAPE).operands([inner.input]).result(outer.ty);
    Some(rewriter.replace_with_new(op, |_| merged))
}

/// A reshaped constant is a constant, and shares the elements.
fn reshape_constant(rewriter: &mut Rewriter<'_>, op: Op) -> Option<Rewritten> {
    let Reshape { input, ty } = rewriter.view(op)?;
    let Constant { ty: input_type, elements } = rewriter.producer(input)?;
    reshaped(rewriter.shape(input_type)?, rewriter.shape(ty)?).ok()?;
    Some(rewriter.replace_with_new(op, |ir| {
        let value = ir.intern_attribute(AttributeData::Dense { ty, elements });
        Constant::op(ir, value)
    }))
}
