//! Attributes. Those that no pass looks into are kept as text.

use rustc_hash::FxHashMap;
use toy_source::Diagnostic;

use super::alias::Aliased;
use super::dense::float_value;
use super::{Parsed, Parser};
use crate::{AffineMap, Attribute, AttributeData, Entries, Subscript, Type, TypeData};

impl Parser<'_, '_> {
    pub fn attribute(&mut self) -> Parsed<Attribute> {
        self.nested(|parser| {
            let start = parser.position;
            match parser.understood_attribute()? {
                Some(attribute) => Ok(attribute),
                None => {
                    let text = parser.kept_text(start).into();
                    Ok(parser.ir.intern_attribute(AttributeData::Opaque(text)))
                }
            }
        })
    }

    /// The empty dictionary if none is next.
    pub fn optional_dictionary(&mut self) -> Parsed<Attribute> {
        if self.at("{") { self.attribute() } else { Ok(Attribute::EMPTY_DICTIONARY) }
    }

    /// `@name`, as the string for `sym_name`.
    pub fn symbol_definition(&mut self) -> Parsed<Attribute> {
        self.expect("@")?;
        let name = self.name()?;
        Ok(self.ir.string_attribute(&name))
    }

    /// `{name = value, flag}`
    pub(super) fn entries(&mut self) -> Parsed<Entries> {
        let mut seen = FxHashMap::default();
        self.list("{", "}", |parser| {
            let start = parser.position;
            let name = parser.name()?;
            let span = parser.since(start);
            if let Some(first) = seen.insert(name.clone(), span) {
                return Err(Diagnostic::redefinition("attribute", &name, span, first));
            }
            Ok((name.into(), if parser.eat("=") { parser.attribute()? } else { Attribute::UNIT }))
        })
    }

    /// `None` if the attribute has been skipped, to be kept as text.
    fn understood_attribute(&mut self) -> Parsed<Option<Attribute>> {
        match self.alias_use(b'#')? {
            Some(Aliased::Attribute(attribute)) => return Ok(Some(attribute)),
            Some(_) => return Ok(None),
            None => {}
        }
        let data = match (self.peek(), self.peek_identifier()) {
            (b'"', _) => {
                let text = String::from_utf8(self.byte_string()?).ok();
                let is_typed = self.optional_type()?.is_some();
                text.filter(|_| !is_typed).map(|text| AttributeData::String(text.into()))
            }
            (b'@', _) => self.symbol_reference()?,
            (b'[', _) => Some(AttributeData::Array(self.list("[", "]", Self::attribute)?)),
            (b'{', _) => {
                let entries = self.entries()?;
                return Ok(Some(self.ir.dictionary(entries)));
            }
            (b'-' | b'0'..=b'9', _) => self.number_attribute()?,
            (b'#', _) => {
                let parametric = self.parametric(|dialect| dialect.attributes)?;
                if parametric.is_none() {
                    self.optional_type()?;
                }
                parametric.map(AttributeData::Dialect)
            }
            (_, "dense") => return self.dense(),
            (_, "affine_map") => self.affine_map()?,
            (_, word @ ("unit" | "true" | "false")) => {
                (self.advance(word.len()) == "unit").then_some(AttributeData::Unit)
            }
            (_, word @ ("array" | "affine_set" | "strided" | "loc" | "distinct")) => {
                self.advance(word.len());
                self.balanced()?;
                if word == "distinct" {
                    self.balanced()?;
                }
                None
            }
            (_, word @ ("dense_resource" | "sparse")) => {
                self.advance(word.len());
                self.balanced()?;
                self.optional_type()?;
                None
            }
            (b'!' | b'(' | b'a'..=b'z', _) => Some(AttributeData::Type(self.ty()?)),
            _ => return Err(self.expected("an attribute")),
        };
        Ok(data.map(|data| self.ir.intern_attribute(data)))
    }

    fn optional_type(&mut self) -> Parsed<Option<Type>> {
        if self.eat(":") { self.ty().map(Some) } else { Ok(None) }
    }

    fn symbol_reference(&mut self) -> Parsed<Option<AttributeData>> {
        self.expect("@")?;
        let mut flat = Some(AttributeData::Symbol(self.name()?.into()));
        while self.eat("::") {
            self.symbol_definition()?;
            flat = None;
        }
        Ok(flat)
    }

    fn number_attribute(&mut self) -> Parsed<Option<AttributeData>> {
        let start = self.position;
        let spelling = self.number()?;
        let as_float = float_value(spelling, self.since(start));
        let default = if spelling.contains('.') { Type::F64 } else { Type::I64 };
        let ty = self.optional_type()?.unwrap_or(default);
        Ok(match self.ir.type_data(ty) {
            TypeData::F64 => Some(AttributeData::Float { bits: as_float?.to_bits() }),
            TypeData::Integer { .. } | TypeData::Index => {
                spelling.parse().ok().map(|value| AttributeData::Integer { value, ty })
            }
            _ => None,
        })
    }

    fn affine_map(&mut self) -> Parsed<Option<AttributeData>> {
        self.expect("affine_map")?;
        let body = self.position;
        if let Ok(map) = self.map_without_arithmetic() {
            return Ok(Some(AttributeData::AffineMap(map)));
        }
        self.jump_to(body);
        self.balanced().map(|_| None)
    }

    fn map_without_arithmetic(&mut self) -> Parsed<AffineMap> {
        let dimensions = self.list("< (", ")", Self::name)?;
        let results = self.list("-> (", ")", |parser| {
            let word = parser.peek_identifier();
            match dimensions.iter().position(|dimension| dimension == word) {
                Some(index) => parser.name().map(|_| Subscript::Variable(index)),
                None => parser.integer().map(Subscript::Constant),
            }
        })?;
        self.expect(">")?;
        Ok(AffineMap { dimensions: dimensions.len(), results: results.into() })
    }
}
