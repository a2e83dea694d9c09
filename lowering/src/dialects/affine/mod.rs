//! Loops whose bounds, and loads and stores whose subscripts, are affine maps of the counters.

mod syntax;

use ir_core::text::Piece::{Attributes, Custom, Operand, Text};
use ir_core::{
    AffineExpr, AffineMap, AttributeData, Block, Builder, Constraint, Dialect, Ir, NewOp, Op,
    OpDef, OpView, Place, Property, Traits, Type, Value, Verdict,
};
use smallvec::SmallVec;

use super::forms::{BUFFER, NUMBERS, accessed_position, reader, segments, verify_access};
use super::layout::Layout;

pub static DIALECT: Dialect =
    Dialect::partial("affine", &[&FOR, &YIELD, &LOAD, &STORE, &APPLY, &MIN, &MAX]);

pub static FOR: OpDef = OpDef {
    summary: "a loop from the greatest of its lower bounds up to the least of its upper ones",
    traits: Traits::NESTED_EFFECTS,
    more_operands: Some(Constraint::INDEX),
    properties: &[
        map_property(BOUNDS[0]),
        map_property(BOUNDS[1]),
        Property::integer("step"),
        segments(|ir, op| {
            let [lower, upper] =
                BOUNDS.map(|name| map_of(ir, op, name).map_or(0, AffineMap::operand_count));
            format!("array<i32: {lower}, {upper}, 0>")
        }),
    ],
    regions: 1,
    syntax: Some(&[Custom(syntax::FOR), Attributes]),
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
    properties: &[map_property("map")],
    syntax: Some(&[Text(" "), Custom(syntax::ELEMENT)]),
    verify: Some(|ir, op| verify_access(ir, op, verify_map(ir, op)?)),
    ..reader("affine.load", &[BUFFER])
};

pub static STORE: OpDef = OpDef {
    name: "affine.store",
    summary: "writes an element",
    traits: Traits::empty(),
    operands: &[NUMBERS, BUFFER],
    results: &[],
    syntax: Some(&[Text(" "), Operand(0), Text(", "), Custom(syntax::ELEMENT)]),
    ..LOAD
};

pub static APPLY: OpDef = OpDef {
    summary: "the value of a map",
    traits: Traits::PURE,
    more_operands: Some(Constraint::INDEX),
    results: &[Constraint::INDEX],
    properties: &[map_property("map")],
    syntax: Some(&[Text(" "), Custom(syntax::APPLICATION), Attributes]),
    verify: Some(|ir, op| {
        let results = verify_map(ir, op)?;
        ir.require(
            op,
            results == 1 || results > 1 && !ir.is(op, &APPLY),
            "this map has the wrong number of results",
        )
    }),
    ..OpDef::named("affine.apply")
};

pub static MIN: OpDef =
    OpDef { name: "affine.min", summary: "the least of a map's values", ..APPLY };
pub static MAX: OpDef =
    OpDef { name: "affine.max", summary: "the greatest of a map's values", ..APPLY };

const BOUNDS: [&str; 2] = ["lowerBoundMap", "upperBoundMap"];

/// A map, and the values that it is applied to.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Applied {
    pub map: AffineMap,
    pub operands: SmallVec<Value, 4>,
}

pub struct For {
    pub lower: Applied,
    pub upper: Applied,
    pub step: i64,
    pub counter: Value,
    pub body: Block,
}

/// The place that a load or a store touches.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Element {
    pub memref: Value,
    pub subscripts: Applied,
}

/// Of any op that has one `map`.
impl OpView for Applied {
    fn of(ir: &Ir, op: Op) -> Option<Self> {
        let operands = ir.operands(op).skip(ir.def(op).operands.len()).collect();
        Some(Applied { map: map_of(ir, op, "map")?.clone(), operands })
    }
}

impl OpView for For {
    fn of(ir: &Ir, op: Op) -> Option<Self> {
        let body = ir.is(op, &FOR).then(|| ir.body(op))??;
        let mut operands = ir.operands(op);
        let [lower, upper] = BOUNDS.map(|name| {
            let map = map_of(ir, op, name)?.clone();
            Some(Applied { operands: operands.by_ref().take(map.operand_count()).collect(), map })
        });
        let step = ir.integer_property(op, "step")?;
        Some(For { lower: lower?, upper: upper?, step, counter: ir.arguments(body).next()?, body })
    }
}

