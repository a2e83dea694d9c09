//! The custom forms of functions, calls and returns.

use toy_source::Diagnostic;

use super::{ARGUMENT_ATTRIBUTES, NAME, RESULT_ATTRIBUTES, Signature, TYPE};
use crate::text::{
    Argument, Directive, Draft, Parsed, Parser, Piece, Printer, RegionStyle, Syntax,
};
use crate::{Attribute, Op, Type};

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
pub const RETURN_SYNTAX: Syntax = &[Piece::Attributes, Piece::TypedOperands];

fn parse_function(parser: &mut Parser, draft: &mut Draft) -> Parsed<()> {
    if let Some(visibility) = parser.eat_any_keyword(&["public", "private", "nested"]) {
        draft.set("sym_visibility", parser.ir.string_attribute(visibility));
    }
    let start = parser.here();
    let signature = parse_name_to_body(parser, draft)?;
    if signature.is_variadic {
        return Err(Diagnostic::error(start, "this function cannot take `...`"));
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
        let start = parser.here();
        let name = if parser.at("%") { Some(parser.argument_name()?) } else { None };
        let ty = parser.ty()?;
        signature.inputs.push(ty);
        dictionaries.push(parser.optional_dictionary()?);
        let location = parser.trailing_location(name.map_or(start, |name| name.span))?;
        arguments.extend(name.map(|name| Argument { name, ty, location }));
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
        let Some(body) = body else {
            return print_type(printer, ARGUMENT_ATTRIBUTES.name, index, ty);
        };
        let argument = ir.arguments(body).at(index);
        printer.value(argument).text(": ");
        print_type(printer, ARGUMENT_ATTRIBUTES.name, index, ty);
        printer.location(ir.value_location(argument));
    });
    if signature.is_variadic {
        printer.text(if signature.inputs.is_empty() { "..." } else { ", ..." });
    }
    printer.text(")");

    let dictionaries = ir.property(op, RESULT_ATTRIBUTES.name).and_then(|list| ir.as_array(list));
    if dictionaries.unwrap_or_default().iter().any(|&each| !ir.entries(each).is_empty()) {
        printer.text(" -> (");
        printer.list(signature.results.iter().enumerate(), |printer, (index, &ty)| {
            print_type(printer, RESULT_ATTRIBUTES.name, index, ty);
        });
        printer.text(")");
    } else if !signature.results.is_empty() {
        printer.text(" -> ").result_types(&signature.results);
    }

    printer.attributes_except(op, " attributes ", "sym_visibility");
    if body.is_some() {
        printer.text(" ").region(ir.regions(op)[0], RegionStyle::Body);
    }
}
