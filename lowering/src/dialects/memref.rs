//! Buffers, always contiguous and in row-major order.

use ir_core::text::Piece::{self, Attributes, Custom, Operand, OperandType, ResultType, Text};
use ir_core::text::{Directive, Draft, Parsed, Parser, Printer};
use ir_core::{
    Attribute, Builder, Constraint, Dialect, Ir, NewOp, Op, OpDef, Property, SymbolUse, Traits,
    Type, TypeData, Value, Verdict, function,
};
use itertools::Itertools;
use smallvec::SmallVec;
use toy_source::{Diagnostic, limits};

pub static DIALECT: Dialect =
    Dialect::partial("memref", &[&ALLOC, &DEALLOC, &GLOBAL, &GET_GLOBAL, &REINTERPRET_CAST, &VIEW]);

pub const NUMBERS: Constraint =
    Constraint { description: "a memref of f64", accepts: holds_numbers };
const BYTES: Constraint = Constraint { description: "a memref of i8", accepts: holds_bytes };
const ANY_BUFFER: Constraint = Constraint {
    description: "a memref of f64 or i8",
    accepts: |ir, ty| byte_size(ir, ty).is_some(),
};

pub static ALLOC: OpDef = OpDef {
    summary: "a new buffer",
    traits: Traits::ALLOCATES,
    results: &[ANY_BUFFER],
    properties: &[Property::implied("operandSegmentSizes", |_, _| "array<i32: 0, 0>".into())],
    syntax: Some(&[Text("("), Text(")"), Attributes, Text(" : "), ResultType]),
    result_name: Some(short_name),
    ..OpDef::named("memref.alloc")
};

pub static DEALLOC: OpDef = OpDef {
    summary: "frees a buffer",
    operands: &[ANY_BUFFER],
    syntax: Some(&[Text(" "), Operand(0), Attributes, Text(" : "), OperandType(0)]),
    ..OpDef::named("memref.dealloc")
};

pub static GLOBAL: OpDef = OpDef {
    summary: "constant data",
    properties: &[
        function::NAME,
        Property::string("sym_visibility").optional(),
        Property::flag("constant"),
        Property::ty("type"),
        Property::any("initial_value"),
    ],
    syntax: Some(&[Custom(Directive { parse: parse_global, print: print_global }), Attributes]),
    verify: Some(verify_global),
    ..OpDef::named("memref.global")
};

pub static GET_GLOBAL: OpDef = OpDef {
    summary: "the buffer of a global",
    traits: Traits::PURE,
    results: &[NUMBERS],
    properties: &[Property::symbol("name")],
    syntax: Some(&[Text(" "), Piece::Property("name"), Text(" : "), ResultType, Attributes]),
    symbol_use: Some(SymbolUse {
        property: "name",
        kind: "global",
        target: &GLOBAL,
        verify: |ir, op, global| {
            let fits = ir.type_property(global, "type") == Some(ir.result_type(op));
            ir.require(op, fits, "this is not the type of the global")
        },
    }),
    ..OpDef::named("memref.get_global")
};

pub static REINTERPRET_CAST: OpDef = OpDef {
    summary: "the same buffer with another shape",
    traits: Traits::PURE,
    operands: &[NUMBERS],
    results: &[NUMBERS],
    properties: &[
        Property::implied("operandSegmentSizes", |_, _| "array<i32: 1, 0, 0, 0>".into()),
        Property::implied("static_offsets", |_, _| dense_array(&[0])),
        Property::implied("static_sizes", |ir, op| dense_array(shape(ir, ir.result(op)))),
        Property::implied("static_strides", |ir, op| {
            dense_array(&strides(shape(ir, ir.result(op))))
        }),
    ],
    syntax: Some(&[
        Text(" "),
        Operand(0),
        Text(" to "),
        Custom(Directive { parse: parse_layout, print: print_layout }),
    ]),
    result_name: Some(short_name),
    verify: Some(|ir, op| {
        let fits = element_count(ir, ir.operand(op, 0)) == element_count(ir, ir.result(op));
        ir.require(op, fits, "toyc supports this cast only if it keeps all the elements")
    }),
    ..OpDef::named("memref.reinterpret_cast")
};