impl OpView for Element {
    fn of(ir: &Ir, op: Op) -> Option<Self> {
        let position =
            (ir.is(op, &LOAD) || ir.is(op, &STORE)).then(|| accessed_position(ir, op))?;
        Some(Element { memref: ir.operand(op, position), subscripts: ir.view(op)? })
    }
}

impl For {
    /// The bounds, if both are constants.
    pub fn range(&self) -> Option<std::ops::Range<i64>> {
        Some(self.lower.map.as_constant()?..self.upper.map.as_constant()?)
    }

    pub fn trips(&self) -> Option<u64> {
        let range = self.range()?;
        Some(if range.is_empty() {
            0
        } else {
            range.end.abs_diff(range.start).div_ceil(self.step as u64)
        })
    }
}

impl Element {
    /// In `subscripts`, variable `n` is `counters[n]`.
    pub fn new(
        memref: Value,
        counters: &[Value],
        subscripts: impl IntoIterator<Item = AffineExpr>,
    ) -> Element {
        let map = AffineMap::of_dimensions(counters.len(), subscripts);
        Element { memref, subscripts: Applied { map, operands: counters.into() } }
    }

    /// Each subscript, if it is just a value.
    pub fn variables(&self) -> impl Iterator<Item = Option<Value>> {
        self.subscripts.map.results.iter().map(|subscript| match *subscript {
            AffineExpr::Variable(position) => Some(self.subscripts.operands[position]),
            _ => None,
        })
    }

    pub fn load(self, builder: &mut Builder) -> Value {
        let op = NewOp::new(&LOAD).result(Layout::of(builder, self.memref).element);
        let op = self.complete(builder, op);
        builder.value(op)
    }

    pub fn store(self, builder: &mut Builder, number: Value) {
        let op = self.complete(builder, NewOp::new(&STORE).operands([number]));
        builder.insert(op);
    }

    fn complete(self, ir: &mut Ir, op: NewOp) -> NewOp {
        let Applied { map, operands } = self.subscripts;
        op.operands([self.memref]).operands(operands).property("map", ir.affine_map_attribute(map))
    }
}

/// Inserts one loop for each extent. `fill` builds the innermost body from the counters, outermost
/// first.
pub fn loop_nest(
    builder: &mut Builder,
    extents: &[u64],
    fill: impl FnOnce(&mut Builder, &[Value]),
) {
    let mut counters = SmallVec::<Value, 4>::new();
    let mut inner = builder.at(builder.place);
    for &extent in extents {
        let (region, body) = inner.ir.new_body(&[Type::INDEX], inner.location);
        let mut op = NewOp::new(&FOR)
            .region(region)
            .property("step", inner.integer_attribute(1, Type::INDEX));
        for (name, bound) in BOUNDS.into_iter().zip([0, extent as i64]) {
            op = op.property(name, inner.affine_map_attribute(AffineMap::constant(bound)));
        }
        inner.insert(op);
        let terminator = inner.at(Place::End(body)).insert(NewOp::new(&YIELD));
        inner.place = Place::Before(terminator);
        counters.extend(inner.arguments(body));
    }
    fill(&mut inner, &counters);
}

const fn map_property(name: &'static str) -> Property {
    Property::new(
        name,
        "a map that divides only by positive constants",
        |data| matches!(data, AttributeData::AffineMap(map) if map.results.iter().all(AffineExpr::is_total)),
    )
}

fn map_of<'ir>(ir: &'ir Ir, op: Op, name: &str) -> Option<&'ir AffineMap> {
    ir.as_affine_map(ir.property(op, name)?)
}

/// Gives the number of the map's results.
fn verify_map(ir: &Ir, op: Op) -> Result<usize, toy_source::Diagnostic> {
    let applied = ir.view::<Applied>(op).filter(|it| it.operands.len() == it.map.operand_count());
    Ok(applied
        .ok_or_else(|| ir.error(op, "the map needs an operand for each variable"))?
        .map
        .results
        .len())
}

fn verify_for(ir: &Ir, op: Op) -> Verdict {
    let is_plain = ir.view(op).is_some_and(|For { lower, upper, step, body, .. }| {
        lower.map.operand_count() + upper.map.operand_count() == ir.operands(op).len()
            && !lower.map.results.is_empty()
            && !upper.map.results.is_empty()
            && step > 0
            && ir.blocks(ir.regions(op)[0]).len() == 1
            && ir.argument_types(body).eq([Type::INDEX])
            && ir.last_op(body).is_some_and(|last| ir.name(last) == YIELD.name)
    });
    ir.require(op, is_plain, "a loop needs bounds, a positive step, and one block with one counter")
}
