//! Numbers, checked against their types.

use std::num::IntErrorKind;

use toy_source::{Diagnostic, Span};

use super::{Parsed, Parser};
use crate::{AttributeData, Scalar, ScalarKind, Type};

/// A number as far as the IR can hold it.
#[derive(Clone, Copy)]
pub enum Number {
    Integer(i128),
    Float(f64),
    /// A float that was written as its bits.
    Bits(u128),
    /// An integer of more than 127 bits.
    Wide,
}

impl Number {
    /// `None` if `spelling` is no number of the type `scalar`.
    pub fn read(spelling: &str, scalar: Scalar) -> Option<Number> {
        let is_negative = spelling.starts_with('-');
        let unsigned = spelling.strip_prefix('-').unwrap_or(spelling);
        let hex_digits = unsigned.strip_prefix("0x");
        if scalar.kind == ScalarKind::Float {
            let Some(digits) = hex_digits else { return spelling.parse().ok().map(Number::Float) };
            let bits = u128::from_str_radix(digits, 16).ok()?;
            let fits = !is_negative && 128 - bits.leading_zeros() <= scalar.bits;
            return fits.then_some(Number::Bits(bits));
        }
        let magnitude = match (spelling, hex_digits) {
            ("true" | "false", _) if scalar.bits == 1 => Ok(i128::from(spelling == "true")),
            (_, Some(digits)) => i128::from_str_radix(digits, 16),
            (_, None) => unsigned.parse(),
        };
        match magnitude {
            Ok(magnitude) => {
                let value = if is_negative { -magnitude } else { magnitude };
                scalar.holds(value).then_some(Number::Integer(value))
            }
            Err(error) if *error.kind() == IntErrorKind::PosOverflow && scalar.bits > 127 => {
                Some(Number::Wide)
            }
            Err(_) => None,
        }
    }

    /// For a number that was read as an f64.
    pub fn as_f64(self) -> f64 {
        match self {
            Number::Bits(bits) => f64::from_bits(bits as u64),
            Number::Float(number) => number,
            Number::Integer(_) | Number::Wide => unreachable!("floats are not read as integers"),
        }
    }
}

impl Parser<'_, '_> {
    /// One element of a list of `ty`.
    pub(super) fn number_of_type(&mut self, ty: Type) -> Parsed<Number> {
        let start = self.position;
        let spelling = match self.peek() {
            b't' | b'f' => self.eat_any_keyword(&["true", "false"]),
            _ => None,
        };
        let spelling = spelling.map_or_else(|| self.number(), Ok)?;
        self.check_number(spelling, self.since(start), ty)
    }

    /// `1`, `1.5` or `0x7F : i8`
    pub(super) fn number_attribute(&mut self) -> Parsed<AttributeData> {
        let start = self.position;
        let spelling = self.number()?;
        let span = self.since(start);
        let default = if spelling.contains('.') { Type::F64 } else { Type::I64 };
        let ty = self.optional_type()?.unwrap_or(default);
        Ok(match self.check_number(spelling, span, ty)? {
            number if ty == Type::F64 => AttributeData::Float { bits: number.as_f64().to_bits() },
            Number::Integer(value) if let Ok(value) = value.try_into() => {
                AttributeData::Integer { value, ty }
            }
            _ => AttributeData::Typed { text: spelling.into(), ty },
        })
    }

    /// `array<i32: 1, 2>`. `None` for an array of anything but integers, which is kept as text.
    pub(super) fn number_array(&mut self) -> Parsed<Option<AttributeData>> {
        self.expect("array <")?;
        let start = self.position;
        let element = self.ty()?;
        let Some(scalar) = self.ir.scalar(element) else {
            return Err(Diagnostic::error(self.since(start), "an `array` holds only numbers"));
        };
        let mut values = (scalar.kind != ScalarKind::Float && scalar.bits > 1).then(Vec::new);
        if self.eat(":") {
            self.separated(|parser| {
                match (parser.number_of_type(element)?, &mut values) {
                    (Number::Integer(value), Some(values)) if let Ok(value) = value.try_into() => {
                        values.push(value);
                    }
                    _ => values = None,
                }
                Ok(())
            })?;
        }
        self.expect(">")?;
        Ok(values.map(|values| AttributeData::Integers { element, values }))
    }

    fn check_number(&self, spelling: &str, span: Span, ty: Type) -> Parsed<Number> {
        self.ir.scalar(ty).and_then(|scalar| Number::read(spelling, scalar)).ok_or_else(|| {
            let ty = self.ir.spell_type(ty);
            Diagnostic::error(span, format!("`{spelling}` is not a number of type `{ty}`"))
        })
    }
}
