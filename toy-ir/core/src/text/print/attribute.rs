//! Attributes, strings and symbols.

use std::borrow::Cow;

use super::Printer;
use crate::text::{is_identifier_part, is_identifier_start};
use crate::{AffineMap, Attribute, AttributeData, Elements, Subscript, Type};

/// A dense constant with more elements than this is written as a hex string.
const MOST_DECIMAL_ELEMENTS: usize = 100;

impl Printer<'_> {
    pub fn attribute(&mut self, attribute: Attribute) -> &mut Self {
        match self.ir.attribute_data(attribute) {
            AttributeData::Unit => self.text("unit"),
            AttributeData::Integer { value, ty } => self.display(value).text(" : ").ty(*ty),
            AttributeData::Float { bits } => self.float(f64::from_bits(*bits)).text(" : f64"),
            AttributeData::String(text) => self.string(text),
            AttributeData::Symbol(name) => self.symbol(name),
            AttributeData::Type(ty) => self.ty(*ty),
            AttributeData::Array(items) => {
                self.text("[").list(items, |printer, &item| _ = printer.array_item(item)).text("]")
            }
            AttributeData::Dictionary(entries) => self.dictionary(entries),
            AttributeData::Dense { ty, elements } => self.dense(*ty, *elements).text(" : ").ty(*ty),
            AttributeData::AffineMap(map) => self.affine_map(map),
            AttributeData::Dialect(parametric) => self.parametric("#", parametric),
            AttributeData::Opaque(text) => self.text(text),
        }
    }

    /// `dense<...>`, without the type.
    pub fn dense(&mut self, ty: Type, elements: Elements) -> &mut Self {
        let mut numbers = self.ir.numbers(elements);
        self.text("dense<");
        match numbers.len() {
            0 => {}
            1 => self.nested_numbers(&[], &mut numbers),
            2..=MOST_DECIMAL_ELEMENTS => {
                self.nested_numbers(self.ir.shape(ty).unwrap_or_default(), &mut numbers);
            }
            _ => {
                self.text("\"0x");
                let mut digits = const_hex::Buffer::<8>::new();
                for number in numbers {
                    self.text(digits.format_upper(&number.to_le_bytes())).flush_if_full();
                }
                self.text("\"");
            }
        }
        self.text(">")
    }

    pub fn symbol(&mut self, name: &str) -> &mut Self {
        self.text("@").name(name)
    }

    pub fn string(&mut self, text: &str) -> &mut Self {
        self.text("\"");
        for byte in text.bytes() {
            match byte {
                b'\\' => self.buffer.push_str("\\\\"),
                b' '..=b'~' if byte != b'"' => self.buffer.push(char::from(byte)),
                _ => _ = self.display(format_args!("\\{byte:02X}")),
            }
        }
        self.text("\"")
    }

    pub(super) fn dictionary<'e>(
        &mut self,
        entries: impl IntoIterator<Item = &'e (Cow<'static, str>, Attribute)>,
    ) -> &mut Self {
        self.text("{").list(entries, |printer, (name, value)| printer.entry(name, *value)).text("}")
    }

    pub(super) fn entry(&mut self, name: &str, value: Attribute) {
        self.name(name);
        if value != Attribute::UNIT {
            self.text(" = ").attribute(value);
        }
    }

    /// Bare if it can be, else quoted.
    fn name(&mut self, name: &str) -> &mut Self {
        let is_bare = name.bytes().next().is_some_and(is_identifier_start)
            && name.bytes().all(is_identifier_part);
        if is_bare { self.text(name) } else { self.string(name) }
    }

    /// In an array, the default type of a number is left out.
    fn array_item(&mut self, item: Attribute) -> &mut Self {
        match *self.ir.attribute_data(item) {
            AttributeData::Integer { value, ty: Type::I64 } => self.display(value),
            AttributeData::Float { bits } => {
                let start = self.buffer.len();
                self.float(f64::from_bits(bits));
                // Alone, hex digits would read back as an integer.
                self.text(if self.buffer[start..].starts_with("0x") { " : f64" } else { "" })
            }
            _ => self.attribute(item),
        }
    }

    fn nested_numbers(&mut self, shape: &[u64], numbers: &mut impl Iterator<Item = f64>) {
        match shape.split_first() {
            Some((&extent, inner)) => {
                self.text("[").list(0..extent, |printer, _| printer.nested_numbers(inner, numbers));
                self.text("]");
            }
            None => numbers.next().into_iter().for_each(|number| _ = self.float(number)),
        }
    }

    fn affine_map(&mut self, map: &AffineMap) -> &mut Self {
        self.text("affine_map<(")
            .list(0..map.dimensions, |p, index| _ = p.text("d").display(index));
        self.text(") -> (").list(&map.results, |printer, result| match result {
            Subscript::Variable(index) => _ = printer.text("d").display(index),
            Subscript::Constant(constant) => _ = printer.display(constant),
        });
        self.text(")>")
    }
}
