//! Vectors, which only the optimizer makes. Arithmetic on them is in `arith` and `math`.

use ir_core::text::Piece::{
    Attributes, Custom, Operand, OperandType, OperandsFrom, ResultType, Text,
};
use ir_core::text::{Directive, Draft, Parsed, Parser, Printer};
use ir_core::{
    Builder, Constraint, Dialect, Field, Form, Ir, NewOp, Op, OpDef, Parameter, ParametricDef,
    Property, Traits, Type, Value, Verdict, parametric,
};

use super::arith;
use super::forms::{
    BUFFER, CONVERSION, ELEMENT, NUMBERS, accessed_position, arithmetic, reader, verify_element,
};
use super::lanes::{bits, lane_type, lanes};
use super::layout::Layout;

pub static DIALECT: Dialect = Dialect {
    attributes: &[&KIND],
    ..Dialect::partial(
        "vector",
        &[&LOAD, &STORE, &BROADCAST, &FROM_ELEMENTS, &EXTRACT, &FMA, &REDUCTION],
    )
};

pub static LOAD: OpDef = OpDef {
    summary: "reads elements that lie side by side",
    results: &[VECTOR],
    verify: Some(verify_contiguous),
    ..reader("vector.load", &[BUFFER])
};

pub static STORE: OpDef = OpDef {
    summary: "writes elements that lie side by side",
    operands: &[VECTOR, BUFFER],
    more_operands: Some(Constraint::INDEX),
    syntax: Some(&[Text(" "), Operand(0), Text(", "), ELEMENT]),
    verify: Some(verify_contiguous),
    ..OpDef::named("vector.store")
};

pub static BROADCAST: OpDef = OpDef {
    summary: "a number in every lane",
    operands: &[NUMBERS],
    more_operands: None,
    syntax: Some(CONVERSION),
    verify: Some(verify_lane_types),
    ..from_numbers("vector.broadcast")
};

pub static FROM_ELEMENTS: OpDef = from_numbers("vector.from_elements");

pub static EXTRACT: OpDef = OpDef {
    summary: "the number in one lane",
    traits: Traits::PURE,
    operands: &[VECTOR],
    results: &[NUMBERS],
    properties: &[Property::any("static_position")],
    syntax: Some(&[
        Text(" "),
        Operand(0),
        Custom(Directive { parse: parse_lane, print: print_lane }),
        Attributes,
        Text(" : "),
        ResultType,
        Text(" from "),
        OperandType(0),
    ]),
    verify: Some(|ir, op| {
        let vector = ir.operand_type(op, 0);
        let is_inside = lane(ir, op).is_some_and(|lane| Some(lane) < lanes(ir, vector));
        ir.require(
            op,
            is_inside && lane_type(ir, vector) == ir.result_type(op),
            "the vector has no such lane",
        )
    }),
    ..OpDef::named("vector.extract")
};

pub static FMA: OpDef =
    arithmetic("vector.fma", "`a * b + c`, rounded once if the processor can", &[DOUBLES; 3]);

pub static REDUCTION: OpDef = OpDef {
    summary: "combines the lanes, in any order",
    traits: Traits::PURE,
    operands: &[DOUBLES],
    results: &[Constraint::F64],
    properties: &[Property::any("kind"), arith::NO_FAST_MATH],
    syntax: Some(&[
        Text(" "),
        Custom(Directive { parse: parse_kind, print: print_kind }),
        Text(", "),
        Operand(0),
        Attributes,
        Text(" : "),
        OperandType(0),
        Text(" into "),
        ResultType,
    ]),
    verify: Some(|ir, op| {
        ir.require(op, combiner(ir, op).is_some(), "toyc has no reduction of this kind")
    }),
    ..OpDef::named("vector.reduction")
};

static KIND: ParametricDef = parametric!("vector.kind", KIND_FORM);
const KIND_FORM: Form = Form::Single(Field::Enum(&["add", "maximumf", "minimumf"]));
static KINDS: [(&str, &OpDef); 3] =
    [("add", &arith::ADDF), ("maximumf", &arith::MAXIMUMF), ("minimumf", &arith::MINIMUMF)];

const VECTOR: Constraint = Constraint {
    description: "a vector",
    accepts: |ir, ty| lanes(ir, ty).is_some() && bits(ir, ty).is_some(),
};
const DOUBLES: Constraint = Constraint {
    description: "a vector of f64",
    accepts: |ir, ty| lanes(ir, ty).is_some() && lane_type(ir, ty) == Type::F64,
};

