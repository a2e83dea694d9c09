//! The formatter. It lays out the program's own tokens, so it cannot lose a comment or respell a
//! number. The syntax tree only says which braces open blocks, and which names are keywords.

mod layout;
mod words;

use toy_source::{Problems, Source};

const MAX_WIDTH: usize = 100;

/// Formats `source`, which was decoded from `original`. The result keeps the byte order mark and
/// the first line ending of that.
pub fn format(source: &Source, original: &str) -> Result<String, Problems> {
    let mut problems = Problems::default();
    let tree = toy_ast::parse(source, &mut problems);
    problems.into_result()?;
    let laid_out = layout::lay_out(&words::words(source.text(), &tree), MAX_WIDTH);

    let is_crlf = original.split_once('\n').is_some_and(|(first, _)| first.ends_with('\r'));
    let mut text = String::from(if original.starts_with('\u{feff}') { "\u{feff}" } else { "" });
    for line in laid_out.trim().lines() {
        text.extend([line.trim_end(), if is_crlf { "\r\n" } else { "\n" }]);
    }
    Ok(text)
}
