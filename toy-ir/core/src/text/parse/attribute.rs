//! Attributes. Those that no pass looks into are checked, and kept as text.

use toy_source::{Diagnostic, Span};

use super::alias::Aliased;
use super::{Parsed, Parser};
use crate::{Attribute, AttributeData, Entries, Type};

impl Parser<'_, '_> {
    pub fn attribute(&mut self) -> Parsed<Attribute> {
        self.nested(|parser| {
            let start = parser.position;
            let data = match (parser.alias_use(b'#')?, parser.peek_identifier()) {
                (Some(Aliased::Attribute(attribute)), _) => return Ok(attribute),
                (Some(_), _) => None,
                (_, keyword @ ("dense" | "sparse" | "dense_resource")) => {
                    return parser.elements(keyword);
                }
                (_, word) => parser.attribute_data(word)?,
            };
            let data =
                data.unwrap_or_else(|| AttributeData::Opaque(parser.kept_text(start).into()));
            Ok(parser.ir.intern_attribute(data))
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

    /// `{name = value, flag}`, sorted by name. `value` reads each value, given its name.
    pub(super) fn entries(
        &mut self,
        mut value: impl FnMut(&mut Self, &str) -> Parsed<Attribute>,
    ) -> Parsed<Entries> {
        let mut entries: Vec<(String, Span, Attribute)> = self.list("{", "}", |parser| {
            let start = parser.position;
            let name = parser.name()?;
            let span = parser.since(start);
            let value = if parser.eat("=") { value(parser, &name)? } else { Attribute::UNIT };
            Ok((name, span, value))
        })?;
        entries.sort_by(|a, b| a.0.cmp(&b.0));
        match entries.array_windows().find(|[first, again]| first.0 == again.0) {
            Some([(name, first, _), (_, again, _)]) => {
                Err(Diagnostic::redefinition("attribute", name, *again, *first))
            }
            None => Ok(entries.into_iter().map(|(name, _, value)| (name.into(), value)).collect()),
        }
    }

    pub(super) fn optional_type(&mut self) -> Parsed<Option<Type>> {
        if self.eat(":") { self.ty().map(Some) } else { Ok(None) }
    }

    /// `None` if the attribute is to be kept as text. `word` is the identifier that is next.
    fn attribute_data(&mut self, word: &str) -> Parsed<Option<AttributeData>> {
        let start = self.position;
        Ok(match (self.peek(), word) {
            (b'"', _) => {
                let text = String::from_utf8(self.byte_string()?).ok();
                self.typed(start)?.or(text.map(|text| AttributeData::String(text.into())))
            }
            (b'@', _) => self.symbol_reference()?,
            (b'[', _) => Some(AttributeData::Array(self.list("[", "]", Self::attribute)?)),
            (b'{', _) => {
                Some(AttributeData::Dictionary(self.entries(|parser, _| parser.attribute())?))
            }
            (b'-' | b'0'..=b'9', _) => Some(self.number_attribute()?),
            (b'#', _) => match self.parametric(|dialect| dialect.attributes)? {
                Some(parametric) => Some(AttributeData::Dialect(parametric)),
                None => self.typed(start)?,
            },
            (_, "unit") => self.expect(word).map(|()| Some(AttributeData::Unit))?,
            (_, "true" | "false") => {
                self.expect(word).map(|()| Some(AttributeData::Bool(word == "true")))?
            }
            (_, "array") => self.number_array()?,
            (_, "affine_map") => self.affine_map()?.map(AttributeData::AffineMap),
            (_, "affine_set") => self.affine_set().map(|()| None)?,
            (_, "strided") => Some(AttributeData::Strided(self.strided_layout()?)),
            (_, "loc") => self.location_text().map(|_| None)?,
            (_, "distinct") => self.distinct().map(|()| None)?,
            (b'!' | b'(' | b'a'..=b'z', _) => Some(AttributeData::Type(self.ty()?)),
            _ => return Err(self.expected("an attribute")),
        })
    }

    /// What was read since `start` with the type that follows it, if one does.
    fn typed(&mut self, start: usize) -> Parsed<Option<AttributeData>> {
        if !self.at(":") {
            return Ok(None);
        }
        let text = self.kept_text(start).into();
        Ok(self.optional_type()?.map(|ty| AttributeData::Typed { text, ty }))
    }

    /// `None` for a nested one, `@outer::@inner`.
    fn symbol_reference(&mut self) -> Parsed<Option<AttributeData>> {
        self.expect("@")?;
        let mut flat = Some(AttributeData::Symbol(self.name()?.into()));
        while self.eat("::") {
            self.symbol_definition()?;
            flat = None;
        }
        Ok(flat)
    }

    /// `distinct[0]<attribute>`
    fn distinct(&mut self) -> Parsed<()> {
        self.expect("distinct [")?;
        self.integer::<u64>()?;
        self.expect("] <")?;
        if !self.at(">") {
            self.attribute()?;
        }
        self.expect(">")
    }
}