pub fn broadcast(builder: &mut Builder, number: Value, lanes: u64) -> Value {
    let lane = builder.type_of(number);
    let ty = builder.vector_type(lanes, lane);
    builder.value(NewOp::new(&BROADCAST).operands([number]).result(ty))
}

pub fn from_elements(builder: &mut Builder, numbers: Vec<Value>) -> Value {
    let lane = builder.type_of(numbers[0]);
    let ty = builder.vector_type(numbers.len() as u64, lane);
    builder.value(NewOp::new(&FROM_ELEMENTS).operands(numbers).result(ty))
}

pub fn extract(builder: &mut Builder, vector: Value, lane: u64) -> Value {
    let ty = lane_type(builder, builder.type_of(vector));
    let position = builder.integers_attribute([lane as i64]);
    builder.value(
        NewOp::new(&EXTRACT).operands([vector]).property("static_position", position).result(ty),
    )
}

/// `combiner` has an [identity](arith::identity).
pub fn reduce(builder: &mut Builder, combiner: &OpDef, vector: Value) -> Value {
    let (kind, _) = KINDS.iter().find(|(_, def)| *def == combiner).expect("it can combine lanes");
    let kind = builder.dialect_attribute(&KIND, vec![Parameter::Keyword(kind)]);
    builder
        .value(NewOp::new(&REDUCTION).operands([vector]).property("kind", kind).result(Type::F64))
}

/// Of a `vector.reduction`.
pub fn combiner(ir: &Ir, op: Op) -> Option<&'static OpDef> {
    let kind = ir.attribute_parameters(ir.property(op, "kind")?, &KIND)?;
    KINDS.iter().find(|(name, _)| kind == [Parameter::Keyword(name)]).map(|&(_, def)| def)
}

/// Of a `vector.extract`.
pub fn lane(ir: &Ir, op: Op) -> Option<u64> {
    let &[lane] = ir.as_integers(ir.property(op, "static_position")?)? else { return None };
    lane.try_into().ok()
}

const fn from_numbers(name: &'static str) -> OpDef {
    OpDef {
        summary: "a vector with these in its lanes",
        traits: Traits::PURE,
        more_operands: Some(NUMBERS),
        results: &[VECTOR],
        syntax: Some(&[
            Text(" "),
            OperandsFrom(0),
            Attributes,
            Text(" : "),
            Custom(Directive {
                parse: parse_vector_type,
                print: |printer, op| _ = printer.ty(printer.ir.result_type(op)),
            }),
        ]),
        verify: Some(|ir, op| {
            let fits = lanes(ir, ir.result_type(op)) == Some(ir.operands(op).len() as u64);
            ir.require(op, fits, "this needs a number for each lane").and(verify_lane_types(ir, op))
        }),
        ..OpDef::named(name)
    }
}

fn verify_lane_types(ir: &Ir, op: Op) -> Verdict {
    let fits = ir.operand_types(op).all(|ty| ty == lane_type(ir, ir.result_type(op)));
    ir.require(op, fits, "the numbers must have the type of the vector's lanes")
}

fn verify_contiguous(ir: &Ir, op: Op) -> Verdict {
    let strides = Layout::of(ir, ir.operand(op, accessed_position(ir, op))).strides();
    ir.require(op, strides.last() == Some(&1), "the buffer's last stride must be 1")?;
    verify_element(ir, op)
}

fn parse_vector_type(parser: &mut Parser, draft: &mut Draft) -> Parsed<()> {
    let ty = parser.ty()?;
    draft.type_other_operands(parser.ir.shaped(ty).map_or(ty, |vector| vector.element));
    draft.add_result(ty);
    Ok(())
}

fn parse_lane(parser: &mut Parser, draft: &mut Draft) -> Parsed<()> {
    let position = parser.list("[", "]", Parser::integer)?;
    draft.set("static_position", parser.ir.integers_attribute(position));
    Ok(())
}

fn print_lane(printer: &mut Printer, op: Op) {
    let lane = lane(printer.ir, op).unwrap_or_default();
    printer.text("[").display(lane).text("]");
}

fn parse_kind(parser: &mut Parser, draft: &mut Draft) -> Parsed<()> {
    let kind = KIND_FORM.parse(parser, KIND.name)?;
    draft.set("kind", parser.ir.dialect_attribute(&KIND, kind));
    Ok(())
}

fn print_kind(printer: &mut Printer, op: Op) {
    let ir = printer.ir;
    let kind = ir.property(op, "kind").and_then(|kind| ir.attribute_parameters(kind, &KIND));
    KIND_FORM.print(printer, kind.unwrap_or_default());
}
