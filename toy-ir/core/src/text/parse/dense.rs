//! `dense<...>` constants, read straight into a flat buffer.

use toy_source::wording::{counted, spell_shape};
use toy_source::{Diagnostic, Span};

use super::{Parsed, Parser};
use crate::{Attribute, Shape, Type, TypeData};

impl Parser<'_, '_> {
    /// `dense<...>` for a type that is known from elsewhere: a ranked tensor of f64.
    pub fn dense_of_type(&mut self, ty: Type) -> Parsed<Attribute> {
        let start = self.position;
        let count = self.ir.element_count(ty);
        self.expect("dense <")?;
        let mut numbers = Vec::new();
        let misfit = match self.peek() {
            b'>' => (count != Some(0)).then(|| "no numbers".to_owned()),
            b'"' => {
                numbers = self.hex_numbers()?;
                let fits = numbers.len() == 1 || Some(numbers.len() as u64) == count;
                (!fits).then(|| counted(numbers.len(), "number"))
            }
            _ => {
                let shape = self.nested_numbers(&mut numbers)?;
                let fits = shape.is_empty() || Some(&shape[..]) == self.ir.shape(ty);
                (!fits).then(|| format!("the shape {}", spell_shape(&shape)))
            }
        };
        self.expect(">")?;
        if let Some(found) = misfit {
            let wanted = spell_shape(self.ir.shape(ty).unwrap_or_default());
            let message = format!("this constant has {found}, but its type says {wanted}");
            return Err(Diagnostic::error(self.since(start), message));
        }
        Ok(self.ir.dense_attribute(ty, &numbers))
    }

    /// `None` if the elements are not f64, and so have been skipped.
    pub(super) fn dense(&mut self) -> Parsed<Option<Attribute>> {
        // The type says how to read the numbers, but comes after them.
        let start = self.position;
        self.expect("dense")?;
        self.balanced()?;
        self.expect(":")?;
        let ty = self.ty()?;
        if !matches!(self.ir.type_data(ty), TypeData::Tensor { shape: Some(_), element: Type::F64 })
        {
            return Ok(None);
        }
        let end = self.previous_end;
        self.jump_to(start);
        let attribute = self.dense_of_type(ty)?;
        self.jump_to(end);
        Ok(Some(attribute))
    }

    /// Appends to `numbers`, and gives the shape of what it read.
    fn nested_numbers(&mut self, numbers: &mut Vec<f64>) -> Parsed<Shape> {
        let start = self.position;
        if !self.at("[") {
            let spelling = self.number()?;
            numbers.push(float_value(spelling, self.since(start))?);
            return Ok(Shape::new());
        }
        let mut inner: Option<Shape> = None;
        let entries = self.nested(|parser| {
            parser.list("[", "]", |parser| {
                let start = parser.position;
                let shape = parser.nested_numbers(numbers)?;
                if *inner.get_or_insert_with(|| shape.clone()) == shape {
                    return Ok(());
                }
                let message = "this constant is ragged: this entry is not shaped like the first";
                Err(Diagnostic::error(parser.since(start), message))
            })
        })?;
        Ok(std::iter::once(entries.len() as u64).chain(inner.unwrap_or_default()).collect())
    }

    fn hex_numbers(&mut self) -> Parsed<Vec<f64>> {
        let start = self.position;
        let bytes =
            self.raw_string()?.strip_prefix("0x").and_then(|digits| const_hex::decode(digits).ok());
        match bytes.as_deref().map(<[u8]>::as_chunks) {
            Some((numbers, [])) => Ok(numbers.iter().copied().map(f64::from_le_bytes).collect()),
            _ => Err(Diagnostic::error(
                self.since(start),
                "expected `0x` and then 16 hex digits for each number",
            )),
        }
    }
}

/// Hex digits are the bits of the number.
pub fn float_value(spelling: &str, span: Span) -> Parsed<f64> {
    let value = match spelling.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok().map(f64::from_bits),
        None => spelling.parse().ok(),
    };
    value.ok_or_else(|| Diagnostic::error(span, format!("`{spelling}` is not a number")))
}
