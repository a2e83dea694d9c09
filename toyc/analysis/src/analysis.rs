//! One pass over a text, after which every question is a look-up.

use toy_ir::{Argument, Files, Inspection, Noted};
use toy_source::wording::suggested_name;
use toy_source::{Diagnostic, Problems, Source, Span};

use crate::symbols::Symbols;

pub struct Analysis {
    pub(crate) source: Source,
    pub(crate) symbols: Symbols,
    /// Its values are in the order of their spans.
    pub(crate) inspection: Inspection,
    pub(crate) has_syntax_errors: bool,
    diagnostics: Vec<Diagnostic>,
}

pub struct QuickFix<'a> {
    pub span: Span,
    pub replacement: &'a str,
}

impl Analysis {
    /// `arguments` are for the parameters of `main`. Any may be missing, or name none.
    pub fn new(source: Source, files: &dyn Files, arguments: &[(String, Argument)]) -> Analysis {
        let mut problems = Problems::default();
        let tree = toy_ast::parse(&source, &mut problems);
        let has_syntax_errors = problems.has_errors();
        let mut inspection = Inspection::of(&tree, files, arguments, &mut problems);
        inspection.values.sort_by_key(|noted| noted.span);
        let symbols = Symbols::of(&tree, source.text(), &inspection.fields);
        drop(tree);
        let diagnostics = problems.into_iter().collect();
        Analysis { source, symbols, inspection, has_syntax_errors, diagnostics }
    }

    pub fn source(&self) -> &Source {
        &self.source
    }

    pub fn whole(&self) -> Span {
        Span::from(0..self.source.text().len())
    }

    pub fn text(&self, span: Span) -> &str {
        &self.source.text()[span.range()]
    }

    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    pub(crate) fn value_at(&self, span: Span) -> Option<&Noted> {
        let values = &self.inspection.values;
        values.binary_search_by_key(&span, |noted| noted.span).ok().map(|index| &values[index])
    }

    /// The text before `offset`, unless that is in a comment.
    pub(crate) fn code_before(&self, offset: u32) -> Option<&str> {
        let before = self.source.text().get(..offset as usize)?;
        let line = before.rsplit('\n').next()?;
        let end = toy_ast::lexemes(line).last().map_or(0, |(_, span)| span.end as usize);
        (!line[end..].contains('#')).then_some(before)
    }
}

impl<'a> QuickFix<'a> {
    pub fn of(diagnostic: &'a Diagnostic) -> Option<Self> {
        let replacement = suggested_name(diagnostic.help.as_deref()?)?;
        Some(QuickFix { span: diagnostic.span, replacement })
    }
}
