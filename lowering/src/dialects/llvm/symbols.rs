//! Functions and globals, and the ops that refer to them.

use ir_core::function::{self, Convention, Signature};
use ir_core::text::Piece::{
    self, Attributes, Custom, FunctionType, OperandsFrom, ResultType, Text,
};
use ir_core::text::{Directive, Draft, Parsed, Parser, Printer};
use ir_core::{
    Attribute, AttributeData, Builder, Constraint, Ir, NewOp, Op, OpDef, Parameter, ParametricDef,
    Property, SymbolUse, Traits, Type, Verdict,
};
use toy_source::Diagnostic;

use super::arithmetic::NO_FAST_MATH;
use super::types::{self, POINTER, VALUE};

pub static FUNC: OpDef = OpDef {
    summary: "a function, or a declaration of one",
    traits: Traits::ISOLATED,
    properties: &[
        function::NAME,
        function::TYPE,
        function::ARGUMENT_ATTRIBUTES,
        function::RESULT_ATTRIBUTES,
        LINKAGE_PROPERTY.optional(),
        Property::flag("no_inline").in_dictionary(),
        Property::flag("optimize_none").in_dictionary(),
        Property::array("passthrough").in_dictionary(),
        C_CONVENTION,
        NAMED_ADDRESS,
        DEFAULT_VISIBILITY,
    ],
    regions: 1,
    syntax: Some(&[Custom(Directive { parse: parse_function, print: print_function })]),
    verify: Some(|ir, op| {
        let is_weak_definition = linkage(ir, op) == "extern_weak" && !is_declaration(ir, op);
        ir.require(op, !is_weak_definition, "an `extern_weak` function cannot have a body")?;
        function::verify_function(ir, op, signature(ir, op))
    }),
    ..OpDef::named("llvm.func")
};

pub static CALL: OpDef = OpDef {
    summary: "calls a function",
    more_operands: Some(VALUE),
    more_results: Some(VALUE),
    properties: &[
        function::CALLEE,
        Property::ty("var_callee_type").optional(),
        C_CONVENTION,
        NO_FAST_MATH,
        Property::implied("TailCallKind", |_, _| "#llvm.tailcallkind<none>".into()),
        Property::implied("op_bundle_sizes", |_, _| "array<i32>".into()),
        Property::implied("operandSegmentSizes", |ir, op| {
            format!("array<i32: {}, 0>", ir.operands(op).len())
        }),
    ],
    syntax: Some(&[
        Text(" "),
        Piece::Property("callee"),
        Text("("),
        OperandsFrom(0),
        Text(")"),
        Custom(Directive { parse: parse_vararg, print: print_vararg }),
        Attributes,
        Text(" : "),
        FunctionType,
    ]),
    symbol_use: Some(SymbolUse {
        property: "callee",
        kind: "function",
        target: &FUNC,
        verify: |ir, call, callee| CONVENTION.verify_call(ir, call, callee),
    }),
    ..OpDef::named("llvm.call")
};

pub static RETURN: OpDef = OpDef {
    summary: "ends a function",
    traits: Traits::TERMINATOR,
    more_operands: Some(Constraint::ANY),
    syntax: Some(function::RETURN_SYNTAX),
    verify: Some(|ir, op| CONVENTION.verify_return(ir, op)),
    ..OpDef::named("llvm.return")
};

pub static GLOBAL: OpDef = OpDef {
    summary: "a constant string or array of f64, or a declaration of a pointer that libc has",
    properties: &[
        function::NAME,
        LINKAGE_PROPERTY,
        Property::flag("constant").optional(),
        Property::ty("global_type"),
        Property::any("value").optional(),
        Property::new("addr_space", "0", |data| {
            matches!(data, AttributeData::Integer { value: 0, .. })
        })
        .in_dictionary(),
        NAMED_ADDRESS,
        DEFAULT_VISIBILITY,
    ],
    regions: 1,
    syntax: Some(&[Custom(Directive { parse: parse_global, print: print_global })]),
    verify: Some(verify_global),
    ..OpDef::named("llvm.mlir.global")
};

