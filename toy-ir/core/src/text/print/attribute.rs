//! Attributes, strings and symbols.

use std::borrow::Cow;

use super::Printer;
use crate::text::{is_identifier_part, is_identifier_start};
use crate::{Attribute, AttributeData, Type};

/// Prints the value of a dictionary's entry, given its name.
pub type PrintValue = fn(&mut Printer, &str, Attribute);

pub fn print_plainly(printer: &mut Printer, _name: &str, value: Attribute) {
    printer.attribute(value);
}

impl Printer<'_> {
    pub fn attribute(&mut self, attribute: Attribute) -> &mut Self {
        match self.ir.attribute_data(attribute) {
            AttributeData::Unit => self.text("unit"),
            AttributeData::Integer { value, ty } => self.display(value).text(" : ").ty(*ty),
            AttributeData::Float { bits } => self.float(f64::from_bits(*bits)).text(" : f64"),
            AttributeData::String(text) => self.string(text),
            AttributeData::Symbol(name) => self.symbol(name),
            AttributeData::Type(ty) => self.ty(*ty),
            AttributeData::Array(items) => self
                .text("[")
                .list(items, |printer, &item| _ = printer.attribute_without_default_type(item))
                .text("]"),
            AttributeData::Dictionary(entries) => self.dictionary(entries, print_plainly),
            AttributeData::Dense { ty, elements } => self.dense(*ty, *elements).text(" : ").ty(*ty),
            AttributeData::AffineMap(map) => self.display(map),
            AttributeData::Strided(layout) => self.display(layout),
            AttributeData::Dialect(parametric) => self.parametric("#", parametric),
            AttributeData::Bool(value) => self.display(value),
            AttributeData::Integers { element, values } => {
                self.text("array<").ty(*element).text(if values.is_empty() { "" } else { ": " });
                self.list(values, |printer, value| _ = printer.display(value)).text(">")
            }
            AttributeData::Typed { text, ty } => self.kept_constant(text, *ty).text(" : ").ty(*ty),
            AttributeData::Opaque(text) => {
                let aliases = self.aliases().map(|spellings| &spellings.attribute_aliases);
                self.text(aliases.and_then(|aliases| aliases.get(&attribute)).unwrap_or(text))
            }
        }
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
        print_value: PrintValue,
    ) -> &mut Self {
        self.text("{")
            .list(entries, |printer, (name, value)| printer.entry(name, *value, print_value))
            .text("}")
    }

    pub(super) fn entry(&mut self, name: &str, value: Attribute, print_value: PrintValue) {
        self.name(name);
        if value != Attribute::UNIT {
            print_value(self.text(" = "), name, value);
        }
    }

    /// Bare if it can be, else quoted.
    pub fn name(&mut self, name: &str) -> &mut Self {
        let is_bare = name.bytes().next().is_some_and(is_identifier_start)
            && name.bytes().all(is_identifier_part);
        if is_bare { self.text(name) } else { self.string(name) }
    }

    /// As in an array, where a number is an i64 or an f64 unless it says otherwise.
    pub(super) fn attribute_without_default_type(&mut self, item: Attribute) -> &mut Self {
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
}
