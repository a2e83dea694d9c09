//! Slices and reshapes. The tensor and memref dialects have the same ops for them; on buffers they
//! copy nothing.

use ir_core::text::Piece::{Attributes, Custom, Operand, OperandType, ResultType, Text};
use ir_core::text::{Directive, Draft, Parsed, Parser, Printer};
use ir_core::{
    Builder, Constraint, Ir, NewOp, Op, OpDef, OpView, Property, Shape, Traits, Type, Value,
    Verdict,
};
use itertools::{Itertools, izip};
use smallvec::SmallVec;

use super::forms::{BUFFER, TENSOR, dense_array, segments};
use super::layout::{Layout, Strided, row_major};

pub static EXTRACT_SLICE: OpDef = slice("tensor.extract_slice", &[TENSOR]);
pub static SUBVIEW: OpDef =
    OpDef { result_name: Some(|_, _| "subview".into()), ..slice("memref.subview", &[BUFFER]) };

pub static INSERT_SLICE: OpDef = OpDef {
    summary: "a tensor with a slice replaced",
    operands: &[TENSOR; 2],
    syntax: Some(&[
        Text(" "),
        Operand(0),
        Text(" into "),
        Operand(1),
        Custom(RANGES),
        Attributes,
        Text(" : "),
        OperandType(0),
        Text(" into "),
        Custom(Directive {
            parse: parse_whole_type,
            print: |printer, op| _ = printer.ty(printer.ir.result_type(op)),
        }),
    ]),
    ..slice("tensor.insert_slice", &[TENSOR])
};

pub static COLLAPSE_TENSOR: OpDef = collapse("tensor.collapse_shape", &[TENSOR]);
pub static COLLAPSE_BUFFER: OpDef = collapse("memref.collapse_shape", &[BUFFER]);
pub static EXPAND_TENSOR: OpDef = expand("tensor.expand_shape", &[TENSOR]);
pub static EXPAND_BUFFER: OpDef = expand("memref.expand_shape", &[BUFFER]);

