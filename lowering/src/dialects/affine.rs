//! Loops with constant bounds, and loads and stores whose subscripts are loop counters or
//! constants.

use std::ops::Range;

use ir_core::text::Piece::{self, Attributes, Custom, Operand, Text};
use ir_core::text::{Argument, Directive, Draft, Parsed, Parser, Printer, RegionStyle};
use ir_core::{
    AffineMap, Attribute, AttributeData, Block, Builder, Constraint, Dialect, Ir, NewOp, Op, OpDef,
    OpView, Place, Property, Subscript, Traits, Type, Value, Verdict,
};
use smallvec::SmallVec;
use toy_source::Diagnostic;

use super::memref::NUMBERS;

pub static DIALECT: Dialect = Dialect::partial("affine", &[&FOR, &YIELD, &LOAD, &STORE]);

pub static FOR: OpDef = OpDef {
    summary: "a loop with constant bounds",
    traits: Traits::NESTED_EFFECTS,
    properties: &[
        map_property("lowerBoundMap"),
        map_property("upperBoundMap"),
        Property::implied("step", |_, _| "1 : index".into()),
        Property::implied("operandSegmentSizes", |_, _| "array<i32: 0, 0, 0>".into()),
    ],
    regions: 1,
    syntax: Some(&[Custom(Directive { parse: parse_for, print: print_for }), Attributes]),
    verify: Some(verify_for),
    ..OpDef::named("affine.for")
};

pub static YIELD: OpDef = OpDef {
    summary: "ends the body of a loop",
    traits: Traits::TERMINATOR,
    syntax: Some(&[Attributes]),
    verify: Some(|ir, op| {
        let is_in_loop =
            ir.parent_op(op).is_some_and(|parent| ir.name(parent).starts_with("affine."));
        ir.require(op, is_in_loop, "`affine.yield` must end the body of a loop")
    }),
    ..OpDef::named("affine.yield")
};

pub static LOAD: OpDef = OpDef {
    summary: "reads an element",
    traits: Traits::READS,
    operands: &[NUMBERS],
    results: &[Constraint::F64],
    syntax: Some(&[Text(" "), ELEMENT]),
    ..access("affine.load")
};

pub static STORE: OpDef = OpDef {
    summary: "writes an element",
    operands: &[Constraint::F64, NUMBERS],
    syntax: Some(&[Text(" "), Operand(0), Text(", "), ELEMENT]),
    ..access("affine.store")
};

/// `%buffer[%i, 0] : memref<...>`
const ELEMENT: Piece = Custom(Directive { parse: parse_element, print: print_element });

const fn access(name: &'static str) -> OpDef {
    OpDef {
        more_operands: Some(Constraint::INDEX),
        properties: const { &[map_property("map")] },
        verify: Some(verify_access),
        ..OpDef::named(name)
    }
}

const fn map_property(name: &'static str) -> Property {
    Property::new(name, "a map without arithmetic", |data| {
        matches!(data, AttributeData::AffineMap(_))
    })
}

pub struct For {
    pub range: Range<i64>,
    pub counter: Value,
    pub body: Block,
}

/// The place that a load or a store touches.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Element {
    pub memref: Value,
    pub subscripts: SmallVec<Subscript<Value>, 2>,
}

impl OpView for For {
    fn of(ir: &Ir, op: Op) -> Option<Self> {
        let body = ir.is(op, &FOR).then(|| ir.body(op))??;
        let bound = |name| match ir.as_affine_map(ir.property(op, name)?)? {
            AffineMap { dimensions: 0, results } => match results[..] {
                [Subscript::Constant(bound)] => Some(bound),
                _ => None,
            },
            _ => None,
        };
        let range = bound("lowerBoundMap")?..bound("upperBoundMap")?;
        Some(For { range, counter: ir.arguments(body).next()?, body })
    }
}