pub static VIEW: OpDef = OpDef {
    summary: "a buffer at some offset into a block of bytes",
    traits: Traits::PURE,
    operands: &[BYTES, Constraint::INDEX],
    results: &[NUMBERS],
    syntax: Some(&[
        Text(" "),
        Operand(0),
        Text("["),
        Operand(1),
        Text("]"),
        Text("["),
        Text("]"),
        Attributes,
        Text(" : "),
        OperandType(0),
        Piece::ImpliedOperandType(Type::INDEX),
        Text(" to "),
        ResultType,
    ]),
    result_name: Some(short_name),
    ..OpDef::named("memref.view")
};

pub fn alloc(builder: &mut Builder, ty: Type) -> Value {
    builder.value(NewOp::new(&ALLOC).result(ty))
}

pub fn dealloc(builder: &mut Builder, buffer: Value) -> Op {
    builder.insert(NewOp::new(&DEALLOC).operands([buffer]))
}

pub fn shape(ir: &Ir, buffer: Value) -> &[u64] {
    ir.shape(ir.type_of(buffer)).unwrap_or_default()
}

pub fn element_count(ir: &Ir, buffer: Value) -> Option<u64> {
    ir.element_count(ir.type_of(buffer))
}

/// The same elements in another shape.
pub fn reshaped(builder: &mut Builder, buffer: Value, shape: &[u64]) -> Value {
    match builder.memref_type(shape, Type::F64) {
        ty if ty == builder.type_of(buffer) => buffer,
        ty => builder.value(NewOp::new(&REINTERPRET_CAST).operands([buffer]).result(ty)),
    }
}

pub fn is_allocation(ir: &Ir, buffer: Value) -> bool {
    ir.defining_op(buffer).is_some_and(|op| ir.is(op, &ALLOC))
}

pub fn deallocs(ir: &Ir, buffer: Value) -> SmallVec<Op, 1> {
    ir.users(buffer).filter(|&user| ir.is(user, &DEALLOC)).collect()
}

/// For an allocation that only stores and deallocations use.
pub fn erase_with_users(ir: &mut Ir, buffer: Value) {
    let dead: Vec<Op> = ir.users(buffer).chain(ir.defining_op(buffer)).collect();
    dead.into_iter().for_each(|op| ir.erase(op));
}

/// The buffer that this one is a view of, or else itself.
pub fn root(ir: &Ir, buffer: Value) -> Value {
    let source = |&view: &Value| {
        ir.defining_op(view).filter(|&op| is_view(ir, op)).map(|op| ir.operand(op, 0))
    };
    std::iter::successors(Some(buffer), source).last().unwrap_or(buffer)
}

/// Whether the result of `op` is part of its first operand.
pub fn is_view(ir: &Ir, op: Op) -> bool {
    ir.is(op, &REINTERPRET_CAST) || ir.is(op, &VIEW)
}

/// `None` unless `ty` is a kind of buffer that is supported.
pub fn byte_size(ir: &Ir, ty: Type) -> Option<u64> {
    let count = ir.element_count(ty)?;
    match *ir.type_data(ty) {
        TypeData::MemRef { element: Type::F64, .. } if (1..=limits::ELEMENTS).contains(&count) => {
            Some(count * size_of::<f64>() as u64)
        }
        TypeData::MemRef { element: Type::I8, .. } if i64::try_from(count).is_ok() => Some(count),
        _ => None,
    }
}

fn holds_numbers(ir: &Ir, ty: Type) -> bool {
    ir.element_type(ty) == Some(Type::F64) && byte_size(ir, ty).is_some()
}

fn holds_bytes(ir: &Ir, ty: Type) -> bool {
    ir.element_type(ty) == Some(Type::I8) && byte_size(ir, ty).is_some()
}

fn short_name(ir: &Ir, op: Op) -> String {
    ir.name(op).trim_start_matches("memref.").to_owned()
}

