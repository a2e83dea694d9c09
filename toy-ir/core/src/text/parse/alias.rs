//! `#name = ...` and `!name = ...`. A use stands for the definition, so it counts towards the
//! limits as if it were written out.

use rustc_hash::FxHashMap;
use toy_source::wording::{did_you_mean, grouped};
use toy_source::{Diagnostic, Span, limits};

use super::{Parsed, Parser};
use crate::text::is_identifier_part;
use crate::{Attribute, AttributeData, Type, TypeData};

#[derive(Default)]
pub(super) struct Aliases<'s> {
    by_name: FxHashMap<&'s str, Alias>,
    /// As written, in order.
    definitions: Vec<&'s str>,
    /// Whether something kept as text mentions an alias.
    are_needed: bool,
    /// The size of the definition being read, so far.
    size: Size,
    /// How much has been written out into locations, which hold their text.
    copied_bytes: usize,
}

#[derive(Clone, Copy)]
pub(super) enum Aliased {
    Type(Type),
    Attribute(Attribute),
    /// Its text, as a string attribute.
    Location(Attribute),
}

#[derive(Clone, Copy)]
struct Alias {
    value: Aliased,
    span: Span,
    size: Size,
}

#[derive(Clone, Copy, Default)]
struct Size {
    depth: usize,
    bytes: usize,
}

impl Aliases<'_> {
    pub fn note_depth(&mut self, depth: usize) {
        self.size.depth = self.size.depth.max(depth);
    }

    pub fn needed_definitions(&self) -> String {
        let needed = self.definitions.iter().filter(|_| self.are_needed);
        needed.flat_map(|definition| [definition, "\n"]).collect()
    }
}

impl<'s> Parser<'_, 's> {
    pub(super) fn alias_definition(&mut self) -> Parsed<()> {
        let start = self.position;
        let name = self.sigil_name(self.peek(), "an operation")?;
        let span = self.since(start);
        if let Some(first) = self.aliases.by_name.get(name) {
            return Err(Diagnostic::redefinition("alias", name, span, first.span));
        }
        self.expect("=")?;
        self.aliases.size = Size::default();
        let value = match name.starts_with('!') {
            true => Aliased::Type(self.ty()?),
            false if let Some(other) = self.alias_use(b'#')? => other,
            false if self.at("loc") => Aliased::Location(self.location_text()?),
            false => Aliased::Attribute(self.attribute()?),
        };
        let definition = self.text_since(start);
        let size = Size { bytes: self.aliases.size.bytes + definition.len(), ..self.aliases.size };
        self.aliases.by_name.insert(name, Alias { value, span, size });
        self.aliases.definitions.push(definition);
        self.keep_alias_of_text(name, value);
        Ok(())
    }

    /// Something with a body that is kept as text goes on being called by its first alias.
    fn keep_alias_of_text(&mut self, name: &str, value: Aliased) {
        let (ir, spellings) = (&self.ir, &mut self.spellings);
        match value {
            Aliased::Type(ty)
                if let TypeData::Opaque(text) = ir.type_data(ty)
                    && text.contains('<') =>
            {
                spellings.type_aliases.entry(ty).or_insert_with(|| name.into());
            }
            Aliased::Attribute(attribute)
                if let AttributeData::Opaque(text) = ir.attribute_data(attribute)
                    && text.contains('<') =>
            {
                spellings.attribute_aliases.entry(attribute).or_insert_with(|| name.into());
            }
            _ => return,
        }
        self.aliases.are_needed = true;
    }

    /// Reads a use of an alias, if one is next. Unlike a dialect's name it has no `.` or `<`.
    pub(super) fn alias_use(&mut self, sigil: u8) -> Parsed<Option<Aliased>> {
        if self.peek() != sigil {
            return Ok(None);
        }
        let start = self.position;
        let name = self.sigil_name(sigil, "a name")?;
        if name.contains('.') || self.at("<") {
            self.jump_to(start);
            return Ok(None);
        }
        self.expand_alias(name, self.since(start)).map(Some)
    }

    /// Notes that `text`, from an alias, is being written out into a location.
    pub(super) fn copy_of(&mut self, text: String, span: Span) -> Parsed<String> {
        self.aliases.copied_bytes += text.len();
        if self.aliases.copied_bytes <= limits::SOURCE_BYTES {
            return Ok(text);
        }
        let limit = limits::SOURCE_BYTES >> 20;
        let message = format!("written out, the locations are over the limit of {limit} MiB");
        Err(Diagnostic::error(span, message))
    }

    fn is_alias(&self, name: &str) -> bool {
        self.aliases.by_name.contains_key(name)
    }

    pub(super) fn expand_alias(&mut self, name: &str, span: Span) -> Parsed<Aliased> {
        let Some(&Alias { value, size, .. }) = self.aliases.by_name.get(name) else {
            let near = did_you_mean(name, self.aliases.by_name.keys().copied());
            let error = Diagnostic::error(span, format!("there is no alias `{name}`"));
            return Err(error.maybe_help(near));
        };
        if self.depth + size.depth > limits::NESTING {
            return Err(limits::nesting_exceeded(span));
        }
        if size.bytes > limits::ALIAS_BYTES {
            let limit = grouped(limits::ALIAS_BYTES as u64);
            let message = format!("`{name}` stands for more than the limit of {limit} bytes");
            return Err(Diagnostic::error(span, message));
        }
        self.aliases.note_depth(self.depth + size.depth);
        self.aliases.size.bytes += size.bytes;
        Ok(value)
    }

    /// The text read since `start`, for a type or an attribute that is kept as written.
    pub(super) fn kept_text(&mut self, start: usize) -> &'s str {
        let text = self.text_since(start);
        let mut sigils = memchr::memchr2_iter(b'#', b'!', text.as_bytes());
        self.spellings.has_inner_aliases = self.spellings.has_inner_aliases
            || sigils.any(|at| {
                let length =
                    text[at + 1..].bytes().take_while(|&b| is_identifier_part(b) || b == b'-');
                self.is_alias(&text[at..=at + length.count()])
            });
        self.aliases.are_needed |= self.spellings.has_inner_aliases;
        text
    }
}
