//! Arithmetic on numbers, and on vectors of them.

use ir_core::passes::{Rewriter, Rewritten};
use ir_core::text::Piece::{Attributes, Custom, OperandsFrom, SharedType, Text, TypedValue};
use ir_core::text::{Directive, Draft, Parsed, Parser, Printer};
use ir_core::{
    Attribute, Builder, Constraint, Dialect, Field, Form, Ir, NewOp, Op, OpDef, Parameter,
    ParametricDef, Property, Traits, Type, Value, parametric,
};
use itertools::Itertools;

use super::forms::{BOOLEANS, DOUBLES, FLOATS, NUMBERS, TENSOR, arithmetic, cast, verify_constant};
use super::lanes::{lane_type, lanes, verify_lanes, with_lanes_of};

#[rustfmt::skip]
pub static DIALECT: Dialect = Dialect {
    attributes: &[&FAST_MATH],
    ..Dialect::partial("arith", &[
        &CONSTANT, &ADDF, &SUBF, &MULF, &DIVF, &NEGF, &MAXIMUMF, &MINIMUMF,
        &ADDI, &SUBI, &MULI, &DIVSI, &REMSI, &MAXSI, &MINSI, &ANDI, &ORI, &XORI, &SHLI, &SHRUI,
        &CMPF, &CMPI, &SELECT, &INDEX_CAST, &SITOFP, &UITOFP, &EXTF, &BITCAST,
    ])
};

pub static CONSTANT: OpDef = OpDef {
    summary: "a number, an index or a tensor",
    traits: Traits::PURE.union(Traits::CONSTANT),
    results: &[Constraint {
        description: "`f64`, `i64`, `index` or a tensor of f64",
        accepts: |ir, ty| {
            [Type::F64, Type::I64, Type::INDEX].contains(&ty)
                || (TENSOR.accepts)(ir, ty) && ir.element_type(ty) == Some(Type::F64)
        },
    }],
    properties: &[Property::any("value")],
    syntax: Some(&[Attributes, Text(" "), TypedValue("value")]),
    result_name: Some(|ir, op| match ir.integer_property(op, "value") {
        Some(value) => format!("c{value}"),
        None => "cst".to_owned(),
    }),
    verify: Some(|ir, op| {
        let is_readable =
            ir.property(op, "value").and_then(|value| ir.type_of_attribute(value)).is_some();
        verify_constant(ir, op).and(ir.require(
            op,
            is_readable,
            "toyc cannot compute with this constant",
        ))
    }),
    ..OpDef::named("arith.constant")
};

pub static ADDF: OpDef = on_floats("arith.addf", "the sum", &[DOUBLES; 2]);
pub static SUBF: OpDef = on_floats("arith.subf", "the difference", &[DOUBLES; 2]);
pub static MULF: OpDef = on_floats("arith.mulf", "the product", &[DOUBLES; 2]);
pub static DIVF: OpDef = on_floats("arith.divf", "the quotient", &[DOUBLES; 2]);
pub static NEGF: OpDef = on_floats("arith.negf", "flips the sign", &[DOUBLES]);
pub static MAXIMUMF: OpDef =
    on_floats("arith.maximumf", "the larger, or NaN if either is", &[DOUBLES; 2]);
pub static MINIMUMF: OpDef =
    on_floats("arith.minimumf", "the smaller, or NaN if either is", &[DOUBLES; 2]);

pub static ADDI: OpDef = wrapping("arith.addi", "the sum");
pub static SUBI: OpDef = wrapping("arith.subi", "the difference");
pub static MULI: OpDef = wrapping("arith.muli", "the product");
pub static SHLI: OpDef = wrapping("arith.shli", "shifts left");
pub static SHRUI: OpDef = on_integers("arith.shrui", "shifts right, filling with zeros");
pub static DIVSI: OpDef = on_integers("arith.divsi", "the quotient, rounded towards zero");
pub static REMSI: OpDef = on_integers("arith.remsi", "the remainder, with the dividend's sign");
pub static MAXSI: OpDef = on_integers("arith.maxsi", "the larger");
pub static MINSI: OpDef = on_integers("arith.minsi", "the smaller");
pub static ANDI: OpDef = on_integers("arith.andi", "the bits that are in both");
pub static ORI: OpDef = on_integers("arith.ori", "the bits that are in either");
pub static XORI: OpDef = on_integers("arith.xori", "the bits that are in just one");

pub static INDEX_CAST: OpDef = cast("arith.index_cast", "between `index` and `i64`", &[WORDS; 2]);
pub static SITOFP: OpDef =
    cast("arith.sitofp", "a signed integer as a float", &[INTEGERS, DOUBLES]);
