//! The types and attributes of dialects: `!toy.struct<...>`, `#tosa.level<none>`.

use toy_source::wording::did_you_mean_after;
use toy_source::{Diagnostic, Span};

use super::skip::Slashes;
use super::{Parsed, Parser};
use crate::{Dialect, Parametric, ParametricDef};

type Defs = &'static [&'static ParametricDef];

impl Parser<'_, '_> {
    /// `None` if it has been skipped, to be kept as text.
    pub(super) fn parametric(&mut self, defs: fn(&Dialect) -> Defs) -> Parsed<Option<Parametric>> {
        let span = self.here();
        let written = self.sigil_name(self.peek(), "a type or an attribute")?;
        let (name, name_end) = (&written[1..], self.previous_end);
        let may_declare =
            |dialect| !name.contains('.') || defs(dialect).iter().any(|def| def.name == name);
        match self.dialect(name) {
            Some(dialect) if dialect.partial && !may_declare(dialect) => {}
            Some(dialect) => match self.declared_parametric(written, span, defs(dialect)) {
                Err(_) if dialect.partial => self.jump_to(name_end),
                read => return read.map(Some),
            },
            None if self.options.allow_unregistered => {}
            None => return Err(unknown_dialect(written, span)),
        }
        if self.at("<") {
            self.balanced(Slashes::Text)?;
        }
        Ok(None)
    }

    fn declared_parametric(&mut self, written: &str, span: Span, defs: Defs) -> Parsed<Parametric> {
        // `#tosa<level<none>>` is the long way to write `#tosa.level<none>`.
        if !written.contains('.') && self.eat("<") {
            let name = format!("{written}.{}", self.name()?);
            let parametric = self.declared_parametric(&name, span, defs)?;
            return self.expect(">").map(|()| parametric);
        }
        let (sigil, name) = written.split_at(1);
        match defs.iter().find(|def| def.name == name) {
            Some(def) => Ok(Parametric { def, parameters: (def.parse)(self)? }),
            None => Err(Diagnostic::error(span, format!("there is no `{written}`"))
                .maybe_help(did_you_mean_after(sigil, name, defs.iter().map(|def| def.name)))),
        }
    }
}

/// `written` is the name of an op, or with its sigil that of a type or an attribute.
pub(super) fn unknown_dialect(written: &str, span: Span) -> Diagnostic {
    let dialect = written.trim_start_matches(['!', '#']).split('.').next().unwrap_or_default();
    let message = format!(
        "`{written}` is of the unknown dialect `{dialect}`, \
         which needs `-allow-unregistered-dialect`"
    );
    Diagnostic::error(span, message)
}
