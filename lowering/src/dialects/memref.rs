//! Buffers. A slice of one is a view with strides of its own; those ops are in `views`.

use ir_core::text::Piece::{self, Attributes, Custom, Operand, OperandType, ResultType, Text};
use ir_core::text::{Directive, Draft, Parsed, Parser, Printer};
use ir_core::{
    Attribute, AttributeData, Builder, Constraint, Dialect, Ir, NewOp, Op, OpDef, Property,
    SymbolUse, Traits, Type, Value, Verdict, function,
};
use itertools::Itertools;
use toy_source::Diagnostic;

use super::forms::{
    self, BUFFER, CONVERSION, ELEMENT, dense_array, reader, segments, verify_element,
};
use super::layout::Layout;
use super::views::{COLLAPSE_BUFFER, EXPAND_BUFFER, SUBVIEW, lie_alike};

#[rustfmt::skip]
pub static DIALECT: Dialect = Dialect::partial("memref", &[
    &ALLOC, &ALLOCA, &DEALLOC, &GLOBAL, &GET_GLOBAL, &LOAD, &STORE, &PREFETCH,
    &SUBVIEW, &COLLAPSE_BUFFER, &EXPAND_BUFFER, &CAST, &REINTERPRET_CAST, &VIEW,
]);

pub const NUMBERS: Constraint =
    Constraint { description: "a memref of f64", accepts: holds_numbers };
const BYTES: Constraint = Constraint {
    description: "a memref of i8",
    accepts: |ir, ty| is_contiguous(ir, ty) && ir.element_type(ty) == Some(Type::I8),
};
const ANY_BUFFER: Constraint =
    Constraint { description: "a memref of fixed shape", accepts: is_contiguous };

/// The property of an allocation that says at a multiple of how many bytes it starts.
pub const ALIGNMENT: &str = "alignment";

/// Marks an allocation for which the system is asked for huge pages.
pub const HUGE_PAGES: &str = "toy.huge_pages";

pub static ALLOC: OpDef = OpDef {
    summary: "a new buffer",
    traits: Traits::ALLOCATES,
    results: &[ANY_BUFFER],
    properties: &[
        segments(|_, _| "array<i32: 0, 0>".into()),
        Property::new(ALIGNMENT, "a power of two", |data| {
            matches!(*data, AttributeData::Integer { value: bytes @ 1..=0x4000_0000, .. } if bytes.count_ones() == 1)
        })
        .in_dictionary(),
    ],
    syntax: Some(&[Text("("), Text(")"), Attributes, Text(" : "), ResultType]),
    result_name: Some(short_name),
    ..OpDef::named("memref.alloc")
};

pub static ALLOCA: OpDef =
    OpDef { name: "memref.alloca", summary: "a new buffer on the stack", ..ALLOC };

pub static LOAD: OpDef = reader("memref.load", &[BUFFER]);

pub static STORE: OpDef = OpDef {
    summary: "writes an element",
    operands: &[forms::NUMBERS, BUFFER],
    more_operands: Some(Constraint::INDEX),
    syntax: Some(&[Text(" "), Operand(0), Text(", "), ELEMENT]),
    verify: Some(verify_element),
    ..OpDef::named("memref.store")
};

pub static PREFETCH: OpDef = OpDef {
    summary: "asks for an element that will soon be read; it may lie outside the buffer",
    traits: Traits::OUTPUTS,
    operands: &[BUFFER],
    more_operands: Some(Constraint::INDEX),
    properties: &[
        Property::implied("isDataCache", |_, _| "true".into()),
        Property::implied("isWrite", |_, _| "false".into()),
        Property::implied("localityHint", |_, _| "2 : i32".into()),
    ],
    syntax: Some(&[
        Text(" "),
        Operand(0),
        Text("["),
        Piece::OperandsFrom(1),
        Text("], read, locality<2>, data"),
        Attributes,
        Text(" : "),
        OperandType(0),
        Custom(Directive {
            parse: |_, draft| {
                draft.type_other_operands(Type::INDEX);
                Ok(())
            },
            print: |_, _| {},
        }),
    ]),
    verify: Some(|ir, op| {
        let fits = Layout::of(ir, ir.operand(op, 0)).shape.len() == ir.operands(op).len() - 1;
        ir.require(op, fits, "this needs one subscript for each dimension")
    }),
    ..OpDef::named("memref.prefetch")
};

