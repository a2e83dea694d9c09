//! The generic form, in which any op can be written:
//! `"name"(operands)[successors] <properties> (regions) {attributes} : type`

use super::op_name::GenericName;
use super::{Draft, Parsed, Parser};
use crate::builtin::UNREGISTERED;
use crate::definition::Role;
use crate::text::WrittenDictionaries;
use crate::{Attribute, Op, OpDef};

impl Parser<'_, '_> {
    pub(super) fn generic_op(&mut self) -> Parsed<Op> {
        let (GenericName { name, def, is_partial }, span) = self.generic_op_name()?;
        let mut draft = Draft::new(def, span, is_partial);
        self.list("(", ")", |parser| parser.operand(&mut draft))?;
        if self.at("[") {
            draft.new.successors.extend(self.list("[", "]", Self::successor)?);
        }
        let written_properties = self.properties(def)?;
        if self.at("(") {
            self.list("(", ")", |parser| parser.region(&mut draft, None))?;
        }
        let attributes = self.optional_dictionary()?;
        self.expect(":")?;
        self.op_type(&mut draft)?;

        let properties = written_properties.unwrap_or(Attribute::EMPTY_DICTIONARY);
        // MLIR lets an attribute share a property's name, which a definition cannot describe.
        let is_doubled = |name| self.ir.entry(properties, name).is_some();
        if is_partial && self.misplaced(def, attributes).any(is_doubled) {
            draft.new.def = &UNREGISTERED;
        }
        let def = draft.def();
        let has_misplaced = self.misplaced(def, attributes).next().is_some();
        let op = if has_misplaced {
            draft.new.properties = self.ir.entries(properties).to_vec();
            draft.new.attributes = self.ir.entries(attributes).to_vec();
            self.finish(draft)?
        } else {
            let op = self.finish(draft)?;
            self.ir.set_dictionaries(op, properties, attributes);
            op
        };
        if *def == UNREGISTERED {
            self.ir.unregister(op, name);
        } else if is_partial {
            self.ir.unregister(op, name);
            self.partial_ops.generic.push((op, def));
        }

        if has_misplaced || !self.would_print_as_written(def, written_properties) {
            let read_as = (properties, attributes);
            let written =
                WrittenDictionaries { properties: written_properties, attributes, read_as };
            self.spellings.generic_ops.insert(op, written);
        }
        Ok(op)
    }

    /// Those of an unknown op need not be a dictionary.
    fn properties(&mut self, def: &OpDef) -> Parsed<Option<Attribute>> {
        if !self.eat("<") {
            return Ok(None);
        }
        let properties = match self.at("{") {
            true => self.repeated_dictionary()?,
            false if *def == UNREGISTERED => self.attribute()?,
            false => return Err(self.expected("`{`")),
        };
        self.expect(">").map(|()| Some(properties))
    }

    /// The properties that are among the attributes, as older tools write them.
    fn misplaced(&self, def: &OpDef, attributes: Attribute) -> impl Iterator<Item = &str> {
        let names = self.ir.entries(attributes).iter().map(|(name, _)| name.as_ref());
        names.filter(|name| def.property(name).is_some())
    }

    /// The printer adds the implied properties, and leaves out `<...>` if it has no entries.
    fn would_print_as_written(&self, def: &OpDef, properties: Option<Attribute>) -> bool {
        let mut implied = def.properties.iter().filter(|p| matches!(p.role, Role::Implied(_)));
        match properties {
            None => implied.next().is_none(),
            Some(written) if self.ir.entries(written).is_empty() => false,
            Some(written) => {
                implied.all(|property| self.ir.entry(written, property.name).is_some())
            }
        }
    }
}
