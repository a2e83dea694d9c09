//! MLIR's text form, in and out. An op's [`Syntax`] serves both directions.

mod literal;
mod parse;
mod position;
mod print;

pub(crate) use parse::symbols_in;
pub use parse::{Argument, Draft, ParseOptions, Parsed, Parser, ValueName, parse_module};
pub use position::{FilePosition, call_stack};
pub use print::{
    PrintOptions, Printer, RegionStyle, print_module, print_module_tracking, spell_op,
};

use rustc_hash::FxHashMap;

use crate::{Attribute, Op, Type};

/// What follows an op's name in its custom form.
pub type Syntax = &'static [Piece];

/// Operands, and their types, are listed in ascending order.
#[derive(Clone, Copy)]
pub enum Piece {
    /// Printed as it is. When reading, spaces only separate tokens.
    Text(&'static str),
    Operand(usize),
    /// The remaining operands, with commas.
    OperandsFrom(usize),
    /// ` %a, %b : T, U`, or nothing if there are no operands.
    TypedOperands,
    OperandType(usize),
    /// The type of the next operand, which is not written because it is always this.
    ImpliedOperandType(Type),
    ResultType,
    /// One or more, with commas.
    ResultTypes,
    /// The one type of the remaining operands and the result.
    SharedType,
    /// `(operand types) -> result types`
    FunctionType,
    Property(&'static str),
    /// A property that is an i64, without its type.
    Integer(&'static str),
    /// A property that is a number or a tensor, and so gives the result its type.
    TypedValue(&'static str),
    /// ` {name = value}`, or nothing.
    Attributes,
    Custom(Directive),
}

/// A part of an op's syntax that needs code.
///
/// ```
/// use ir_core::text::{Directive, ParseOptions, Piece, PrintOptions, parse_module, print_module};
/// use ir_core::{Dialect, OpDef, Property, Source, Type};
///
/// const DURATION: Directive = Directive {
///     parse: |parser, draft| {
///         let seconds = parser.integer()?;
///         draft.set("seconds", parser.ir.integer_attribute(seconds, Type::I64));
///         parser.expect("s")
///     },
///     print: |printer, op| {
///         let seconds = printer.ir.integer_property(op, "seconds").unwrap_or_default();
///         printer.display(seconds).text("s");
///     },
/// };
/// static WAIT: OpDef = OpDef {
///     properties: &[Property::integer("seconds")],
///     syntax: Some(&[Piece::Text(" for "), Piece::Custom(DURATION)]),
///     ..OpDef::named("time.wait")
/// };
/// static DIALECTS: &[&Dialect] = &[&Dialect { ops: &[&WAIT], ..Dialect::named("time") }];
///
/// let source = Source::decode("input.mlir", b"time.wait for 90 s");
/// let options = ParseOptions { dialects: DIALECTS, allow_unregistered: false };
/// let module = parse_module(&source, options).unwrap();
/// let mut text = Vec::new();
/// print_module(&module, &source, PrintOptions::default(), &mut text).unwrap();
/// assert_eq!(text, b"module {\n  time.wait for 90s\n}\n");
/// ```
#[derive(Clone, Copy)]
pub struct Directive {
    pub parse: fn(&mut Parser, &mut Draft) -> Parsed<()>,
    pub print: fn(&mut Printer, Op),
}

/// How the input spelled things, where the IR does not tell. The tool that wrote it may know the
/// dialects better than we do, or not at all, so what no pass has changed goes back as it came.
#[derive(Default)]
pub(crate) struct Spellings {
    /// For what is kept as text: written out at each use, it could dwarf the input.
    attribute_aliases: FxHashMap<Attribute, Box<str>>,
    type_aliases: FxHashMap<Type, Box<str>>,
    /// Whether text that is kept as written has an alias inside it, which cannot be written out.
    has_inner_aliases: bool,
    generic_ops: FxHashMap<Op, WrittenDictionaries>,
}

/// Of a generic op that left out a property with a default, or had one among its attributes.
#[derive(Clone, Copy)]
struct WrittenDictionaries {
    properties: Option<Attribute>,
    attributes: Attribute,
    /// The op's properties and attributes once it had been read.
    read_as: (Attribute, Attribute),
}

/// Listing all the calls that an op was inlined through would make a dump grow as the square of
/// the call depth, and too deeply nested to read back.
const MAX_CALL_SITES: usize = 32;

/// What stands for the text of a location among the parts of a fused one.
fn fused_parts(location: &str) -> &str {
    location.strip_circumfix("fused[", "]").unwrap_or(location)
}

fn is_identifier_start(byte: u8) -> bool {
    byte.is_ascii_alphabetic() || byte == b'_'
}

fn is_identifier_part(byte: u8) -> bool {
    matches!(byte, b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'$' | b'.')
}
