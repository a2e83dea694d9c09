//! What the functions, calls and returns of all dialects have in common.

use toy_source::wording::counted;

use crate::text::{
    Argument, Directive, Draft, Parsed, Parser, Piece, Printer, RegionStyle, Syntax,
};
use crate::{Attribute, Block, Builder, Ir, NewOp, Op, OpDef, Property, Type, Verdict};

pub const NAME: Property = Property::string("sym_name");
pub const TYPE: Property = Property::ty("function_type");
pub const ARGUMENT_ATTRIBUTES: Property = Property::array("arg_attrs").optional();
pub const RESULT_ATTRIBUTES: Property = Property::array("res_attrs").optional();
pub const CALLEE: Property = Property::symbol("callee");

/// `private @f(%arg0: T) -> U attributes {...} { ... }`
pub const FUNCTION_SYNTAX: Syntax =
    &[Piece::Custom(Directive { parse: parse_function, print: print_function })];

/// `@f(%0, %1) : (T, T) -> U`
pub const CALL_SYNTAX: Syntax = &[
    Piece::Text(" "),
    Piece::Property("callee"),
    Piece::Text("("),
    Piece::OperandsFrom(0),
    Piece::Text(")"),
    Piece::Attributes,
    Piece::Text(" : "),
    Piece::FunctionType,
];

/// `%0 : T`, or nothing.
pub const RETURN_SYNTAX: Syntax = &[Piece::TypedOperands, Piece::Attributes];

/// A function's type, however its dialect stores it.
#[derive(Clone, Default, PartialEq)]
pub struct Signature {
    pub inputs: Vec<Type>,
    pub results: Vec<Type>,
    pub is_variadic: bool,
}

impl Signature {
    /// For a function whose `function_type` is a builtin one.
    pub fn of(ir: &Ir, function: Op) -> Option<Signature> {
        let (inputs, results) = ir.signature(ir.type_property(function, TYPE.name)?)?;
        Some(Signature { inputs: inputs.to_vec(), results: results.to_vec(), is_variadic: false })
    }
}

/// Inserts a function of type `ty` with the given body, or with none.
pub fn insert_function(
    builder: &mut Builder,
    def: &'static OpDef,
    name: &str,
    ty: Type,
    body: Option<Block>,
) -> Op {
    let region = builder.new_region();
    body.into_iter().for_each(|body| builder.append_block(region, body));
    let (name, ty) = (builder.string_attribute(name), builder.type_attribute(ty));
    builder.insert(NewOp::new(def).property(NAME.name, name).property(TYPE.name, ty).region(region))
}

/// Checks a function against its type, which is `None` if the property is of the wrong kind.
pub fn verify_function(ir: &Ir, op: Op, signature: Option<Signature>) -> Verdict {
    let Some(Signature { inputs, results, .. }) = signature else {
        return Err(ir.error(op, "this function's `function_type` is not a function type"));
    };
    if ir.body(op).is_some_and(|body| !ir.argument_types(body).eq(inputs.iter().copied())) {
        return Err(ir.error(op, "this function's first block does not take what its type says"));
    }
    if ir.annotation(op, "sym_visibility").is_some()
        && !matches!(ir.visibility(op), Some("public" | "private" | "nested"))
    {
        return Err(ir.error(op, "the visibility must be `public`, `private` or `nested`"));
    }
    for (name, count) in
        [(ARGUMENT_ATTRIBUTES.name, inputs.len()), (RESULT_ATTRIBUTES.name, results.len())]
    {
        let list = ir.property(op, name).and_then(|list| ir.as_array(list));
        if list.is_some_and(|list| list.len() != count) {
            return Err(ir.error(op, format!("`{name}` must have {}", counted(count, "item"))));
        }
    }
    Ok(())
}

/// Whether a value of one type may be passed where the other is declared.
pub type Compatible = fn(&Ir, Type, Type) -> bool;

pub const IDENTICAL: Compatible = |_, a, b| a == b;

pub fn verify_call(
    ir: &Ir,
    call: Op,
    callee: Op,
    signature: Signature,
    fits: Compatible,
) -> Verdict {
    let Signature { inputs, results, is_variadic } = signature;
    let name = ir.symbol_name(callee).unwrap_or_default();
    let passed = ir.operand_types(call).take(if is_variadic { inputs.len() } else { usize::MAX });
    let fault = (difference(ir, "argument", &inputs, passed, fits))
        .map(|(wanted, found)| format!("`@{name}` takes {wanted}, but this call passes {found}"))
        .or_else(|| {
            let (wanted, found) = difference(ir, "value", &results, ir.result_types(call), fits)?;
            Some(format!("`@{name}` returns {wanted}, but this call expects {found}"))
        });
    fault.map_or(Ok(()), |fault| Err(ir.error(call, fault).label(ir.span(callee), "defined here")))
}

/// `signature_of` gives `None` for an op that this kind of return may not be in.
pub fn verify_return(
    ir: &Ir,
    op: Op,
    signature_of: fn(&Ir, Op) -> Option<Signature>,
    fits: Compatible,
) -> Verdict {
    let function = ir.parent_op(op);
    let Some((function, signature)) = function.and_then(|f| Some((f, signature_of(ir, f)?))) else {
        let (name, dialect) = (ir.name(op), ir.name(op).split('.').next().unwrap_or_default());
        return Err(ir.error(op, format!("`{name}` must be directly inside a `{dialect}.func`")));
    };
    match difference(ir, "value", &signature.results, ir.operand_types(op), fits) {
        None => Ok(()),
        Some((wanted, found)) => Err(ir
            .error(op, format!("this returns {found}, but the function is declared with {wanted}"))
            .label(ir.span(function), "declared here")),
    }
}