pub static UITOFP: OpDef = cast("arith.uitofp", "a truth as 0 or 1", &[BOOLEANS, DOUBLES]);
pub static EXTF: OpDef = cast("arith.extf", "a narrower float as an f64", &[FLOATS, DOUBLES]);
pub static BITCAST: OpDef = cast("arith.bitcast", "the same bits as another type", &[WORDS; 2]);

pub static CMPF: OpDef = OpDef {
    operands: &[DOUBLES; 2],
    properties: &[Property::integer("predicate"), NO_FAST_MATH],
    patterns: &[test_truth],
    ..comparison("arith.cmpf", "compares floats")
};
pub static CMPI: OpDef = comparison("arith.cmpi", "compares integers");

pub static SELECT: OpDef = OpDef {
    summary: "one of two values",
    traits: Traits::PURE,
    operands: &[BOOLEANS, NUMBERS, NUMBERS],
    results: &[NUMBERS],
    syntax: Some(&[
        Text(" "),
        OperandsFrom(0),
        Attributes,
        Text(" : "),
        Custom(Directive { parse: parse_choice_types, print: print_choice_types }),
    ]),
    verify: Some(verify_choice),
    ..OpDef::named("arith.select")
};

/// The names of the predicates, by their number, which the llvm dialect shares.
pub const INTEGER_PREDICATES: &[&str] =
    &["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"];
const FLOAT_PREDICATES: &[&str] = &[
    "false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "ueq", "ugt", "uge", "ult", "ule",
    "une", "uno", "true",
];

/// With `contract`, a product and the sum that takes it may be rounded once.
static FAST_MATH: ParametricDef = parametric!("arith.fastmath", FAST_MATH_FLAGS);
const FAST_MATH_FLAGS: Form = Form::Single(Field::Enum(&["none", "contract"]));
pub(super) const NO_FAST_MATH: Property =
    Property::implied("fastmath", |_, _| "#arith.fastmath<none>".into());

const INTEGERS: Constraint = Constraint {
    description: "`i1`, `i64` or `index`, or a vector of it",
    accepts: |ir, ty| [Type::I1, Type::I64, Type::INDEX].contains(&lane_type(ir, ty)),
};
const WORDS: Constraint = Constraint {
    description: "a number of 64 bits, or a vector of them",
    accepts: |ir, ty| [Type::F64, Type::I64, Type::INDEX].contains(&lane_type(ir, ty)),
};

pub fn constant(builder: &mut Builder, value: Attribute) -> Value {
    let ty = builder.type_of_attribute(value);
    builder.value(NewOp::new(&CONSTANT).property("value", value).results(ty))
}

pub fn float(builder: &mut Builder, number: f64) -> Value {
    let value = builder.float_attribute(number);
    constant(builder, value)
}

pub fn integer(builder: &mut Builder, number: i64, ty: Type) -> Value {
    let value = builder.integer_attribute(number, ty);
    constant(builder, value)
}

pub fn index(builder: &mut Builder, number: i64) -> Value {
    integer(builder, number, Type::INDEX)
}

/// The value of an `arith.constant`.
pub fn value_of(ir: &Ir, value: Value) -> Option<Attribute> {
    ir.property(ir.defining_op(value).filter(|&op| ir.is(op, &CONSTANT))?, "value")
}

pub fn as_integer(ir: &Ir, value: Value) -> Option<i64> {
    ir.as_integer(value_of(ir, value)?)
}

pub fn as_float(ir: &Ir, value: Value) -> Option<f64> {
    ir.as_float(value_of(ir, value)?)
}

/// The number that fills a constant tensor.
pub fn as_splat(ir: &Ir, tensor: Value) -> Option<f64> {
    ir.splat(ir.as_dense(value_of(ir, tensor)?)?.1)
}

/// Inserts an op, of any dialect, whose result has the type of its last operand.
pub fn apply(builder: &mut Builder, def: &'static OpDef, operands: &[Value]) -> Value {
    let ty = operands.last().map(|&last| builder.type_of(last));
    builder.value(NewOp::new(def).operands(operands.iter().copied()).results(ty))
}

/// As `apply`, for the product and the sum of a matrix product.
pub fn apply_contracting(
    builder: &mut Builder,
    def: &'static OpDef,
    operands: [Value; 2],
) -> Value {
    let flags = builder.dialect_attribute(&FAST_MATH, vec![Parameter::Keyword("contract")]);
    builder.value(NewOp::new(def).operands(operands).result(Type::F64).property("fastmath", flags))
}

pub fn may_contract(ir: &Ir, op: Op) -> bool {
    let flags =
        ir.property(op, "fastmath").and_then(|flags| ir.attribute_parameters(flags, &FAST_MATH));
    flags == Some(&[Parameter::Keyword("contract")])
}

