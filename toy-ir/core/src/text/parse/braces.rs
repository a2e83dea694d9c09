//! A missing brace shifts all that follows into the wrong region, and every error after it is an
//! echo. Where the braces do not add up, the indentation tells which one is at fault.

use toy_source::{Diagnostic, Problems, Source, Span};

/// Replaces the problems from the faulty brace on with one about that brace.
pub fn blame(source: &Source, problems: Problems) -> Problems {
    let Some((from, error)) = faulty_brace(source.text()) else { return problems };
    let mut kept = Problems::from(error);
    kept.extend(problems.into_iter().filter(|problem| problem.span.end <= from));
    kept
}

/// The error, and the offset after which the parser has gone astray.
fn faulty_brace(text: &str) -> Option<(u32, Diagnostic)> {
    if text.matches('{').count() == text.matches('}').count() {
        return None;
    }
    // The lines that end in `{`, with their indentation.
    let mut open: Vec<(usize, Span)> = Vec::new();
    let mut offset = 0;
    for line in text.split_inclusive('\n') {
        let code = line.split("//").next().unwrap_or_default().trim_end();
        let indent = code.len() - code.trim_start().len();
        let brace_at = |column: usize| Span::from(offset + column..offset + column + 1);
        if code[indent..].starts_with('}') {
            let (opener_indent, opener) = open.pop()?;
            if indent < opener_indent {
                let error = Diagnostic::error(opener, "this `{` is never closed");
                return Some((
                    opener.start,
                    error.label(brace_at(indent), "this closes an outer one"),
                ));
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
