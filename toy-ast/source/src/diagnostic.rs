//! Problems found in the input, as data. The driver draws them.

use crate::{Span, limits};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
}

#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub severity: Severity,
    /// Complete by itself: the short format shows nothing else.
    pub message: String,
    pub span: Span,
    pub labels: Vec<Label>,
    pub note: Option<String>,
    pub help: Option<String>,
    /// The id of the op that it is about, if it is about one.
    pub op: Option<u32>,
}

#[derive(Clone, Debug)]
pub struct Label {
    pub span: Span,
    pub text: String,
}

/// The diagnostics of one run. It keeps one more of each severity than is shown, so that the
/// driver can tell that some were left out.
#[derive(Debug, Default)]
pub struct Problems {
    errors: Vec<Diagnostic>,
    warnings: Vec<Diagnostic>,
}

impl Diagnostic {
    pub fn error(span: Span, message: impl Into<String>) -> Diagnostic {
        let message = message.into();
        let severity = Severity::Error;
        Diagnostic { severity, message, span, labels: Vec::new(), note: None, help: None, op: None }
    }

    pub fn warning(span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic { severity: Severity::Warning, ..Diagnostic::error(span, message) }
    }

    /// Labels the place of the problem itself.
    pub fn here(self, text: impl Into<String>) -> Diagnostic {
        let span = self.span;
        self.label(span, text)
    }

    /// Labels a place that explains the problem.
    pub fn label(mut self, span: Span, text: impl Into<String>) -> Diagnostic {
        self.labels.push(Label { span, text: text.into() });
        self
    }

    pub fn note(self, text: impl Into<String>) -> Diagnostic {
        Diagnostic { note: Some(text.into()), ..self }
    }

    /// Keeps the note that is there, and adds another on a line of its own.
    pub fn add_note(self, text: &str) -> Diagnostic {
        let note =
            self.note.as_ref().map_or_else(|| text.to_owned(), |old| format!("{old}\n{text}"));
        self.note(note)
    }

    pub fn help(self, text: impl Into<String>) -> Diagnostic {
        self.maybe_help(Some(text))
    }

    /// Adds `text` as help unless there is help already, so the most specific goes first.
    pub fn maybe_help(self, text: Option<impl Into<String>>) -> Diagnostic {
        Diagnostic { help: self.help.or(text.map(Into::into)), ..self }
    }

    /// The error for a name that was taken at `first`.
    pub fn redefinition(kind: &str, name: &str, again: Span, first: Span) -> Diagnostic {
        Diagnostic::error(again, format!("the {kind} `{name}` is defined twice"))
            .here("defined again here")
            .label(first, "first defined here")
    }
}

impl Problems {
    pub fn push(&mut self, diagnostic: Diagnostic) {
        let list = match diagnostic.severity {
            Severity::Error => &mut self.errors,
            Severity::Warning => &mut self.warnings,
        };
        if list.len() <= limits::REPORTED_PROBLEMS {
            list.push(diagnostic);
        }
    }

    pub fn has_errors(&self) -> bool {
        !self.errors.is_empty()
    }

    /// Whether further errors would be dropped, so that looking for them is wasted work.
    pub fn is_full(&self) -> bool {
        self.errors.len() > limits::REPORTED_PROBLEMS
    }

    pub fn map(self, change: impl FnMut(Diagnostic) -> Diagnostic) -> Problems {
        let mut changed = Problems::default();
        changed.extend(self.into_iter().map(change));
        changed
    }

    /// `Err` if there are errors.
    pub fn into_result(self) -> Result<(), Problems> {
        if self.has_errors() { Err(self) } else { Ok(()) }
    }
}

impl From<Diagnostic> for Problems {
    fn from(diagnostic: Diagnostic) -> Problems {
        let mut problems = Problems::default();
        problems.push(diagnostic);
        problems
    }
}

impl Extend<Diagnostic> for Problems {
    fn extend<I: IntoIterator<Item = Diagnostic>>(&mut self, diagnostics: I) {
        diagnostics.into_iter().for_each(|diagnostic| self.push(diagnostic));
    }
}

/// Errors before warnings, each in the order of the text.
impl IntoIterator for Problems {
    type Item = Diagnostic;
    type IntoIter = std::vec::IntoIter<Diagnostic>;

    fn into_iter(mut self) -> Self::IntoIter {
        self.errors.sort_by_key(|error| error.span.start);
        self.warnings.sort_by_key(|warning| warning.span.start);
        self.errors.append(&mut self.warnings);
        self.errors.into_iter()
    }
}
