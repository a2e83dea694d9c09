//! From the name of an op to its definition, or to an account of why there is none.

use itertools::Itertools;
use toy_source::wording::did_you_mean_after;
use toy_source::{Diagnostic, Span};

use super::parametric::unknown_dialect;
use super::{Parsed, Parser};
use crate::builtin::UNREGISTERED;
use crate::text::Syntax;
use crate::{Attribute, OpDef};

/// Goes with every refusal of a custom form that may be valid MLIR.
pub(super) const GENERIC_FORM_HINT: &str =
    "`mlir-opt -mlir-print-op-generic` writes ops in the generic form, which passes through";

/// What the quoted name of an op stands for.
#[derive(Clone, Copy)]
pub(super) struct GenericName {
    /// A string.
    pub name: Attribute,
    pub def: &'static OpDef,
    pub is_partial: bool,
}

impl Parser<'_, '_> {
    pub(super) fn custom_op_name(&mut self) -> Parsed<(&'static OpDef, Syntax, Span)> {
        let start = self.position;
        let name = self.peek_identifier();
        if name.is_empty() {
            // The mistake is here, not at the end of the line before.
            self.previous_end = self.position;
            return Err(self.expected("an operation"));
        }
        self.advance(name.len());
        let span = self.since(start);
        let in_dialect = |dialect| self.ops.get([dialect, ".", name].concat().as_str());
        let def = (self.ops.get(name))
            .or_else(|| self.default_dialect.and_then(in_dialect))
            .or_else(|| in_dialect("builtin"));
        let other_ops = || self.dialect(name).filter(|_| name.contains('.'))?.other_ops;
        let found = match def {
            Some(&def) => def.syntax.or_else(other_ops).map(|syntax| (def, syntax, span)),
            None => other_ops().map(|syntax| (&UNREGISTERED, syntax, span)),
        };
        found.ok_or_else(|| self.unknown_custom_op(name, span))
    }

    pub(super) fn generic_op_name(&mut self) -> Parsed<(GenericName, Span)> {
        let start = self.position;
        let written = self.raw_string()?;
        let span = self.since(start);
        if let Some(&known) = self.generic_names.get(written) {
            return Ok((known, span));
        }
        self.jump_to(start);
        let name = self.string()?;
        let def = self.generic_op_def(&name, span)?;
        let name = self.ir.string_attribute(&name);
        let is_partial = self.is_partial(def);
        let known = GenericName { name, def, is_partial };
        self.generic_names.insert(written, known);
        Ok((known, span))
    }

    /// Whether MLIR has more of the op than `def` covers.
    pub(super) fn is_partial(&self, def: &OpDef) -> bool {
        *def != UNREGISTERED && self.dialect(def.name).is_some_and(|dialect| dialect.partial)
    }

    fn generic_op_def(&self, name: &str, span: Span) -> Parsed<&'static OpDef> {
        if let Some(def) = self.ops.get(name) {
            return Ok(def);
        }
        match self.dialect(name).filter(|_| name.contains('.')) {
            _ if name.is_empty() => Err(Diagnostic::error(span, "an operation needs a name")),
            Some(dialect) if dialect.partial || dialect.other_ops.is_some() => Ok(&UNREGISTERED),
            None if self.options.allow_unregistered => Ok(&UNREGISTERED),
            None if name.contains('.') => Err(unknown_dialect(name, span)),
            Some(_) => Err(self.unknown_op(name, span)),
            None => Err(self
                .unknown_op(name, span)
                .help("pass `-allow-unregistered-dialect` to let unknown ops through")),
        }
    }

    fn unknown_custom_op(&self, name: &str, span: Span) -> Diagnostic {
        match (name.contains('.'), self.dialect(name)) {
            (true, Some(dialect)) if dialect.partial => {
                let known = dialect.ops.iter().map(|def| &def.name[dialect.name.len() + 1..]);
                Diagnostic::error(span, format!("toyc does not support `{name}`"))
                    .help(format!("of this dialect it knows {}", known.format(", ")))
                    .note(GENERIC_FORM_HINT)
            }
            (true, None) => {
                if self.options.allow_unregistered {
                    let message = format!("the custom form of `{name}` is unknown");
                    Diagnostic::error(span, format!("{message}; {GENERIC_FORM_HINT}"))
                } else {
                    unknown_dialect(name, span).note(GENERIC_FORM_HINT)
                }
            }
            _ => self.unknown_op(name, span),
        }
    }

    fn unknown_op(&self, name: &str, span: Span) -> Diagnostic {
        let names = || self.options.dialects.iter().flat_map(|d| d.ops).map(|def| def.name);
        // Listings from before MLIR moved its functions into dialects have bare names.
        let mut qualified =
            names().filter(|known| known.split_once('.').is_some_and(|(_, n)| n == name));
        let renamed = qualified.next().map(|first| match qualified.next() {
            Some(second) => {
                format!("`{name}` is now `{first}`, or `{second}` in a lowered listing")
            }
            None => format!("`{name}` is now `{first}`"),
        });
        let (prefix, short) = name.split_at(name.find('.').map_or(0, |dot| dot + 1));
        let same_dialect = names().filter_map(|known| known.strip_prefix(prefix));
        let is_toy = matches!(name, "def" | "struct");
        Diagnostic::error(span, format!("there is no operation named `{name}`"))
            .maybe_help(renamed)
            .maybe_help(did_you_mean_after(prefix, short, same_dialect))
            .maybe_help(
                is_toy.then_some("this is Toy, but it is being read as MLIR; pass `-x=toy`"),
            )
    }
}
