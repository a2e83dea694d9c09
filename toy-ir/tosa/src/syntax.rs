//! The custom form that the ops share.

use ir_core::text::Piece::{Custom, FunctionType, OperandsFrom, Text};
use ir_core::text::{Directive, Draft, Parsed, Parser, Printer, Syntax};
use ir_core::{Attribute, Ir, Op, Parameter};

use crate::attributes::{BARE_PROPERTIES, NAN_MODE};

/// ` %a, %b {nan_mode = IGNORE} : (T, T) -> U`
pub const OPERATOR: Syntax = &[
    Text(" "),
    OperandsFrom(0),
    Custom(Directive { parse: parse_dictionary, print: print_dictionary }),
    Text(" : "),
    FunctionType,
];

fn parse_dictionary(parser: &mut Parser, draft: &mut Draft) -> Parsed<()> {
    parser.attributes_with(draft, |parser, name| {
        match BARE_PROPERTIES.iter().find(|&&(bare, ..)| bare == name) {
            Some((_, def, values)) if !parser.at("#") => {
                let value = values.parse(parser, name)?;
                Ok(parser.ir.dialect_attribute(def, vec![value]))
            }
            _ => parser.attribute(),
        }
    })
}

fn print_dictionary(printer: &mut Printer, op: Op) {
    let nan_mode = printer.ir.property(op, "nan_mode").and_then(|mode| nan_word(printer.ir, mode));
    let default = if nan_mode == Some("PROPAGATE") { "nan_mode" } else { "" };
    // Of the properties that are written bare, the declared ops have only this one.
    printer.attributes_with(op, " ", default, |printer, name, value| {
        match nan_word(printer.ir, value) {
            Some(word) if name == "nan_mode" => printer.text(word),
            _ => printer.attribute(value),
        };
    });
}

fn nan_word(ir: &Ir, attribute: Attribute) -> Option<&'static str> {
    match ir.attribute_parameters(attribute, &NAN_MODE)? {
        [Parameter::Keyword(word)] => Some(word),
        _ => None,
    }
}
