//! Shape hints, hover and completion, from the same analysis as the language server's.

use serde_json::{Value, json};
use toy_analysis::{Analysis, Source, SymbolKind};

use crate::Browser;
use crate::files::PageFiles;

fn analyze(text: &str, browser: impl Browser) -> Analysis {
    Analysis::new(Source::decode("main.toy", text.as_bytes()), &PageFiles(browser), &[])
}

pub fn hints(text: &str, browser: impl Browser) -> Value {
    let analysis = analyze(text, browser);
    let hints = analysis.hints(analysis.whole());
    hints.map(|hint| json!({ "offset": hint.offset, "shapes": hint.shapes })).collect()
}

pub fn hover(text: &str, offset: u32, browser: impl Browser) -> Value {
    analyze(text, browser).hover(offset).map_or_default(|hover| {
        json!({
            "span": hover.span.range(),
            "code": hover.code,
            "documentation": hover.documentation,
        })
    })
}

pub fn complete(text: &str, offset: u32, browser: impl Browser) -> Value {
    let completions = analyze(text, browser).completions(offset).into_iter();
    let options = completions.map(|completion| {
        // These are CodeMirror's names for its icons.
        let kind = match completion.kind {
            SymbolKind::Function | SymbolKind::Builtin => "function",
            SymbolKind::Struct => "class",
            SymbolKind::Field => "property",
            SymbolKind::Parameter | SymbolKind::Variable => "variable",
            SymbolKind::Keyword => "keyword",
        };
        json!({
            "label": completion.label,
            "type": kind,
            "detail": completion.detail,
            "documentation": completion.documentation,
        })
    });
    options.collect()
}
