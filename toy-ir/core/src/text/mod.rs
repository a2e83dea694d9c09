//! MLIR's text form, in and out. An op's [`Syntax`] serves both directions.

mod parse;
mod print;

pub use parse::{Argument, Draft, ParseOptions, Parsed, Parser, ValueName, parse_module};
pub use print::{PrintOptions, Printer, RegionStyle, print_module};

use crate::{Op, Type};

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
#[derive(Clone, Copy)]
pub struct Directive {
    pub parse: fn(&mut Parser, &mut Draft) -> Parsed<()>,
    pub print: fn(&mut Printer, Op),
}

fn is_identifier_start(byte: u8) -> bool {
    byte.is_ascii_alphabetic() || byte == b'_'
}

fn is_identifier_part(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'.')
}
