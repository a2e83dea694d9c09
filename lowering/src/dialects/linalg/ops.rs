//! The declarations of the linalg ops: their syntax, and what the verifier demands of them.

use ir_core::builtin::UNREGISTERED;
use ir_core::text::Piece::{Attributes, Custom, Integer, ResultType, Text, TypedOperands};
use ir_core::text::{Directive, Draft, Parsed, Parser, Printer, RegionStyle};
use ir_core::{
    Attribute, AttributeData, Constraint, Dialect, Field, Form, Ir, Op, OpDef, Parameter,
    ParametricDef, Property, Shape, Traits, Type, Verdict, parametric,
};
use itertools::Itertools;
use smallvec::SmallVec;
use toy_source::Diagnostic;

use super::linear::Linear;
use crate::dialects::layout::Layout;

pub static DIALECT: Dialect =
    Dialect { attributes: &[&ITERATOR], ..Dialect::partial("linalg", &[&GENERIC, &YIELD, &INDEX]) };

pub static GENERIC: OpDef = OpDef {
    summary: "a nest of loops over tensors, or over buffers",
    more_operands: Some(ARRAY),
    more_results: Some(ARRAY),
    properties: &[Property::array(MAPS), Property::array(ITERATORS), Property::any(SEGMENTS)],
    regions: 1,
    syntax: Some(&[Custom(Directive { parse, print })]),
    verify: Some(verify),
    ..OpDef::named("linalg.generic")
};

pub static YIELD: OpDef = OpDef {
    summary: "ends the body, and gives an element of each output",
    traits: Traits::TERMINATOR,
    more_operands: Some(Constraint::ANY),
    syntax: Some(&[TypedOperands, Attributes]),
    verify: Some(|ir, op| {
        let is_inside =
            ir.parent_op(op).is_some_and(|parent| ir.name(parent).starts_with("linalg."));
        ir.require(op, is_inside, "`linalg.yield` must end the body of a `linalg` op")
    }),
    ..OpDef::named("linalg.yield")
};

pub static INDEX: OpDef = OpDef {
    summary: "the counter of one of the loops",
    traits: Traits::PURE,
    results: &[Constraint::INDEX],
    properties: &[Property::integer("dim")],
    syntax: Some(&[Text(" "), Integer("dim"), Attributes, Text(" : "), ResultType]),
    verify: Some(|ir, op| {
        let loops = ir.parent_op(op).map_or(0, |parent| list(ir, parent, ITERATORS).len());
        let exists =
            ir.integer_property(op, "dim").is_some_and(|level| (0..loops as i64).contains(&level));
        ir.require(
            op,
            exists,
            "this must be in the body of a `linalg.generic` that has such a loop",
        )
    }),
    ..OpDef::named("linalg.index")
};

pub(super) const MAPS: &str = "indexing_maps";
pub(super) const ITERATORS: &str = "iterator_types";
pub(super) const SEGMENTS: &str = "operandSegmentSizes";

static ITERATOR: ParametricDef =
    parametric!("linalg.iterator_type", Form::Single(Field::Enum(KINDS)));
const KINDS: &[&str] = &["parallel", "reduction"];

const ARRAY: Constraint = Constraint {
    description: "a tensor or a memref of fixed shape",
    accepts: |ir, ty| Layout::of_type(ir, ty).is_some(),
};

pub(super) fn iterator(ir: &mut Ir, is_reduction: bool) -> Attribute {
    ir.dialect_attribute(&ITERATOR, vec![Parameter::Keyword(KINDS[usize::from(is_reduction)])])
}

pub(super) fn segments(ir: &mut Ir, inputs: usize, outputs: usize) -> Attribute {
    ir.intern_attribute(AttributeData::Integers {
        element: Type::I32,
        values: vec![inputs as i64, outputs as i64],
    })
}

/// The properties, read.
pub(super) struct Structure {
    pub inputs: usize,
    /// For each loop, its extent and whether it is a reduction.
    pub loops: SmallVec<(u64, bool), 4>,
    /// For each operand, its shape and its subscripts.
    pub operands: SmallVec<(Shape, SmallVec<Linear, 3>), 3>,
}

impl Structure {
    /// As in MLIR, a loop's extent is that of the first dimension whose subscript is its counter.
    pub fn of(ir: &Ir, op: Op) -> Option<Structure> {
        let (iterators, maps) = (list(ir, op, ITERATORS), list(ir, op, MAPS));
        let &[inputs @ (0..), outputs @ (1..)] = ir.as_integers(ir.property(op, SEGMENTS)?)? else {
            return None;
        };
        if [maps.len(), inputs as usize + outputs as usize] != [ir.operands(op).len(); 2] {
            return None;
        }
        let mut extents: SmallVec<Option<u64>, 4> = iterators.iter().map(|_| None).collect();
        let mut operands = SmallVec::new();
        for (&map, ty) in maps.iter().zip(ir.operand_types(op)) {
            let shape = Layout::of_type(ir, ty)?.shape;
            let map = ir.as_affine_map(map)?;
            if (map.dimensions, map.symbols, map.results.len()) != (iterators.len(), 0, shape.len())
            {
                return None;
            }
            let subscripts: SmallVec<_, 3> =
                map.results.iter().map(Linear::from_affine).collect::<Option<_>>()?;
            for (subscript, &extent) in subscripts.iter().zip(&shape) {
                subscript.as_counter().map(|level| extents[level].get_or_insert(extent));
            }
            operands.push((shape, subscripts));
        }
        let describe = |(extent, &iterator): (Option<u64>, _)| {
            Some((
                extent?,
                ir.attribute_parameters(iterator, &ITERATOR)? == [Parameter::Keyword("reduction")],
            ))
        };
        let loops = extents.into_iter().zip(iterators).map(describe).collect::<Option<_>>()?;
        Some(Structure { inputs: inputs as usize, loops, operands })
    }
}