pub static CAST: OpDef = OpDef {
    summary: "the same buffer, with its offset forgotten",
    traits: Traits::PURE,
    operands: &[BUFFER],
    results: &[BUFFER],
    syntax: Some(CONVERSION),
    verify: Some(|ir, op| {
        let fits = lie_alike(&Layout::of(ir, ir.operand(op, 0)), &Layout::of(ir, ir.result(op)));
        ir.require(op, fits, "this cast must keep the shape and the strides")
    }),
    ..OpDef::named("memref.cast")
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
    operands: &[ANY_BUFFER],
    results: &[BUFFER],
    properties: &[
        segments(|_, _| "array<i32: 1, 0, 0, 0>".into()),
        Property::implied("static_offsets", |ir, op| {
            dense_array("i64", &layout(ir, ir.result_type(op))[0])
        }),
        Property::implied("static_sizes", |ir, op| {
            dense_array("i64", &layout(ir, ir.result_type(op))[1])
        }),
        Property::implied("static_strides", |ir, op| {
            dense_array("i64", &layout(ir, ir.result_type(op))[2])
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
        let [from, to] = [ir.operand(op, 0), ir.result(op)].map(|buffer| Layout::of(ir, buffer));
        let reach = to
            .shape
            .iter()
            .zip(to.strides())
            .map(|(extent, stride)| u128::from(extent - 1) * stride as u128);
        let fits = from.element == to.element
            && to.offset() == Some(0)
            && reach.sum::<u128>() < from.count().into();
        ir.require(
            op,
            fits,
            "toyc supports this cast only from the start of a buffer, and inside it",
        )
    }),
    ..OpDef::named("memref.reinterpret_cast")
};

pub static VIEW: OpDef = OpDef {
    summary: "a buffer at some offset into a block of bytes",
    traits: Traits::PURE,
    operands: &[BYTES, Constraint::INDEX],
    results: &[ANY_BUFFER],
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

pub fn alloc(builder: &mut Builder, shape: &[u64], element: Type) -> Value {
    let ty = builder.memref_type(shape, element);
    builder.value(NewOp::new(&ALLOC).result(ty))
}

pub fn dealloc(builder: &mut Builder, buffer: Value) -> Op {
    builder.insert(NewOp::new(&DEALLOC).operands([buffer]))
}

/// Inserts constant data, and gives a reference to it.
pub fn global(builder: &mut Builder, name: &str, ty: Type, value: Attribute) -> Attribute {
    let global = NewOp::new(&GLOBAL)
        .property("sym_name", builder.string_attribute(name))
        .property("sym_visibility", builder.string_attribute("private"))
        .property("constant", Attribute::UNIT)
        .property("type", builder.type_attribute(ty))
        .property("initial_value", value);
    builder.insert(global);
    builder.symbol_attribute(name)
}

pub fn load(
    builder: &mut Builder,
    buffer: Value,
    subscripts: impl IntoIterator<Item = Value>,
) -> Value {
    let element = Layout::of(builder, buffer).element;
    builder.value(NewOp::new(&LOAD).operands([buffer]).operands(subscripts).result(element))
}

pub fn store(
    builder: &mut Builder,
    number: Value,
    buffer: Value,
    subscripts: impl IntoIterator<Item = Value>,
) {
    builder.insert(NewOp::new(&STORE).operands([number, buffer]).operands(subscripts));
}

pub fn is_buffer(ir: &Ir, value: Value) -> bool {
    use ir_core::TypeData::{MemRef, Shaped};
    matches!(ir.type_data(ir.type_of(value)), MemRef { .. } | Shaped(_))
}

fn is_contiguous(ir: &Ir, ty: Type) -> bool {
    Layout::of_type(ir, ty).is_some_and(|layout| layout.is_buffer && layout.strided.is_none())
}

fn holds_numbers(ir: &Ir, ty: Type) -> bool {
    ir.element_type(ty) == Some(Type::F64) && is_contiguous(ir, ty)
}

fn short_name(ir: &Ir, op: Op) -> String {
    ir.name(op).trim_start_matches("memref.").to_owned()
}

const LAYOUT_NAMES: [&str; 3] = ["offset : [", ", sizes : [", ", strides : ["];

/// The offset, the sizes and the strides.
fn layout(ir: &Ir, ty: Type) -> [Vec<u64>; 3] {
    Layout::of_type(ir, ty).map_or_default(|layout| {
        [
            vec![0],
            layout.shape.to_vec(),
            layout.strides().iter().map(|&stride| stride as u64).collect(),
        ]
    })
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
        false => Err(Diagnostic::error(
            draft.span,
            "toyc needs the offset 0, and the sizes and strides of the result's type",
        )),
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
