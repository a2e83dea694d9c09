//! Reading and replacing a part of a tensor, by NumPy's rules.

use ir_core::text::Directive;
use ir_core::text::Piece::{Attributes, Custom, FunctionType, Operand, Text};
use ir_core::{Ir, Mismatch, Op, OpDef, OpView, Operands, Shape, Value, Verdict};
use itertools::Itertools;
use smallvec::SmallVec;
use toy_source::limits;
use toy_source::wording::{counted, spell_number, spell_shape};

use super::forms::unary;
use super::known;
use super::shapes::{broadcast, verify_shapes};
use super::subscripts::{self, Form, SUBSCRIPTS};
use super::types::SETTING;

pub static INDEX: OpDef = OpDef {
    syntax: Some(&[
        Text(" "),
        Operand(0),
        Custom(subscripts::SYNTAX),
        Attributes,
        Text(" : "),
        FunctionType,
    ]),
    infer_shape: Some(part_shape),
    ..subscripted("toy.index", "the part of a tensor that slices and indices pick")
};

pub static UPDATE: OpDef = OpDef {
    syntax: Some(&[
        Text(" "),
        Operand(0),
        Custom(subscripts::SYNTAX),
        Text(" = "),
        Custom(Directive {
            parse: |parser, draft| parser.operand(draft),
            print: |printer, op| _ = printer.values(printer.ir.operands(op).last()),
        }),
        Attributes,
        Text(" : "),
        FunctionType,
    ]),
    infer_shape: Some(updated_shape),
    ..subscripted("toy.update", "a tensor with a part replaced by the last operand")
};

/// A `toy.index` or a `toy.update`.
#[derive(Clone)]
pub struct Indexing {
    pub source: Value,
    /// One for each dimension of the source.
    pub subscripts: SmallVec<Subscript, 4>,
    /// It is broadcast to the part, and after shape inference has no more dimensions than that. Of
    /// repeated indices, the last in row-major order wins.
    pub update: Option<Value>,
}

#[derive(Clone, Copy)]
pub enum Subscript {
    /// Never empty, and within the extent.
    Slice { start: u64, step: i64, length: u64 },
    /// A known scalar, counted from the first.
    Fixed(u64),
    /// Its elements must turn out to be whole and in range. Negative ones count from the end.
    Tensor(Value),
}

impl OpView for Indexing {
    fn of(ir: &Ir, op: Op) -> Option<Self> {
        if !ir.is(op, &INDEX) && !ir.is(op, &UPDATE) {
            return None;
        }
        known::with_operands(ir, op, |operands| Indexing::resolve(ir, op, operands))?.ok()
    }
}

impl Indexing {
    /// The dimension of the part at which the index tensors' broadcast shape begins, and that
    /// shape. Each slice gives one of the part's other dimensions, in order.
    pub fn gathered(&self, ir: &Ir) -> (usize, Shape) {
        self.gather(|index| ir.shape(ir.type_of(index)).unwrap_or_default())
            .unwrap_or_else(|_| unreachable!("shape inference has checked the indices"))
    }

    /// The shape of what is read or replaced.
    pub fn part_shape(&self, ir: &Ir) -> Shape {
        self.part_around(self.gathered(ir))
    }

    /// How many dimensions the part has, given the shapes of the source and the subscripts.
    pub(crate) fn part_rank(ir: &Ir, op: Op, shapes: &[&[u64]]) -> usize {
        let (mut position, mut slices, mut gathered) = (1, shapes[0].len(), 0);
        for form in Form::all_of(ir, op) {
            if form.is_empty() {
                slices -= 1;
                gathered = gathered.max(shapes[position].len());
            }
            position += form.operand_count();
        }
        slices + gathered
    }

    pub(crate) fn resolve(ir: &Ir, op: Op, operands: &Operands) -> Result<Indexing, Mismatch> {
        let shape = operands[0];
        let forms = Form::all_of(ir, op);
        if shape.is_empty() && forms.len() > 0 {
            return Err(Mismatch::new("a scalar cannot be indexed").help("use the value as it is"));
        }
        if forms.len() > shape.len() {
            let (given, rank) =
                (counted(forms.len(), "subscript"), counted(shape.len(), "dimension"));
            let shape = spell_shape(shape);
            return Err(Mismatch::new(format!("this has {given}, but shape {shape} has {rank}")));
        }
        let mut position = 1;
        let mut subscripts = SmallVec::new();
        for (form, &extent) in forms.chain(std::iter::repeat(Form::SLICE)).zip(shape) {
            subscripts.push(if form.contains(Form::SLICE) {
                slice(operands, position, form, extent)?
            } else if operands[position].is_empty()
                && let Some(index) = (operands.numbers)(position)
            {
                Subscript::Fixed(wrap_index(index[0], extent)?)
            } else {
                Subscript::Tensor(ir.operand(op, position))
            });
            position += form.operand_count();
        }
        let update = ir.is(op, &UPDATE).then(|| ir.operand(op, position));
        Ok(Indexing { source: ir.operand(op, 0), subscripts, update })
    }