impl OpView for Element {
    fn of(ir: &Ir, op: Op) -> Option<Self> {
        let position = (ir.is(op, &LOAD) || ir.is(op, &STORE)).then(|| memref_position(ir, op))?;
        let map = ir.as_affine_map(ir.property(op, "map")?)?;
        let operand = |dimension| ir.operand(op, position + 1 + dimension);
        let subscripts = map.results.iter().map(|result| result.map(operand)).collect();
        Some(Element { memref: ir.operand(op, position), subscripts })
    }
}

impl For {
    pub fn trips(&self) -> u64 {
        if self.range.is_empty() { 0 } else { self.range.end.abs_diff(self.range.start) }
    }
}

impl Element {
    pub fn at(memref: Value, counters: impl IntoIterator<Item = Value>) -> Element {
        Element { memref, subscripts: counters.into_iter().map(Subscript::Variable).collect() }
    }

    /// The element at `index` in row-major order.
    pub fn nth(ir: &Ir, memref: Value, mut index: u64) -> Element {
        let mut subscripts = SmallVec::new();
        for extent in super::memref::shape(ir, memref).iter().rev() {
            subscripts.insert(0, Subscript::Constant((index % extent) as i64));
            index /= extent;
        }
        Element { memref, subscripts }
    }

    pub fn load(&self, builder: &mut Builder) -> Value {
        let op = self.complete(builder, NewOp::new(&LOAD).result(Type::F64));
        builder.value(op)
    }

    pub fn store(&self, builder: &mut Builder, value: Value) -> Op {
        let op = self.complete(builder, NewOp::new(&STORE).operands([value]));
        builder.insert(op)
    }

    /// Replaces a load or a store with one of this element.
    pub fn redirect(&self, ir: &mut Ir, access: Op) {
        let mut builder = Builder::before(ir, access);
        if builder.is(access, &STORE) {
            let number = builder.operand(access, 0);
            self.store(&mut builder, number);
            ir.erase(access);
        } else {
            let number = self.load(&mut builder);
            ir.replace(access, number);
        }
    }

    fn complete(&self, ir: &mut Ir, op: NewOp) -> NewOp {
        let (map, variables) = split_subscripts(ir, &self.subscripts);
        op.operands([self.memref]).operands(variables).property("map", map)
    }
}

/// Inserts one loop for each dimension of `shape`. `fill` builds the innermost body from the
/// counters, outermost first.
pub fn loop_nest(builder: &mut Builder, shape: &[u64], fill: impl FnOnce(&mut Builder, &[Value])) {
    let mut counters = SmallVec::<Value, 4>::new();
    let mut inner = builder.at(builder.place);
    for &extent in shape {
        let (region, body) = inner.ir.new_body(&[Type::INDEX], inner.location);
        let [lower, upper] = [0, extent as i64].map(|bound| bound_map(inner.ir, bound));
        let op = NewOp::new(&FOR).property("lowerBoundMap", lower).property("upperBoundMap", upper);
        inner.insert(op.region(region));
        let terminator = inner.at(Place::End(body)).insert(NewOp::new(&YIELD));
        inner.place = Place::Before(terminator);
        counters.extend(inner.arguments(body));
    }
    fill(&mut inner, &counters);
}

/// Of an `affine.for`.
pub fn set_end(ir: &mut Ir, op: Op, end: u64) {
    let bound = bound_map(ir, end as i64);
    ir.annotate(op, "upperBoundMap", bound);
}

fn memref_position(ir: &Ir, op: Op) -> usize {
    ir.def(op).operands.len() - 1
}

fn bound_map(ir: &mut Ir, bound: i64) -> Attribute {
    let map = AffineMap { dimensions: 0, results: [Subscript::Constant(bound)].into() };
    ir.intern_attribute(AttributeData::AffineMap(map))
}