fn list<'ir>(ir: &'ir Ir, op: Op, name: &str) -> &'ir [Attribute] {
    ir.property(op, name).and_then(|list| ir.as_array(list)).unwrap_or_default()
}

fn verify(ir: &Ir, op: Op) -> Verdict {
    let message = "this needs a linear map for each operand, and each counter as a subscript by itself somewhere";
    let Structure { inputs, loops, operands } =
        Structure::of(ir, op).ok_or_else(|| ir.error(op, message))?;
    for (shape, subscripts) in &operands {
        for (subscript, &extent) in subscripts.iter().zip(shape) {
            let [least, greatest] = subscript.extremes(|level| loops[level].0);
            let is_whole = subscript.as_counter().is_none() || greatest + 1 == extent as i64;
            if least < 0 || greatest >= extent as i64 || !is_whole {
                return Err(ir.error(
                    op,
                    format!(
                        "a subscript runs from {least} to {greatest}, in a dimension of {extent}"
                    ),
                ));
            }
        }
    }
    for (shape, subscripts) in &operands[inputs..] {
        let moving = subscripts.iter().zip(shape).filter(|&(_, &extent)| extent > 1);
        let counters = moving.map(|(subscript, _)| subscript.as_counter()).sorted();
        let parallel =
            loops.iter().positions(|&(extent, is_reduction)| extent > 1 && !is_reduction);
        ir.require(
            op,
            counters.eq(parallel.map(Some)),
            "an output's subscripts must be the parallel counters",
        )?;
    }

    let layouts = ir.operands(op).map(|operand| Layout::of(ir, operand)).collect_vec();
    let results = ir.operand_types(op).skip(inputs).filter(|_| !layouts[0].is_buffer);
    let fits = layouts.iter().map(|layout| layout.is_buffer).all_equal()
        && results.eq(ir.result_types(op));
    ir.require(op, fits, "this needs either buffers, or tensors and a result for each output")?;
    let elements = layouts.iter().map(|layout| layout.element);
    let fits = matches!(ir.blocks(ir.regions(op)[0]), &[body] if ir.argument_types(body).eq(elements.clone())
        && ir.last_op(body).is_some_and(|last| ir.name(last) == YIELD.name && ir.operand_types(last).eq(elements.skip(inputs))));
    ir.require(
        op,
        fits,
        "the body must take an element of each operand, and yield one of each output",
    )?;
    let only_computes =
        |inner| ir.has_any(inner, Traits::PURE | Traits::READS | Traits::TERMINATOR);
    // While a generic listing is read, the ops inside are not yet known.
    let is_plain = |inner| {
        ir.regions(inner).is_empty() && (only_computes(inner) || ir.is(inner, &UNREGISTERED))
    };
    ir.require(op, ir.body_ops(op).all(is_plain), "the body may only read and compute")
}

/// `{indexing_maps = [...], iterator_types = [...]} ins(%a : T) outs(%b : U) { ... } -> U`
fn parse(parser: &mut Parser, draft: &mut Draft) -> Parsed<()> {
    parser.attributes_with(draft, |parser, name| {
        if name != ITERATORS {
            return parser.attribute();
        }
        let kinds = parser.list("[", "]", |parser| {
            let kind = Field::Enum(KINDS).parse(parser, ITERATORS)?;
            Ok(parser.ir.dialect_attribute(&ITERATOR, vec![kind]))
        })?;
        Ok(parser.ir.array_attribute(kinds))
    })?;
    let mut operands = |parser: &mut Parser, keyword| -> Result<usize, Diagnostic> {
        if parser.eat(keyword) {
            parser.expect("(")?;
            parser.typed_operands(draft)?;
            parser.expect(")")?;
        }
        Ok(draft.operands.len())
    };
    let (inputs, all) = (operands(parser, "ins")?, operands(parser, "outs")?);
    draft.set(SEGMENTS, segments(parser.ir, inputs, all - inputs));
    if parser.eat("attrs") {
        parser.expect("=")?;
        parser.attributes(draft)?;
    }
    parser.body(draft, Vec::new())?;
    parser.arrow_results(draft).map(drop)
}

fn print(printer: &mut Printer, op: Op) {
    let ir = printer.ir;
    let Some(Structure { inputs, loops, .. }) = Structure::of(ir, op) else { return };
    printer
        .text(" {indexing_maps = [")
        .list(list(ir, op, MAPS), |printer, &map| _ = printer.attribute(map));
    printer.text("], iterator_types = [");
    printer
        .list(loops, |printer, (_, is_reduction)| {
            _ = printer.string(KINDS[usize::from(is_reduction)])
        })
        .text("]}");
    if inputs > 0 {
        printer.text(" ins(").typed_values(ir.operands(op).take(inputs)).text(")");
    }
    printer
        .text(" outs(")
        .typed_values(ir.operands(op).skip(inputs))
        .text(")")
        .attributes(op, " attrs = ");
    printer.text(" ").region(ir.regions(op)[0], RegionStyle::Generic);
    if !ir.results(op).is_empty() {
        printer.text(" -> ").result_types(&ir.result_types(op).collect_vec());
    }
}