    pub(crate) fn gather<'a>(
        &self,
        shape_of: impl Fn(Value) -> &'a [u64],
    ) -> Result<(usize, Shape), Mismatch> {
        let mut shape = Shape::new();
        for &subscript in &self.subscripts {
            let Subscript::Tensor(index) = subscript else { continue };
            shape = broadcast(&shape, shape_of(index)).ok_or_else(|| {
                let (first, other) = (spell_shape(&shape), spell_shape(shape_of(index)));
                Mismatch::new(format!("cannot pair indices of shape {first} and shape {other}"))
                    .help("indices are broadcast; for all pairs, write `a[rows][:, columns]`")
            })?;
        }
        let is_slice = |subscript: &&Subscript| matches!(subscript, Subscript::Slice { .. });
        let before = self.subscripts.iter().take_while(is_slice).count();
        let mut after = self.subscripts[before..].iter().skip_while(|each| !is_slice(each));
        if !shape.is_empty() && !after.all(|each| is_slice(&each)) {
            let message = "a slice cannot stand between two indices, unless all are scalars";
            return Err(Mismatch::new(message).help("take two steps, as in `a[i][:, ids]`"));
        }
        Ok((before, shape))
    }

    pub(crate) fn part_around(&self, (at, gathered): (usize, Shape)) -> Shape {
        let mut lengths = self.subscripts.iter().filter_map(|subscript| match subscript {
            Subscript::Slice { length, .. } => Some(*length),
            _ => None,
        });
        let mut shape: Shape = lengths.by_ref().take(at).collect();
        shape.extend(gathered.into_iter().chain(lengths));
        shape
    }
}

/// The position that `index` stands for.
pub fn wrap_index(index: f64, extent: u64) -> Result<u64, Mismatch> {
    let whole = index as i64;
    if whole as f64 == index && (-(extent as i64)..extent as i64).contains(&whole) {
        return Ok(if whole < 0 { whole + extent as i64 } else { whole } as u64);
    }
    let spelled = spell_number(index);
    Err(if index.fract() == 0.0 {
        Mismatch::new(format!("the index {spelled} is out of range for the extent {extent}"))
            .help(format!("indices go from 0 to {}, or from -{extent} to -1", extent - 1))
    } else {
        Mismatch::new(format!("the index {spelled} is not whole, for the extent {extent}"))
            .help("`floor(x)` rounds down")
    })
}

const fn subscripted(name: &'static str, summary: &'static str) -> OpDef {
    OpDef {
        more_operands: Some(SETTING),
        properties: &[SUBSCRIPTS],
        verify: Some(verify),
        ..unary(name, summary)
    }
}

fn verify(ir: &Ir, op: Op) -> Verdict {
    let in_subscripts: usize = Form::all_of(ir, op).map(Form::operand_count).sum();
    let wanted = 1 + in_subscripts + usize::from(ir.is(op, &UPDATE));
    ir.require(op, ir.operands(op).len() == wanted, "the operands do not match the `subscripts`")?;
    verify_shapes(ir, op)
}

/// Python's rule: negative bounds count from the end, and all are then clamped.
fn slice(
    operands: &Operands,
    mut position: usize,
    form: Form,
    extent: u64,
) -> Result<Subscript, Mismatch> {
    let [start, stop, step] = Form::BOUNDS.map(|bound| {
        let given = form.contains(bound).then(|| {
            position += 1;
            known::integer(operands, position - 1, "a slice's bound").map(i128::from)
        });
        given.transpose().map_err(|mismatch| match mismatch.unknown {
            Some(_) => mismatch.help("a window that moves is an index: `a[start + range(n)]`"),
            None => mismatch,
        })
    });
    let (start, stop, step, extent) = (start?, stop?, step?.unwrap_or(1), i128::from(extent));
    let (first, end) = match step {
        0 => return Err(Mismatch::new("a slice's step cannot be 0")),
        1.. => (0, extent),
        _ => (extent - 1, -1),
    };
    let clamp = |bound: i128| {
        (if bound < 0 { bound + extent } else { bound }).clamp(first.min(end), first.max(end))
    };
    let (first, end) = (start.map_or(first, clamp), stop.map_or(end, clamp));
    let distance = (end - first) * step.signum();
    if distance <= 0 {
        let written = [start, stop, (step != 1).then_some(step)];
        let written = written.map(|bound| bound.map(|n| n.to_string()).unwrap_or_default());
        let written = written[..2 + usize::from(step != 1)].iter().join(":");
        return Err(Mismatch::new(format!("the slice {written} of the extent {extent} is empty"))
            .help("a slice ends before its second bound, and a tensor needs an element"));
    }
    let length = (distance as u64).div_ceil(step.unsigned_abs() as u64);
    Ok(Subscript::Slice {
        start: first as u64,
        step: if length == 1 { 1 } else { step as i64 },
        length,
    })
}

/// Checks the indices that are known, too.
fn part_shape(ir: &Ir, op: Op, operands: &Operands) -> Result<Shape, Mismatch> {
    let indexing = Indexing::resolve(ir, op, operands)?;
    let position = |index| ir.operands(op).position(|each| each == index).unwrap_or_default();
    let gathered = indexing.gather(|index| operands[position(index)])?;
    for (&subscript, &extent) in indexing.subscripts.iter().zip(operands[0]) {
        if let Subscript::Tensor(index) = subscript {
            let mut numbers = (operands.numbers)(position(index)).into_iter().flatten();
            numbers.try_for_each(|number| wrap_index(number, extent).map(drop))?;
        }
    }
    Ok(indexing.part_around(gathered))
}

fn updated_shape(ir: &Ir, op: Op, operands: &Operands) -> Result<Shape, Mismatch> {
    let part = part_shape(ir, op, operands)?;
    limits::check_shape(&part).map_err(Mismatch::new)?;
    let value = operands[operands.len() - 1];
    // As in NumPy, the value may have more dimensions than the part if their extents are 1.
    let (extra, rest) = value.split_at(value.len().saturating_sub(part.len()));
    if extra.iter().all(|&extent| extent == 1) && broadcast(&part, rest).as_ref() == Some(&part) {
        return Ok(operands[0].into());
    }
    let (part, value) = (spell_shape(&part), spell_shape(value));
    Err(Mismatch::new(format!("cannot assign shape {value} to a part of shape {part}"))
        .help("from the last, each extent of the value must be that of the part, or 1"))
}
