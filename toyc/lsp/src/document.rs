//! One version of an open file. It is analyzed when that is first needed.

use std::cell::OnceCell;

use lsp_server::ErrorCode;
use serde_json::{Value, json};
use toy_analysis::Analysis;
use toy_ir::{Argument, Files};
use toy_source::{Diagnostic, Severity, Source, limits};

use crate::folder::Folder;
use crate::positions::Positions;

pub struct Document {
    pub uri: String,
    pub text: String,
    pub version: Option<i64>,
    pub is_published: bool,
    view: OnceCell<View>,
}

pub struct View {
    uri: String,
    pub analysis: Analysis,
    pub positions: Positions,
}

pub struct Settings {
    pub files: fn() -> Box<dyn Files>,
    pub arguments: Vec<(String, Argument)>,
}

pub struct Refusal(pub ErrorCode, pub String);

impl Document {
    pub fn new(uri: &str, text: &str, version: Option<i64>) -> Document {
        let (uri, text) = (uri.to_owned(), text.to_owned());
        Document { uri, text, version, is_published: false, view: OnceCell::new() }
    }

    pub fn forget(&mut self) {
        (self.view, self.is_published) = (OnceCell::new(), false);
    }

    pub fn view(&self, settings: &Settings) -> Result<&View, Refusal> {
        if self.text.len() > limits::SOURCE_BYTES {
            let reason =
                format!("the file is larger than the limit of {} MiB", limits::SOURCE_BYTES >> 20);
            return Err(Refusal(ErrorCode::RequestFailed, reason));
        }
        Ok(self.view.get_or_init(|| {
            // Decoding would drop a byte order mark, but an editor that sends one counts it.
            let text = self
                .text
                .strip_prefix('\u{feff}')
                .map_or_else(|| self.text.clone(), |rest| format!(" {rest}"));
            let source = Source::decode(&self.uri, text.into_bytes());
            let folder = Folder::of(&self.uri, (settings.files)());
            let analysis = Analysis::new(source.clone(), &folder, &settings.arguments);
            View { uri: self.uri.clone(), analysis, positions: Positions::new(source) }
        }))
    }
}

impl View {
    pub fn diagnostics(&self) -> Value {
        self.analysis.diagnostics().iter().map(|each| self.diagnostic(each)).collect()
    }

    pub fn diagnostic(&self, diagnostic: &Diagnostic) -> Value {
        let mut message = diagnostic.message.clone();
        message.extend(diagnostic.note.iter().map(|note| format!("\nnote: {note}")));
        message.extend(diagnostic.help.iter().map(|help| format!("\nhelp: {help}")));
        let labels = diagnostic
            .labels
            .iter()
            .map(|label| json!({"location": self.location(label.span), "message": label.text}));
        json!({
            "range": self.positions.range(diagnostic.span),
            "severity": if diagnostic.severity == Severity::Error { 1 } else { 2 },
            "source": "toyc",
            "message": message,
            "relatedInformation": labels.collect::<Value>(),
        })
    }

    pub fn location(&self, span: toy_source::Span) -> Value {
        json!({"uri": self.uri, "range": self.positions.range(span)})
    }
}