pub static ADDRESS_OF: OpDef = OpDef {
    summary: "the address of a global or a function",
    traits: Traits::PURE,
    results: &[POINTER],
    properties: &[Property::symbol("global_name")],
    syntax: Some(&[Text(" "), Piece::Property("global_name"), Attributes, Text(" : "), ResultType]),
    ..OpDef::named("llvm.mlir.addressof")
};

pub(super) static LINKAGE: ParametricDef = ParametricDef {
    name: "llvm.linkage",
    parse: |parser| {
        parser.expect("<")?;
        let keyword =
            parser.eat_any_keyword(LINKAGES).ok_or_else(|| parser.expected("a linkage"))?;
        parser.expect(">").map(|()| vec![Parameter::Keyword(keyword)])
    },
    print: |printer, parameters| {
        if let [Parameter::Keyword(keyword)] = parameters {
            printer.text("<").text(keyword).text(">");
        }
    },
};

static CONVENTION: Convention = Convention { function: &FUNC, signature, fits: |_, a, b| a == b };

const LINKAGES: &[&str] = &["external", "extern_weak", "internal", "private"];
const LINKAGE_PROPERTY: Property = Property::new(
    "linkage",
    "a linkage",
    |data| matches!(data, AttributeData::Dialect(linkage) if *linkage.def == LINKAGE),
);
const C_CONVENTION: Property = Property::implied("CConv", |_, _| "#llvm.cconv<ccc>".into());
const NAMED_ADDRESS: Property = Property::implied("unnamed_addr", |_, _| "0 : i64".into());
const DEFAULT_VISIBILITY: Property = Property::implied("visibility_", |_, _| "0 : i64".into());

/// `None` unless `function` is an `llvm.func` with a function type.
pub fn signature(ir: &Ir, function: Op) -> Option<Signature> {
    let ty = ir.type_property(function, function::TYPE.name).filter(|_| ir.is(function, &FUNC))?;
    types::signature_of_type(ir, ty)
}

/// Whether a function or a global is defined elsewhere.
pub fn is_declaration(ir: &Ir, op: Op) -> bool {
    ir.body(op).is_none() && ir.property(op, "value").is_none()
}

pub fn is_hot(ir: &Ir, function: Op) -> bool {
    let attributes = ir.property(function, "passthrough").and_then(|list| ir.as_array(list));
    attributes.unwrap_or_default().iter().any(|&item| ir.as_text(item) == Some("hot"))
}

/// The function or the global that `op` refers to.
pub fn symbol_used_by(ir: &Ir, op: Op) -> Option<&str> {
    if ir.is(op, &ADDRESS_OF) { ir.text_property(op, "global_name") } else { ir.used_symbol(op) }
}

/// Without a value, it is defined elsewhere.
pub fn insert_global(
    builder: &mut Builder,
    name: &str,
    linkage: &'static str,
    ty: Type,
    value: Option<Attribute>,
) {
    let mut global = NewOp::new(&GLOBAL)
        .property("sym_name", builder.string_attribute(name))
        .property("linkage", linkage_attribute(builder, linkage))
        .property("global_type", builder.type_attribute(ty))
        .property("addr_space", builder.integer_attribute(0, Type::I32))
        .region(builder.new_region());
    if let Some(value) = value {
        global = global.property("constant", Attribute::UNIT).property("value", value);
    }
    builder.insert(global);
}

pub fn linkage_attribute(ir: &mut Ir, keyword: &'static str) -> Attribute {
    ir.dialect_attribute(&LINKAGE, vec![Parameter::Keyword(keyword)])
}

/// `external`, `extern_weak`, `internal` or `private`.
pub fn linkage(ir: &Ir, op: Op) -> &'static str {
    let linkage = ir.property(op, "linkage");
    match linkage.and_then(|linkage| ir.attribute_parameters(linkage, &LINKAGE)) {
        Some([Parameter::Keyword(keyword)]) => keyword,
        _ => "external",
    }
}