/// Inserts a cast, of any dialect, to `lane` or to a vector of it.
pub fn convert(builder: &mut Builder, def: &'static OpDef, value: Value, lane: Type) -> Value {
    let from = builder.type_of(value);
    let ty = with_lanes_of(builder, from, lane);
    builder.value(NewOp::new(def).operands([value]).result(ty))
}

pub fn index_to_float(builder: &mut Builder, index: Value) -> Value {
    let integer = convert(builder, &INDEX_CAST, index, Type::I64);
    convert(builder, &SITOFP, integer, Type::F64)
}

pub fn compare(builder: &mut Builder, predicate: &str, operands: [Value; 2]) -> Value {
    let compared = builder.type_of(operands[0]);
    let def = if lane_type(builder, compared) == Type::F64 { &CMPF } else { &CMPI };
    compare_with(builder, def, predicate, operands)
}

/// `def` is a comparison of this dialect, or of llvm.
pub fn compare_with(
    builder: &mut Builder,
    def: &'static OpDef,
    predicate: &str,
    operands: [Value; 2],
) -> Value {
    let number = predicates(def).iter().position(|&name| name == predicate).expect("a predicate");
    let number = builder.integer_attribute(number as i64, Type::I64);
    let compared = builder.type_of(operands[0]);
    let ty = with_lanes_of(builder, compared, Type::I1);
    builder.value(NewOp::new(def).operands(operands).property("predicate", number).result(ty))
}

/// The name of the predicate of a verified comparison.
pub fn predicate(ir: &Ir, op: Op) -> &'static str {
    predicates(ir.def(op))[ir.integer_property(op, "predicate").unwrap_or_default() as usize]
}

/// The number that changes nothing, for the ops that can combine terms in any order.
pub fn identity(def: &OpDef) -> Option<f64> {
    match def {
        def if *def == ADDF => Some(0.0),
        def if *def == MAXIMUMF => Some(f64::NEG_INFINITY),
        def if *def == MINIMUMF => Some(f64::INFINITY),
        _ => None,
    }
}

pub(super) const fn on_floats(
    name: &'static str,
    summary: &'static str,
    operands: &'static [Constraint],
) -> OpDef {
    OpDef {
        properties: const { &[Property::any("fastmath").optional()] },
        syntax: Some(&[
            Text(" "),
            OperandsFrom(0),
            Custom(Directive { parse: parse_fast_math, print: print_fast_math }),
            Attributes,
            Text(" : "),
            SharedType,
        ]),
        verify: Some(|ir, op| {
            let is_known = |flags| ir.attribute_parameters(flags, &FAST_MATH).is_some();
            ir.require(
                op,
                ir.property(op, "fastmath").is_none_or(is_known),
                "toyc has no fast math",
            )
        }),
        patterns: &[fold_floats, square],
        ..arithmetic(name, summary, operands)
    }
}

const fn on_integers(name: &'static str, summary: &'static str) -> OpDef {
    arithmetic(name, summary, &[INTEGERS; 2])
}

const fn wrapping(name: &'static str, summary: &'static str) -> OpDef {
    OpDef {
        properties: const {
            &[Property::implied("overflowFlags", |_, _| "#arith.overflow<none>".into())]
        },
        syntax: Some(&[
            Text(" "),
            OperandsFrom(0),
            // `mlir-opt --lower-affine` promises no overflow, which may be forgotten.
            Custom(Directive {
                parse: |parser, _| {
                    if parser.eat("overflow") { parser.expect("< nsw >") } else { Ok(()) }
                },
                print: |_, _| {},
            }),
            Attributes,
            Text(" : "),
            SharedType,
        ]),
        ..on_integers(name, summary)
    }
}

const fn comparison(name: &'static str, summary: &'static str) -> OpDef {
    OpDef {
        summary,
        traits: Traits::PURE,
        operands: &[INTEGERS; 2],
        results: &[BOOLEANS],
        properties: const { &[Property::integer("predicate")] },
        syntax: Some(&[Custom(Directive { parse: parse_comparison, print: print_comparison })]),
        verify: Some(verify_comparison),
        ..OpDef::named(name)
    }
}

fn predicates(def: &OpDef) -> &'static [&'static str] {
    if matches!(def.name, "arith.cmpf" | "llvm.fcmp") {
        FLOAT_PREDICATES
    } else {
        INTEGER_PREDICATES
    }
}

/// Exact arithmetic on constants is a constant.
fn fold_floats(rewriter: &mut Rewriter<'_>, op: Op) -> Option<Rewritten> {
    let operand = |index| as_float(rewriter, rewriter.operand(op, index));
    let number = match rewriter.name(op) {
        "arith.addf" => operand(0)? + operand(1)?,
        "arith.subf" => operand(0)? - operand(1)?,
        "arith.mulf" => operand(0)? * operand(1)?,
        "arith.divf" => operand(0)? / operand(1)?,
        "arith.negf" => -operand(0)?,
        "math.floor" => operand(0)?.floor(),
        _ => return None,
    };
    Some(rewriter.replace_with_new(op, |ir| {
        NewOp::new(&CONSTANT).property("value", ir.float_attribute(number)).result(Type::F64)
    }))
}

