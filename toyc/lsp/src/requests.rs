//! Each request about a document, as a question to the analysis.

use itertools::Itertools;
use lsp_server::ErrorCode;
use serde::Deserialize;
use serde_json::{Value, json};
use toy_analysis::{MAX_COMPLETIONS, QuickFix, Symbol, SymbolKind};
use toy_source::Span;

use crate::document::{Document, Refusal, View};

pub type Answer = Result<Value, Refusal>;

pub fn capabilities() -> Value {
    json!({
        // Each change brings the whole text, which is parsed anew in any case.
        "textDocumentSync": {"openClose": true, "change": 1, "save": true},
        "inlayHintProvider": true,
        "hoverProvider": true,
        "completionProvider": {"triggerCharacters": ["."]},
        "signatureHelpProvider": {"triggerCharacters": ["(", ","]},
        "definitionProvider": true,
        "referencesProvider": true,
        "renameProvider": true,
        "documentSymbolProvider": true,
        "codeActionProvider": {"codeActionKinds": ["quickfix"]},
        "documentFormattingProvider": true,
    })
}

pub fn handler(method: &str) -> Option<fn(&Document, &View, &Value) -> Answer> {
    Some(match method.strip_prefix("textDocument/")? {
        "inlayHint" => hints,
        "hover" => hover,
        "completion" => completions,
        "signatureHelp" => signatures,
        "definition" => definition,
        "references" => references,
        "rename" => rename,
        "documentSymbol" => outline,
        "codeAction" => quick_fixes,
        "formatting" => format,
        _ => return None,
    })
}

fn hints(_: &Document, view: &View, params: &Value) -> Answer {
    let hints = view.analysis.hints(view.positions.span(field(params, "range")?));
    let hint = |hint: toy_analysis::Hint| json!({"position": view.positions.position(hint.offset), "label": format!(": {}", hint.shapes), "kind": 1});
    Ok(hints.map(hint).collect())
}

fn hover(_: &Document, view: &View, params: &Value) -> Answer {
    Ok(view.analysis.hover(cursor(view, params)?).map_or_default(|hover| {
        let code = hover.code.map(|code| format!("```toy\n{code}\n```"));
        let text = code.as_deref().into_iter().chain(hover.documentation).join("\n\n");
        json!({"contents": markdown(&text), "range": view.positions.range(hover.span)})
    }))
}

fn completions(_: &Document, view: &View, params: &Value) -> Answer {
    let completions = view.analysis.completions(cursor(view, params)?);
    let items = completions.iter().map(|it| {
        let (kind, _) = kinds(it.kind);
        without_nulls(json!({"label": it.label, "kind": kind, "detail": it.detail, "documentation": it.documentation.map(markdown)}))
    });
    Ok(
        json!({"isIncomplete": completions.len() >= MAX_COMPLETIONS, "items": items.collect::<Value>()}),
    )
}

fn signatures(_: &Document, view: &View, params: &Value) -> Answer {
    Ok(view.analysis.signatures(cursor(view, params)?).map_or_default(|(forms, argument)| {
        let active = forms.iter().position(|form| argument < form.parameters.len()).unwrap_or(0);
        let forms = forms.iter().map(|form| {
            let parameters: Value = form.parameters.iter().map(|it| json!({"label": [it.start, it.end]})).collect();
            without_nulls(json!({"label": form.label, "parameters": parameters, "documentation": form.documentation.map(markdown)}))
        });
        json!({"signatures": forms.collect::<Value>(), "activeSignature": active, "activeParameter": argument})
    }))
}

fn definition(_: &Document, view: &View, params: &Value) -> Answer {
    Ok(view.analysis.definition(cursor(view, params)?).map_or_default(|it| view.location(it.name)))
}

fn references(_: &Document, view: &View, params: &Value) -> Answer {
    let offset = cursor(view, params)?;
    let left_out = view
        .analysis
        .definition(offset)
        .filter(|_| params["context"]["includeDeclaration"] == false);
    let spans = view.analysis.references(offset).into_iter();
    Ok(spans
        .filter(|&span| left_out.is_none_or(|it| it.name != span))
        .map(|span| view.location(span))
        .collect())
}

fn rename(document: &Document, view: &View, params: &Value) -> Answer {
    let name: &str = field(params, "newName")?;
    let spans = view.analysis.rename(cursor(view, params)?, name);
    let spans = spans.map_err(|reason| Refusal(ErrorCode::RequestFailed, reason))?;
    let edits: Value = spans.into_iter().map(|span| edit(view, span, name)).collect();
    Ok(json!({"changes": {&document.uri: edits}}))
}

fn outline(_: &Document, view: &View, _: &Value) -> Answer {
    fn entry(view: &View, symbol: &Symbol) -> Value {
        json!({
            "name": view.analysis.text(symbol.name),
            "detail": if symbol.kind == SymbolKind::Parameter { "parameter" } else { "" },
            "kind": kinds(symbol.kind).1,
            "range": view.positions.range(symbol.extent),
            "selectionRange": view.positions.range(symbol.name),
            "children": view.analysis.members(symbol).iter().map(|it| entry(view, it)).collect::<Value>(),
        })
    }
    Ok(view.analysis.outline().into_iter().map(|item| entry(view, item)).collect())
}

fn quick_fixes(document: &Document, view: &View, params: &Value) -> Answer {
    let range = view.positions.span(field(params, "range")?);
    let diagnostics = view.analysis.diagnostics().iter();
    let near = diagnostics.filter(|it| it.span.start <= range.end && range.start <= it.span.end);
    let action = |diagnostic| {
        let QuickFix { span, replacement } = QuickFix::of(diagnostic)?;
        Some(json!({
            "title": format!("Change to `{replacement}`"),
            "kind": "quickfix",
            "isPreferred": true,
            "diagnostics": [view.diagnostic(diagnostic)],
            "edit": {"changes": {&document.uri: [edit(view, span, replacement)]}},
        }))
    };
    Ok(near.filter_map(action).collect())
}

/// A syntax error is on show already, so it only means that there is nothing to change.
fn format(document: &Document, view: &View, _: &Value) -> Answer {
    let formatted = toy_format::format(view.analysis.source(), &document.text).ok();
    let changed = formatted.filter(|text| *text != document.text);
    Ok(changed.iter().map(|text| edit(view, view.analysis.whole(), text)).collect())
}

fn field<'a, T: Deserialize<'a>>(params: &'a Value, name: &str) -> Result<T, Refusal> {
    T::deserialize(&params[name])
        .map_err(|error| Refusal(ErrorCode::InvalidParams, format!("`{name}`: {error}")))
}

fn cursor(view: &View, params: &Value) -> Result<u32, Refusal> {
    Ok(view.positions.offset(field(params, "position")?))
}

fn edit(view: &View, span: Span, text: &str) -> Value {
    json!({"range": view.positions.range(span), "newText": text})
}

fn markdown(text: &str) -> Value {
    json!({"kind": "markdown", "value": text})
}

/// The protocol lets these fields be absent, but not null.
fn without_nulls(mut object: Value) -> Value {
    if let Some(fields) = object.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    object
}

/// The protocol's `CompletionItemKind` and `SymbolKind`.
fn kinds(kind: SymbolKind) -> (u8, u8) {
    match kind {
        SymbolKind::Function | SymbolKind::Builtin => (3, 12),
        SymbolKind::Struct => (22, 23),
        SymbolKind::Field => (5, 8),
        SymbolKind::Parameter | SymbolKind::Variable => (6, 13),
        SymbolKind::Keyword => (14, 20),
    }
}