fn verify_global(ir: &Ir, op: Op) -> Verdict {
    let length = |element| types::array_length(ir, ir.type_property(op, "global_type")?, element);
    let fits = match ir.property(op, "value").map(|value| ir.attribute_data(value)) {
        Some(AttributeData::String(text)) => length(Type::I8) == Some(text.len() as u64),
        Some(AttributeData::Dense { ty, .. }) => {
            length(Type::F64).is_some_and(|n| ir.shape(*ty) == Some(&[n]))
        }
        Some(_) => false,
        None => {
            linkage(ir, op) == "external"
                && ir.type_property(op, "global_type").is_some_and(|ty| types::is_pointer(ir, ty))
        }
    };
    let is_constant_if_defined =
        ir.property(op, "constant").is_some() == ir.property(op, "value").is_some();
    let message = "a global must be a constant string or flat array of f64 of its type, \
                   or an external pointer";
    ir.require(op, fits && is_constant_if_defined && ir.body(op).is_none(), message)
}

fn parse_linkage(parser: &mut Parser, draft: &mut Draft) {
    let keyword = parser.eat_any_keyword(LINKAGES).unwrap_or("external");
    draft.set("linkage", linkage_attribute(parser.ir, keyword));
}

fn parse_function(parser: &mut Parser, draft: &mut Draft) -> Parsed<()> {
    parse_linkage(parser, draft);
    let signature = function::parse_name_to_body(parser, draft)?;
    if signature.results.len() > 1 {
        return Err(Diagnostic::error(draft.span, "an `llvm.func` returns at most one value"));
    }
    let ty = types::function_type(parser.ir, &signature);
    draft.set(function::TYPE.name, parser.ir.type_attribute(ty));
    Ok(())
}

fn print_function(printer: &mut Printer, op: Op) {
    let linkage = linkage(printer.ir, op);
    if linkage != "external" {
        printer.text(" ").text(linkage);
    }
    function::print_name_to_body(printer, op, &signature(printer.ir, op).unwrap_or_default());
}

fn parse_global(parser: &mut Parser, draft: &mut Draft) -> Parsed<()> {
    parse_linkage(parser, draft);
    let is_constant = parser.eat("constant");
    draft.set("sym_name", parser.symbol_definition()?);
    parser.expect("(")?;
    let value = is_constant.then(|| parser.attribute()).transpose()?;
    if let Some(value) = value {
        draft.set("constant", Attribute::UNIT);
        draft.set("value", value);
    }
    parser.expect(")")?;
    parser.attributes(draft)?;
    let ty = match value.and_then(|value| parser.ir.as_text(value)).map(str::len) {
        Some(length) if !parser.at(":") => types::array_type(parser.ir, length as u64, Type::I8),
        _ => parser.expect(":").and_then(|()| parser.ty())?,
    };
    draft.set("global_type", parser.ir.type_attribute(ty));
    draft.add_region(parser.ir.new_region());
    Ok(())
}

fn print_global(printer: &mut Printer, op: Op) {
    let ir = printer.ir;
    let value = ir.property(op, "value");
    printer.text(" ").text(linkage(ir, op)).text(if value.is_some() { " constant " } else { " " });
    printer.symbol(ir.symbol_name(op).unwrap_or_default()).text("(");
    if let Some(value) = value {
        printer.attribute(value);
    }
    printer.text(")").attributes(op, " ");
    if let Some(ty) = ir.type_property(op, "global_type")
        && value.is_none_or(|value| ir.as_text(value).is_none())
    {
        printer.text(" : ").ty(ty);
    }
}

fn parse_vararg(parser: &mut Parser, draft: &mut Draft) -> Parsed<()> {
    if parser.eat("vararg") {
        parser.expect("(")?;
        draft.set("var_callee_type", parser.attribute()?);
        parser.expect(")")?;
    }
    Ok(())
}

fn print_vararg(printer: &mut Printer, op: Op) {
    if let Some(ty) = printer.ir.property(op, "var_callee_type") {
        printer.text(" vararg(").attribute(ty).text(")");
    }
}
