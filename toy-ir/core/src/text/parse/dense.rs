//! `dense<...>` and `sparse<...>` constants. A plain tensor of f64 is read straight into a flat
//! buffer. Any other is checked, and kept as text.

use toy_source::Diagnostic;
use toy_source::wording::{counted, spell_shape};

use super::skip::Slashes;
use super::{Parsed, Parser};
use crate::{Attribute, AttributeData, Extent, Shape, Type, TypeData};

/// How the elements of a literal were laid out.
enum Layout {
    Empty,
    /// In brackets. One element without any fills every shape.
    Nested(Shape),
    /// This many, in a hex string.
    Packed(usize),
}

impl<'s> Parser<'_, 's> {
    /// `dense<...>` for a type that is known from elsewhere: a ranked tensor of f64.
    pub fn dense_of_type(&mut self, ty: Type) -> Parsed<Attribute> {
        let start = self.position;
        self.expect("dense <")?;
        let mut bits = Vec::new();
        let layout = if self.at("\"") {
            self.packed(size_of::<f64>(), |bytes| {
                bits.extend(bytes.as_chunks().0.iter().copied().map(u64::from_le_bytes));
            })?
        } else {
            self.bracketed(&mut |parser| {
                parser.number_of_type(Type::F64).map(|number| bits.push(number.as_f64().to_bits()))
            })?
        };
        self.expect(">")?;
        self.check_layout(start, layout, self.ir.shape(ty).unwrap_or_default())?;
        Ok(self.ir.dense_attribute_of_bits(ty, bits))
    }

    /// `dense<...> : type`, `sparse<...> : type` or `dense_resource<name> : type`
    pub(super) fn elements(&mut self, keyword: &str) -> Parsed<Attribute> {
        // The type says how to read the elements, but comes after them.
        let start = self.position;
        self.expect(keyword)?;
        self.balanced(Slashes::Comment)?;
        let text = self.text_since(start);
        self.expect(":")?;
        let type_start = self.position;
        let ty = self.ty()?;
        let end = self.previous_end;
        let type_span = self.since(type_start);

        self.jump_to(start);
        let is_plain = matches!(
            self.ir.type_data(ty),
            TypeData::Tensor { shape: Some(_), element: Type::F64 }
        );
        let attribute = if keyword == "dense" && is_plain {
            self.dense_of_type(ty)?
        } else {
            // Only its dialect knows the shape of a type that is kept as text.
            let is_unknown = matches!(self.ir.type_data(ty), TypeData::Opaque(_));
            if keyword != "dense_resource" && !is_unknown {
                let message = "the type of a constant must have a fixed shape";
                let (shape, element) =
                    self.constant_shape(ty).ok_or_else(|| Diagnostic::error(type_span, message))?;
                self.check_elements(keyword, &shape, element)?;
            }
            self.ir.intern_attribute(AttributeData::Typed { text: text.into(), ty })
        };
        self.jump_to(end);
        Ok(attribute)
    }

    fn constant_shape(&self, ty: Type) -> Option<(Shape, Type)> {
        let shaped = self.ir.shaped(ty)?;
        let least = |extent| match extent {
            Extent::Fixed(extent) | Extent::Scalable(extent) => Some(extent),
            Extent::Dynamic => None,
        };
        Some((shaped.extents?.into_iter().map(least).collect::<Option<_>>()?, shaped.element))
    }

    fn check_elements(&mut self, keyword: &str, shape: &[u64], element: Type) -> Parsed<()> {
        let start = self.position;
        self.expect(keyword)?;
        self.expect("<")?;
        if keyword == "sparse" && !self.at(">") {
            self.literal(Type::I64)?;
            self.expect(",")?;
        }
        let layout = self.literal(element)?;
        self.expect(">")?;
        if keyword == "sparse" { Ok(()) } else { self.check_layout(start, layout, shape) }
    }

    fn literal(&mut self, element: Type) -> Parsed<Layout> {
        let (part, is_complex) = match *self.ir.type_data(element) {
            TypeData::Complex(part) => (part, true),
            _ => (element, false),
        };
        match self.ir.scalar(part) {
            None => self.bracketed(&mut |parser| parser.raw_string().map(drop)),
            // Booleans are packed eight to a byte, so their number cannot be told.
            Some(scalar) if self.at("\"") && scalar.bits <= 1 => {
                self.packed(1, |_| {}).map(|_| Layout::Nested(Shape::new()))
            }
            Some(scalar) if self.at("\"") => {
                self.packed(scalar.bytes() * if is_complex { 2 } else { 1 }, |_| {})
            }
            Some(_) if is_complex => self.bracketed(&mut |parser| {
                for (before, after) in [("(", ""), (",", ")")] {
                    parser.expect(before)?;
                    parser.number_of_type(part)?;
                    parser.expect(after)?;
                }
                Ok(())
            }),
            Some(_) => self.bracketed(&mut |parser| parser.number_of_type(part).map(drop)),
        }
    }

    fn bracketed(&mut self, element: &mut impl FnMut(&mut Self) -> Parsed<()>) -> Parsed<Layout> {
        if self.at(">") { Ok(Layout::Empty) } else { self.rows(element).map(Layout::Nested) }
    }

    /// Gives the shape of what it read.
    fn rows(&mut self, element: &mut impl FnMut(&mut Self) -> Parsed<()>) -> Parsed<Shape> {
        if !self.at("[") {
            return element(self).map(|()| Shape::new());
        }
        let mut inner: Option<Shape> = None;
        let entries = self.nested(|parser| {
            parser.list("[", "]", |parser| {
                // Nearly every entry is an element like the one before.
                if inner.as_ref().is_some_and(Shape::is_empty) && !parser.at("[") {
                    return element(parser);
                }
                let start = parser.position;
                let shape = parser.rows(element)?;
                if *inner.get_or_insert_with(|| shape.clone()) == shape {
                    return Ok(());
                }
                let message = "this constant is ragged: this entry is not shaped like the first";
                Err(Diagnostic::error(parser.since(start), message))
            })
        })?;
        Ok(std::iter::once(entries.len() as u64).chain(inner.unwrap_or_default()).collect())
    }

    /// A string of hex digits for elements of `size` bytes. `take` gets the bytes a few kilobytes at
    /// a time, so that they stay in the cache.
    fn packed(&mut self, size: usize, mut take: impl FnMut(&[u8])) -> Parsed<Layout> {
        let start = self.position;
        let digits = self.raw_string()?.strip_prefix("0x");
        let whole =
            digits.map(str::as_bytes).filter(|digits| digits.len().is_multiple_of(2 * size));
        let layout = whole.and_then(|digits| {
            for run in digits.chunks(1 << 14) {
                // The decoder would skip a second `0x`.
                take(&const_hex::decode(run).ok().filter(|bytes| 2 * bytes.len() == run.len())?);
            }
            Some(Layout::Packed(digits.len() / (2 * size)))
        });
        layout.ok_or_else(|| {
            let message = format!("expected `0x` and then {} hex digits for each number", 2 * size);
            Diagnostic::error(self.since(start), message)
        })
    }

    fn check_layout(&self, start: usize, layout: Layout, shape: &[u64]) -> Parsed<()> {
        let count = shape.iter().fold(1u64, |count, &extent| count.saturating_mul(extent));
        let found = match layout {
            Layout::Empty if count != 0 => "no numbers".to_owned(),
            Layout::Packed(found) if found != 1 && found as u64 != count => {
                counted(found, "number")
            }
            Layout::Nested(found) if !found.is_empty() && found[..] != *shape => {
                format!("the shape {}", spell_shape(&found))
            }
            _ => return Ok(()),
        };
        let message =
            format!("this constant has {found}, but its type says {}", spell_shape(shape));
        Err(Diagnostic::error(self.since(start), message))
    }
}