/// A part of a tensor or a buffer, with a range for each of its dimensions.
#[derive(Clone, PartialEq)]
pub struct Slice {
    pub whole: Value,
    pub ranges: SmallVec<Range, 3>,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Range {
    pub offset: Offset,
    pub size: u64,
    pub stride: i64,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Offset {
    Static(i64),
    Dynamic(Value),
}

/// How MLIR marks an offset that is an operand.
const DYNAMIC: i64 = i64::MIN;
const LISTS: [&str; 3] = ["static_offsets", "static_sizes", "static_strides"];
const RANGES: Directive = Directive { parse: parse_ranges, print: print_ranges };

impl Range {
    pub fn at(offset: Offset, size: u64) -> Range {
        Range { offset, size, stride: 1 }
    }

    pub fn all(size: u64) -> Range {
        Range::at(Offset::Static(0), size)
    }
}

impl OpView for Slice {
    fn of(ir: &Ir, op: Op) -> Option<Slice> {
        let is_slice = [&EXTRACT_SLICE, &SUBVIEW, &INSERT_SLICE].contains(&ir.def(op));
        let mut operands = ir.operands(op).skip(is_slice.then(|| ir.def(op).operands.len() - 1)?);
        let whole = operands.next()?;
        let [offsets, sizes, strides] = LISTS.map(|name| ir.as_integers(ir.property(op, name)?));
        let (offsets, sizes, strides) = (offsets?, sizes?, strides?);
        let range = |(&offset, &size, &stride)| {
            let offset = if offset == DYNAMIC {
                Offset::Dynamic(operands.next()?)
            } else {
                Offset::Static(offset)
            };
            Some(Range { offset, size: u64::try_from(size).ok()?, stride })
        };
        let ranges = izip!(offsets, sizes, strides).map(range).collect::<Option<_>>()?;
        let is_complete =
            operands.len() == 0 && offsets.len() == sizes.len() && sizes.len() == strides.len();
        is_complete.then_some(Slice { whole, ranges })
    }
}

impl Slice {
    /// All of `whole`, until some ranges are narrowed.
    pub fn all(ir: &Ir, whole: Value) -> Slice {
        Slice {
            whole,
            ranges: Layout::of(ir, whole).shape.iter().copied().map(Range::all).collect(),
        }
    }

    pub fn sizes(&self) -> Shape {
        self.ranges.iter().map(|range| range.size).collect()
    }

    /// Which ranges are the dimensions of a part of this shape. The others have size 1.
    pub fn kept(&self, shape: &[u64]) -> Option<SmallVec<usize, 4>> {
        let mut kept = SmallVec::<usize, 4>::new();
        // From the last, so that a buffer keeps its smallest strides.
        for (axis, range) in self.ranges.iter().enumerate().rev() {
            match shape[..shape.len() - kept.len()].last() == Some(&range.size) {
                true => kept.insert(0, axis),
                false if range.size == 1 => {}
                false => return None,
            }
        }
        (kept.len() == shape.len()).then_some(kept)
    }

    /// Gives the part. `shape` is its sizes, perhaps without some that are 1.
    pub fn take(&self, builder: &mut Builder, shape: &[u64]) -> Value {
        let whole = Layout::of(builder, self.whole);
        if *whole.shape == *shape
            && self.ranges.iter().copied().eq(shape.iter().copied().map(Range::all))
        {
            return self.whole;
        }
        let ty = self.part(&whole, shape).expect("the shape is the slice's").to_type(builder);
        self.build(
            builder,
            NewOp::new(if whole.is_buffer { &SUBVIEW } else { &EXTRACT_SLICE }).result(ty),
        )
    }

    /// Gives the tensor with the part replaced.
    pub fn replace(&self, builder: &mut Builder, part: Value) -> Value {
        let ty = builder.type_of(self.whole);
        self.build(builder, NewOp::new(&INSERT_SLICE).operands([part]).result(ty))
    }

    fn build(&self, builder: &mut Builder, op: NewOp) -> Value {
        let mut op = op.operands([self.whole]);
        let mut lists = [const { Vec::new() }; 3];
        for range in &self.ranges {
            match range.offset {
                Offset::Static(offset) => lists[0].push(offset),
                Offset::Dynamic(offset) => {
                    lists[0].push(DYNAMIC);
                    op = op.operands([offset]);
                }
            }
            lists[1].push(range.size as i64);
            lists[2].push(range.stride);
        }
        for (name, list) in LISTS.into_iter().zip(lists) {
            op = op.property(name, builder.integers_attribute(list));
        }
        builder.value(op)
    }

    fn part(&self, whole: &Layout, shape: &[u64]) -> Option<Layout> {
        let (kept, strides) = (self.kept(shape)?, whole.strides());
        let moves = self.ranges.iter().zip(&strides).map(|(range, stride)| match range.offset {
            Offset::Static(offset) => Some(offset.saturating_mul(*stride)),
            Offset::Dynamic(_) => None,
        });
        let strided = whole.is_buffer.then(|| Strided {
            offset: moves
                .chain([whole.offset()])
                .try_fold(0i64, |sum, each| sum.checked_add(each?)),
            strides: kept
                .iter()
                .map(|&axis| strides[axis].saturating_mul(self.ranges[axis].stride))
                .collect(),
        });
        Some(Layout { shape: shape.into(), strided, ..whole.clone() })
    }
}

pub fn is_reshape(ir: &Ir, op: Op) -> bool {
    [&COLLAPSE_TENSOR, &COLLAPSE_BUFFER, &EXPAND_TENSOR, &EXPAND_BUFFER].contains(&ir.def(op))
}

/// The same elements in another shape. A buffer must not be strided.
pub fn reshape(builder: &mut Builder, value: Value, shape: &[u64]) -> Value {
    let layout = Layout::of(builder, value);
    match (&layout.shape[..], shape) {
        (from, to) if from == to => value,
        (_, []) | ([], _) => regroup(builder, value, &[], shape),
        (from, [_]) => regroup(builder, value, &[from.len()], shape),
        ([_], to) => regroup(builder, value, &[to.len()], shape),
        _ => {
            let flat = reshape(builder, value, &[layout.count()]);
            reshape(builder, flat, shape)
        }
    }
}

/// Merges or splits dimensions. `groups` says how many of the longer shape's make each of the
/// shorter's. Those of a group must lie in memory as one.
pub fn regroup(builder: &mut Builder, value: Value, groups: &[usize], shape: &[u64]) -> Value {
    let from = Layout::of(builder, value);
    if shape.len() == from.shape.len() {
        return value;
    }
    let def = match (shape.len() < from.shape.len(), from.is_buffer) {
        (true, false) => &COLLAPSE_TENSOR,
        (true, true) => &COLLAPSE_BUFFER,
        (false, false) => &EXPAND_TENSOR,
        (false, true) => &EXPAND_BUFFER,
    };
    let mut axes = 0..;
    let mut list = |count: &usize| {
        let group = axes
            .by_ref()
            .take(*count)
            .map(|axis| builder.integer_attribute(axis, Type::I64))
            .collect();
        builder.array_attribute(group)
    };
    let lists = groups.iter().map(&mut list).collect();
    let ty = regrouped(&from, groups, shape).expect("the groups fit the shapes").to_type(builder);
    let op =
        NewOp::new(def).operands([value]).property("reassociation", builder.array_attribute(lists));
    builder.value(op.result(ty))
}

fn regrouped(from: &Layout, groups: &[usize], shape: &[u64]) -> Option<Layout> {
    let is_collapse = shape.len() < from.shape.len();
    let (long, short) =
        if is_collapse { (&from.shape[..], shape) } else { (shape, &from.shape[..]) };
    let (old, mut strides, mut start) = (from.strides(), SmallVec::new(), 0);
    for (axis, (&count, &extent)) in groups.iter().zip(short).enumerate() {
        let group = long
            .get(start..start + count)
            .filter(|group| count > 0 && extent == group.iter().product())?;
        if is_collapse {
            let moving = (start..start + count).filter(|&axis| long[axis] > 1).collect_vec();
            let is_even = moving.array_windows().all(|&[outer, inner]| {
                old[inner].checked_mul(long[inner] as i64) == Some(old[outer])
            });
            strides.push(is_even.then(|| old[moving.last().copied().unwrap_or(start)])?);
        } else {
            strides.extend(row_major(group).iter().map(|stride| stride.saturating_mul(old[axis])));
        }
        start += count;
    }
    strides.resize(shape.len(), 1);
    let covers_all =
        if short.is_empty() { long.iter().all(|&extent| extent == 1) } else { start == long.len() };
    let strided = from.strided.as_ref().map(|old| Strided { strides, offset: old.offset });
    (covers_all && groups.len() == short.len()).then(|| Layout {
        shape: shape.into(),
        strided,
        ..from.clone()
    })
}

const fn slice(name: &'static str, container: &'static [Constraint]) -> OpDef {
    OpDef {
        summary: "a slice",
        traits: Traits::PURE,
        operands: container,
        more_operands: Some(Constraint::INDEX),
        results: container,
        properties: const {
            &[
                Property::any(LISTS[0]),
                Property::any(LISTS[1]),
                Property::any(LISTS[2]),
                segments(|ir, op| {
                    let fixed = ir.def(op).operands.len();
                    dense_array(
                        "i32",
                        std::iter::repeat_n(1, fixed).chain([ir.operands(op).len() - fixed, 0, 0]),
                    )
                }),
            ]
        },
        syntax: Some(&[
            Text(" "),
            Operand(0),
            Custom(RANGES),
            Attributes,
            Text(" : "),
            Custom(Directive {
                parse: parse_whole_type,
                print: |printer, op| _ = printer.ty(printer.ir.operand_type(op, 0)),
            }),
            Text(" to "),
            ResultType,
        ]),
        verify: Some(verify_slice),
        ..OpDef::named(name)
    }
}

const fn collapse(name: &'static str, container: &'static [Constraint]) -> OpDef {
    OpDef {
        summary: "merges dimensions",
        traits: Traits::PURE,
        operands: container,
        results: container,
        properties: const { &[Property::array("reassociation")] },
        syntax: Some(&[
            Text(" "),
            Operand(0),
            Text(" "),
            Custom(Directive { parse: parse_groups, print: print_groups }),
            Attributes,
            Text(" : "),
            OperandType(0),
            Text(" into "),
            ResultType,
        ]),
        verify: Some(verify_reshape),
        ..OpDef::named(name)
    }
}

const fn expand(name: &'static str, container: &'static [Constraint]) -> OpDef {
    OpDef {
        summary: "splits dimensions",
        properties: const {
            &[
                Property::array("reassociation"),
                Property::implied("static_output_shape", |ir, op| {
                    dense_array("i64", result_shape(ir, op))
                }),
            ]
        },
        ..collapse(name, container)
    }
}

fn result_shape(ir: &Ir, op: Op) -> Shape {
    ir.shaped(ir.result_type(op)).and_then(|shaped| shaped.fixed_shape()).unwrap_or_default()
}

fn verify_slice(ir: &Ir, op: Op) -> Verdict {
    let slice: Slice =
        ir.view(op).ok_or_else(|| ir.error(op, "only a slice's offsets may be operands"))?;
    let whole = Layout::of(ir, slice.whole);
    let is_inside = |(range, &extent): (&Range, &u64)| {
        let first = if let Offset::Static(offset) = range.offset { i128::from(offset) } else { 0 };
        let last = first + (i128::from(range.size) - 1) * i128::from(range.stride);
        first >= 0 && range.stride > 0 && last < i128::from(extent)
    };
    let fits = slice.ranges.len() == whole.shape.len()
        && slice.ranges.iter().zip(&whole.shape).all(is_inside);
    ir.require(op, fits, "a slice needs a rising range inside each dimension")?;
    let is_insert = ir.is(op, &INSERT_SLICE);
    let part = Layout::of(ir, if is_insert { ir.operand(op, 0) } else { ir.result(op) });
    let keeps_type = !is_insert || ir.result_type(op) == ir.type_of(slice.whole);
    let fits = keeps_type
        && slice.part(&whole, &part.shape).is_some_and(|wanted| lie_alike(&wanted, &part));
    ir.require(op, fits, "this is not the type of the slice")
}

fn verify_reshape(ir: &Ir, op: Op) -> Verdict {
    let lists =
        ir.property(op, "reassociation").and_then(|lists| ir.as_array(lists)).unwrap_or_default();
    let groups = lists.iter().map(|&group| ir.as_array(group).map_or(0, <[_]>::len)).collect_vec();
    let [from, to] = [ir.operand(op, 0), ir.result(op)].map(|value| Layout::of(ir, value));
    let fits = regrouped(&from, &groups, &to.shape).is_some_and(|wanted| lie_alike(&wanted, &to));
    ir.require(op, fits, "each group of dimensions must make one of the other shape's")
}

/// Whether two layouts of one shape put every element in the same place, from their first.
pub fn lie_alike(a: &Layout, b: &Layout) -> bool {
    a.element == b.element
        && a.shape == b.shape
        && izip!(&a.shape, a.strides(), b.strides()).all(|(&extent, a, b)| extent == 1 || a == b)
}

/// `[%i, 0] [1, 3] [1, 1]`
fn parse_ranges(parser: &mut Parser, draft: &mut Draft) -> Parsed<()> {
    for name in LISTS {
        let list = parser.list("[", "]", |parser| match parser.at("%") {
            true => parser.operand(draft).map(|()| DYNAMIC),
            false => parser.integer(),
        })?;
        draft.set(name, parser.ir.integers_attribute(list));
    }
    Ok(())
}

fn print_ranges(printer: &mut Printer, op: Op) {
    let Some(Slice { ranges, .. }) = printer.ir.view(op) else { return };
    printer.text("[").list(&ranges, |printer, range| match range.offset {
        Offset::Static(offset) => _ = printer.display(offset),
        Offset::Dynamic(offset) => _ = printer.value(offset),
    });
    let sizes = ranges.iter().map(|range| range.size).format(", ");
    printer.display(format_args!(
        "] [{sizes}] [{}]",
        ranges.iter().map(|range| range.stride).format(", ")
    ));
}

fn parse_whole_type(parser: &mut Parser, draft: &mut Draft) -> Parsed<()> {
    let ty = parser.ty()?;
    draft.operand_types.push(ty);
    draft.type_other_operands(Type::INDEX);
    if *draft.def() == INSERT_SLICE {
        draft.add_result(ty);
    }
    Ok(())
}

/// `[[0, 1], [2]]`, and for an expansion `output_shape [2, 3, 4]`, which its type repeats.
fn parse_groups(parser: &mut Parser, draft: &mut Draft) -> Parsed<()> {
    draft.set("reassociation", parser.attribute()?);
    if parser.eat("output_shape") {
        parser.list("[", "]", Parser::integer::<u64>)?;
    }
    Ok(())
}

fn print_groups(printer: &mut Printer, op: Op) {
    let ir = printer.ir;
    printer.attribute(ir.property(op, "reassociation").expect("a verified op has its properties"));
    if ir.def(op).property("static_output_shape").is_some() {
        printer
            .display(format_args!(" output_shape [{}]", result_shape(ir, op).iter().format(", ")));
    }
}