/// The first way in which two lists of types differ, as what is wanted and what is found.
fn difference(
    ir: &Ir,
    noun: &str,
    wanted: &[Type],
    found: impl ExactSizeIterator<Item = Type>,
    fits: Compatible,
) -> Option<(String, String)> {
    if wanted.len() != found.len() {
        return Some((counted(wanted.len(), noun), counted(found.len(), noun)));
    }
    let (&wanted, found) = wanted.iter().zip(found).find(|&(&a, b)| !fits(ir, a, b))?;
    Some((format!("`{}`", ir.spell_type(wanted)), format!("`{}`", ir.spell_type(found))))
}

fn parse_function(parser: &mut Parser, draft: &mut Draft) -> Parsed<()> {
    if let Some(visibility) = parser.eat_any_keyword(&["public", "private", "nested"]) {
        draft.set("sym_visibility", parser.ir.string_attribute(visibility));
    }
    let start = parser.here();
    let signature = parse_name_to_body(parser, draft)?;
    if signature.is_variadic {
        return Err(toy_source::Diagnostic::error(start, "this function cannot take `...`"));
    }
    let ty = parser.ir.function_type(signature.inputs, signature.results);
    draft.set(TYPE.name, parser.ir.type_attribute(ty));
    Ok(())
}

fn print_function(printer: &mut Printer, op: Op) {
    if let Some(visibility) = printer.ir.visibility(op) {
        printer.text(" ").text(visibility);
    }
    print_name_to_body(printer, op, &Signature::of(printer.ir, op).unwrap_or_default());
}

/// Reads a function from its `@name` on. The caller stores the type.
pub fn parse_name_to_body(parser: &mut Parser, draft: &mut Draft) -> Parsed<Signature> {
    let name = parser.symbol_definition()?;
    draft.set(NAME.name, name);

    let mut signature = Signature::default();
    let (mut arguments, mut dictionaries) = (Vec::new(), Vec::new());
    parser.list("(", ")", |parser| {
        if parser.eat("...") {
            signature.is_variadic = true;
            return Ok(());
        }
        let name = if parser.at("%") { Some(parser.argument_name()?) } else { None };
        let ty = parser.ty()?;
        signature.inputs.push(ty);
        dictionaries.push(parser.optional_dictionary()?);
        if let Some(name) = name {
            arguments.push(Argument { name, ty, location: parser.trailing_location(name.span)? });
        }
        Ok(())
    })?;
    set_dictionaries(parser, draft, ARGUMENT_ATTRIBUTES.name, std::mem::take(&mut dictionaries));

    if parser.eat("->") {
        if parser.at("(") {
            parser.list("(", ")", |parser| {
                signature.results.push(parser.ty()?);
                dictionaries.push(parser.optional_dictionary()?);
                Ok(())
            })?;
        } else {
            signature.results.push(parser.ty()?);
        }
    }
    set_dictionaries(parser, draft, RESULT_ATTRIBUTES.name, dictionaries);

    parser.attributes_with_keyword(draft)?;
    if parser.at("{") {
        parser.body(draft, arguments)?;
    } else {
        draft.add_region(parser.ir.new_region());
    }
    Ok(signature)
}

fn set_dictionaries(
    parser: &mut Parser,
    draft: &mut Draft,
    name: &'static str,
    all: Vec<Attribute>,
) {
    if all.iter().any(|&dictionary| dictionary != Attribute::EMPTY_DICTIONARY) {
        draft.set(name, parser.ir.array_attribute(all));
    }
}

pub fn print_name_to_body(printer: &mut Printer, op: Op, signature: &Signature) {
    let ir = printer.ir;
    let body = ir.body(op);
    let print_type = |printer: &mut Printer, property: &str, index: usize, ty: Type| {
        printer.ty(ty);
        let dictionary = ir.property(op, property).and_then(|list| ir.as_array(list)?.get(index));
        if let Some(&dictionary) = dictionary.filter(|&&d| !ir.entries(d).is_empty()) {
            printer.text(" ").attribute(dictionary);
        }
    };

    printer.text(" ").symbol(ir.symbol_name(op).unwrap_or_default()).text("(");
    printer.list(signature.inputs.iter().enumerate(), |printer, (index, &ty)| {
        let argument = body.map(|body| ir.arguments(body).at(index));
        argument.into_iter().for_each(|argument| _ = printer.value(argument).text(": "));
        print_type(printer, ARGUMENT_ATTRIBUTES.name, index, ty);
        argument.into_iter().for_each(|argument| printer.location(ir.value_location(argument)));
    });
    if signature.is_variadic {
        printer.text(if signature.inputs.is_empty() { "..." } else { ", ..." });
    }
    printer.text(")");

    if ir.property(op, RESULT_ATTRIBUTES.name).is_some() {
        printer.text(" -> (").list(
            signature.results.iter().enumerate(),
            |printer, (index, &ty)| {
                print_type(printer, RESULT_ATTRIBUTES.name, index, ty);
            },
        );
        printer.text(")");
    } else if !signature.results.is_empty() {
        printer.text(" -> ").result_types(&signature.results);
    }

    printer.attributes_except(op, " attributes ", "sym_visibility");
    if body.is_some() {
        printer.text(" ").region(ir.regions(op)[0], RegionStyle::Body);
    }
}
