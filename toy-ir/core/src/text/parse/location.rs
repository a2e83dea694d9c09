//! `loc(...)`. No pass looks inside one, so it is kept as text, with its aliases written out.

use itertools::Itertools;
use toy_source::{Diagnostic, Span};

use super::alias::Aliased;
use super::{Parsed, Parser};
use crate::text::fused_parts;
use crate::{Attribute, Location, LocationData};

impl Parser<'_, '_> {
    /// The location of what was read at `span`, with the `loc(...)` after it if there is one.
    pub fn trailing_location(&mut self, span: Span) -> Parsed<Location> {
        let location = self.ir.location_at(span);
        let start = self.position;
        if !self.eat("loc") {
            return Ok(location);
        }
        self.expect("(")?;
        if self.at("#") {
            let alias = self.here();
            let name = self.sigil_name(b'#', "a location")?;
            self.deferred_locations.push((location, name, alias));
            return self.expect(")").map(|()| location);
        }
        self.jump_to(start);
        let text = self.location_text()?;
        self.ir.redefine_location(location, LocationData::Written { span, text });
        Ok(location)
    }

    /// Reads `loc(...)`, and gives what is inside as a string attribute.
    pub(super) fn location_text(&mut self) -> Parsed<Attribute> {
        self.expect("loc (")?;
        let text = self.location()?;
        self.expect(")")?;
        Ok(self.ir.string_attribute(&text))
    }

    pub(super) fn resolve_deferred_locations(&mut self) {
        for (location, name, alias) in std::mem::take(&mut self.deferred_locations) {
            match self.location_alias(name, alias) {
                Ok(text) => {
                    let span = self.ir.location_span(location);
                    self.ir.redefine_location(location, LocationData::Written { span, text });
                }
                Err(error) => return self.problems.push(error),
            }
        }
    }

    fn location_alias(&mut self, name: &str, span: Span) -> Parsed<Attribute> {
        match self.expand_alias(name, span)? {
            Aliased::Location(text) => Ok(text),
            _ => Err(Diagnostic::error(span, format!("`{name}` is not a location"))),
        }
    }

    fn location(&mut self) -> Parsed<String> {
        self.nested(|parser| match (parser.peek(), parser.peek_identifier()) {
            (b'"', _) => parser.file_or_name_location(),
            (b'#', _) => {
                let span = parser.here();
                let name = parser.sigil_name(b'#', "a location")?;
                let text = parser.location_alias(name, span)?;
                parser.copy_of(parser.ir.as_text(text).unwrap_or_default().to_owned(), span)
            }
            (_, "unknown") => parser.name(),
            (_, "callsite") => {
                parser.expect("callsite (")?;
                let callee = parser.location()?;
                parser.expect("at")?;
                let caller = parser.location()?;
                parser.expect(")").map(|()| format!("callsite({callee} at {caller})"))
            }
            (_, "fused") => parser.fused_location(),
            _ => Err(parser.expected("a location such as `\"file\":1:1`")),
        })
    }

    /// `fused[a, b]` or `fused<attribute>[a, b]`
    fn fused_location(&mut self) -> Parsed<String> {
        self.expect("fused")?;
        let mut metadata = String::new();
        if self.eat("<") {
            let span = self.here();
            let attribute = self.attribute()?;
            metadata = self.copy_of(format!("<{}>", self.ir.spell_attribute(attribute)), span)?;
            self.expect(">")?;
        }
        // MLIR drops unknown and repeated parts, and flattens a plain list in a plain list.
        let parts = self.list("[", "]", Self::location)?;
        let parts = parts.iter().filter(|&part| part != "unknown").unique().collect_vec();
        Ok(match (&parts[..], metadata.as_str()) {
            ([], "") => "unknown".to_owned(),
            ([], _) => format!("fused{metadata}[unknown]"),
            (&[only], "") => only.clone(),
            (_, "") => format!("fused[{}]", parts.iter().map(|part| fused_parts(part)).join(", ")),
            _ => format!("fused{metadata}[{}]", parts.iter().join(", ")),
        })
    }

    /// `"file":1:2`, `"file":1:2 to 3:4`, `"name"` or `"name"(location)`
    fn file_or_name_location(&mut self) -> Parsed<String> {
        let mut text = format!("\"{}\"", self.raw_string()?);
        if self.eat("(") {
            text += &format!("({})", self.location()?);
            return self.expect(")").map(|()| text);
        }
        loop {
            if self.eat(":") {
                text += &format!(":{}", self.integer::<u32>()?);
            } else if !self.eat("to") {
                return Ok(text);
            } else if self.at(":") {
                text += " to ";
            } else {
                text += &format!(" to {}", self.integer::<u32>()?);
            }
        }
    }
}