/// As in NumPy, the power 2 is a product.
fn square(rewriter: &mut Rewriter<'_>, op: Op) -> Option<Rewritten> {
    let is_square =
        rewriter.name(op) == "math.powf" && as_float(rewriter, rewriter.operand(op, 1))? == 2.0;
    let product = NewOp::new(&MULF).operands([rewriter.operand(op, 0); 2]).result(Type::F64);
    is_square.then(|| rewriter.replace_with_new(op, |_| product))
}

/// A truth that was made a number, and is then compared with 0, is that truth.
fn test_truth(rewriter: &mut Rewriter<'_>, op: Op) -> Option<Rewritten> {
    let number =
        rewriter.defining_op(rewriter.operand(op, 0)).filter(|&op| rewriter.is(op, &UITOFP))?;
    let is_test =
        predicate(rewriter, op) == "une" && as_float(rewriter, rewriter.operand(op, 1))? == 0.0;
    let truth = rewriter.operand(number, 0);
    is_test.then(|| rewriter.replace(op, truth))
}

pub(super) fn verify_comparison(ir: &Ir, op: Op) -> ir_core::Verdict {
    let known = 0..predicates(ir.def(op)).len() as i64;
    let is_known =
        ir.integer_property(op, "predicate").is_some_and(|number| known.contains(&number));
    let fits = is_known && ir.operand_types(op).all_equal();
    ir.require(op, fits, "a comparison needs a known predicate and operands of one type")?;
    verify_lanes(ir, op)
}

pub(super) fn verify_choice(ir: &Ir, op: Op) -> ir_core::Verdict {
    let fits = ir.operand_types(op).skip(1).all(|ty| ty == ir.result_type(op));
    ir.require(op, fits, "both choices must have the type of the result")?;
    verify_lanes(ir, op)
}

fn parse_fast_math(parser: &mut Parser, draft: &mut Draft) -> Parsed<()> {
    if parser.eat("fastmath") {
        let flags = FAST_MATH_FLAGS.parse(parser, FAST_MATH.name)?;
        draft.set("fastmath", parser.ir.dialect_attribute(&FAST_MATH, flags));
    }
    Ok(())
}

fn print_fast_math(printer: &mut Printer, op: Op) {
    if may_contract(printer.ir, op) {
        printer.text(" fastmath<contract>");
    }
}

/// `olt, %a, %b : T` in this dialect, and `"olt" %a, %b : T` in llvm.
pub(super) fn parse_comparison(parser: &mut Parser, draft: &mut Draft) -> Parsed<()> {
    let (name, span) = parser.word("a predicate")?;
    let Some(number) =
        predicates(draft.def()).iter().position(|&known| known == name.trim_start_matches('_'))
    else {
        return Err(toy_source::Diagnostic::error(span, format!("there is no predicate `{name}`")));
    };
    draft.set("predicate", parser.ir.integer_attribute(number as i64, Type::I64));
    parser.eat(",");
    parser.operands(draft)?;
    parser.attributes(draft)?;
    parser.expect(":")?;
    let ty = parser.ty()?;
    draft.type_other_operands(ty);
    draft.add_result(with_lanes_of(parser.ir, ty, Type::I1));
    Ok(())
}

pub(super) fn print_comparison(printer: &mut Printer, op: Op) {
    let ir = printer.ir;
    match (ir.name(op).starts_with("llvm."), predicate(ir, op)) {
        (false, name) => printer.display(format_args!(" {name}, ")),
        (true, name @ ("true" | "false")) => printer.display(format_args!(" \"_{name}\" ")),
        (true, name) => printer.display(format_args!(" \"{name}\" ")),
    };
    printer.values(ir.operands(op)).attributes(op, " ").text(" : ").ty(ir.operand_type(op, 0));
}

/// The condition's type is written only if it is a vector.
fn parse_choice_types(parser: &mut Parser, draft: &mut Draft) -> Parsed<()> {
    let first = parser.ty()?;
    let (condition, ty) = if parser.eat(",") { (first, parser.ty()?) } else { (Type::I1, first) };
    draft.operand_types.extend([condition, ty, ty]);
    draft.add_result(ty);
    Ok(())
}

fn print_choice_types(printer: &mut Printer, op: Op) {
    let ir = printer.ir;
    let condition = Some(ir.operand_type(op, 0)).filter(|&ty| lanes(ir, ty).is_some());
    printer.types(condition.into_iter().chain(ir.result_types(op)));
}