const LAYOUT_NAMES: [&str; 3] = ["offset : [", ", sizes : [", ", strides : ["];

/// The offset, sizes and strides of a contiguous buffer.
fn layout(ir: &Ir, ty: Type) -> [Vec<u64>; 3] {
    let sizes = ir.shape(ty).unwrap_or_default();
    [vec![0], sizes.to_vec(), strides(sizes)]
}

fn strides(sizes: &[u64]) -> Vec<u64> {
    let stride = |axis| sizes[axis + 1..].iter().copied().fold(1, u64::saturating_mul);
    (0..sizes.len()).map(stride).collect()
}

fn dense_array(values: &[u64]) -> String {
    match values {
        [] => "array<i64>".to_owned(),
        _ => format!("array<i64: {}>", values.iter().format(", ")),
    }
}

fn parse_layout(parser: &mut Parser, draft: &mut Draft) -> Parsed<()> {
    let lists = LAYOUT_NAMES.iter().map(|name| parser.list(name, "]", Parser::integer));
    let written: Vec<Vec<u64>> = lists.try_collect()?;
    parser.attributes(draft)?;
    parser.expect(":")?;
    draft.operand_types.push(parser.ty()?);
    parser.expect("to")?;
    let ty = parser.ty()?;
    draft.add_result(ty);
    match written == layout(parser.ir, ty) {
        true => Ok(()),
        false => Err(Diagnostic::error(draft.span, "toyc supports only contiguous buffers")),
    }
}

fn print_layout(printer: &mut Printer, op: Op) {
    let source = printer.ir.operand_type(op, 0);
    let result = printer.ir.result_type(op);
    for (name, values) in LAYOUT_NAMES.iter().zip(layout(printer.ir, result)) {
        printer.text(&name.replace(" :", ":")).display(values.iter().format(", ")).text("]");
    }
    printer.attributes(op, " ").text(" : ").ty(source).text(" to ").ty(result);
}

fn verify_global(ir: &Ir, op: Op) -> Verdict {
    let value = ir.property(op, "initial_value").and_then(|value| ir.as_dense(value));
    match (ir.type_property(op, "type"), value) {
        (Some(ty), Some((tensor, _)))
            if holds_numbers(ir, ty) && ir.shape(ty) == ir.shape(tensor) =>
        {
            Ok(())
        }
        _ => Err(ir.error(op, "a global must be a memref of f64 with a value of its shape")),
    }
}

fn parse_global(parser: &mut Parser, draft: &mut Draft) -> Parsed<()> {
    if parser.at("\"") {
        let visibility = parser.string()?;
        draft.set("sym_visibility", parser.ir.string_attribute(&visibility));
    }
    parser.expect("constant")?;
    draft.set("constant", Attribute::UNIT);
    draft.set("sym_name", parser.symbol_definition()?);
    parser.expect(":")?;
    let span = parser.here();
    let ty = parser.ty()?;
    let Some(shape) = parser.ir.shape(ty).filter(|_| holds_numbers(parser.ir, ty)) else {
        return Err(Diagnostic::error(span, "toyc supports only globals that are memrefs of f64"));
    };
    let tensor = parser.ir.tensor_type(&ir_core::Shape::from(shape));
    draft.set("type", parser.ir.type_attribute(ty));
    parser.expect("=")?;
    draft.set("initial_value", parser.dense_of_type(tensor)?);
    Ok(())
}

fn print_global(printer: &mut Printer, op: Op) {
    let ir = printer.ir;
    if let Some(visibility) = ir.visibility(op) {
        printer.text(" ").string(visibility);
    }
    printer.text(" constant ").symbol(ir.symbol_name(op).unwrap_or_default());
    let value = ir.property(op, "initial_value").and_then(|value| ir.as_dense(value));
    if let (Some(ty), Some((tensor, elements))) = (ir.type_property(op, "type"), value) {
        printer.text(" : ").ty(ty).text(" = ").dense(tensor, elements);
    }
}