/// A map, and the variables that it takes.
fn split_subscripts<V: Copy>(
    ir: &mut Ir,
    subscripts: &[Subscript<V>],
) -> (Attribute, SmallVec<V, 4>) {
    let mut variables = SmallVec::new();
    let mut number = |variable| {
        variables.push(variable);
        variables.len() - 1
    };
    let results = subscripts.iter().map(|subscript| subscript.map(&mut number)).collect();
    let map = AffineMap { dimensions: variables.len(), results };
    (ir.intern_attribute(AttributeData::AffineMap(map)), variables)
}

fn verify_for(ir: &Ir, op: Op) -> Verdict {
    let is_plain = ir.view::<For>(op).is_some_and(|For { body, .. }| {
        ir.blocks(ir.regions(op)[0]).len() == 1
            && ir.argument_types(body).eq([Type::INDEX])
            && ir.last_op(body).is_some_and(|last| ir.name(last) == YIELD.name)
    });
    ir.require(op, is_plain, "a loop needs constant bounds and one block with one counter")
}

fn verify_access(ir: &Ir, op: Op) -> Verdict {
    let position = memref_position(ir, op);
    let rank = ir.shape(ir.operand_type(op, position)).map_or(0, <[u64]>::len);
    let variables = ir.operands(op).len() - position - 1;
    match ir.property(op, "map").and_then(|map| ir.as_affine_map(map)) {
        Some(map) if map.dimensions == variables && map.results.len() == rank => Ok(()),
        _ => Err(ir.error(op, format!("this needs one subscript for each of {rank} dimensions"))),
    }
}

fn parse_for(parser: &mut Parser, draft: &mut Draft) -> Parsed<()> {
    let name = parser.value_name()?;
    let location = parser.trailing_location(name.span)?;
    for (keyword, property) in [("=", "lowerBoundMap"), ("to", "upperBoundMap")] {
        parser.expect(keyword)?;
        let bound = parser.integer()?;
        draft.set(property, bound_map(parser.ir, bound));
    }
    let body = parser.body(draft, vec![Argument { name, ty: Type::INDEX, location }])?;
    if parser.ir.last_op(body).is_none_or(|last| parser.ir.name(last) != YIELD.name) {
        Builder::new(parser.ir, Place::End(body), location).insert(NewOp::new(&YIELD));
    }
    Ok(())
}

fn print_for(printer: &mut Printer, op: Op) {
    let Some(For { range, counter, .. }) = printer.ir.view(op) else { return };
    printer.text(" ").value(counter).display(format_args!(" = {} to {} ", range.start, range.end));
    printer.region(printer.ir.regions(op)[0], RegionStyle::BodyWithoutTerminator);
}

fn parse_element(parser: &mut Parser, draft: &mut Draft) -> Parsed<()> {
    parser.operand(draft)?;
    let subscripts = parser.list("[", "]", |parser| match parser.at("%") {
        true => parser.value_name().map(Subscript::Variable),
        false => parser.integer().map(Subscript::Constant),
    })?;
    let (map, variables) = split_subscripts(parser.ir, &subscripts);
    draft.set("map", map);
    draft.operands.extend(variables);

    parser.attributes(draft)?;
    parser.expect(":")?;
    let span = parser.here();
    let ty = parser.ty()?;
    let Some(element) = parser.ir.element_type(ty) else {
        return Err(Diagnostic::error(span, "expected a memref of fixed shape"));
    };
    if *draft.def() == STORE {
        draft.operand_types.push(element);
    } else {
        draft.add_result(element);
    }
    draft.operand_types.push(ty);
    draft.type_other_operands(Type::INDEX);
    Ok(())
}

fn print_element(printer: &mut Printer, op: Op) {
    let Some(Element { memref, subscripts }) = printer.ir.view(op) else { return };
    printer.value(memref).text("[").list(subscripts, |printer, subscript| match subscript {
        Subscript::Variable(counter) => _ = printer.value(counter),
        Subscript::Constant(constant) => _ = printer.display(constant),
    });
    let ty = printer.ir.type_of(memref);
    printer.text("]").attributes(op, " ").text(" : ").ty(ty);
}
