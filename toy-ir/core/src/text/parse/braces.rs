//! A missing brace shifts all that follows into the wrong region, and every error after it is an
//! echo. Where the braces do not add up, the indentation tells which one is at fault.

use toy_source::{Diagnostic, Problems, Source, Span};

use super::skip::{line_length, quoted_length};

/// Replaces the problems from the faulty brace on with one about that brace.
pub fn blame(source: &Source, problems: Problems) -> Problems {
    let Some((from, error)) = faulty_brace(source.text()) else { return problems };
    let mut kept = Problems::from(error);
    kept.extend(problems.into_iter().filter(|problem| problem.span.end <= from));
    kept
}

/// The error, and the offset after which the parser has gone astray.
fn faulty_brace(text: &str) -> Option<(u32, Diagnostic)> {
    let text = &without_strings_and_comments(text);
    if text.matches('{').count() == text.matches('}').count() {
        return None;
    }
    // The lines that end in `{`, with their indentation.
    let mut open: Vec<(usize, Span)> = Vec::new();
    let mut offset = 0;
    for line in text.split_inclusive('\n') {
        let code = line.trim_end();
        let indent = code.len() - code.trim_start().len();
        let brace_at = |column: usize| Span::from(offset + column..offset + column + 1);
        if code[indent..].starts_with('}') {
            let (opener_indent, opener) = open.pop()?;
            if indent < opener_indent {
                let error = Diagnostic::error(opener, "this `{` is never closed")
                    .label(brace_at(indent), "this closes an outer one");
                return Some((opener.start, error));
            } else if indent > opener_indent {
                let error = Diagnostic::error(brace_at(indent), "this `}` has no `{` to close");
                return Some((opener.start, error.here("no `{` is open at this indentation")));
            }
        }
        open.extend(code.ends_with('{').then(|| (indent, brace_at(code.len() - 1))));
        offset += line.len();
    }
    None
}

/// The braces in those do not count. All else keeps its offset.
fn without_strings_and_comments(text: &str) -> String {
    let mut code = String::with_capacity(text.len());
    while let Some(distance) = text[code.len()..].find(['"', '/']) {
        code += &text[code.len()..][..distance];
        let rest = &text[code.len()..];
        code += &match rest.as_bytes() {
            [b'/', b'/', ..] => " ".repeat(line_length(rest.as_bytes())),
            [b'"', ..] => "_".repeat(quoted_length(rest.as_bytes())),
            _ => "/".to_owned(),
        };
    }
    let rest = &text[code.len()..];
    code + rest
}
