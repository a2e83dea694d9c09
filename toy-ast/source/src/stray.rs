//! Characters that belong to neither Toy nor MLIR. Most arrive by pasting, and many are invisible
//! or look like the right one, so the message must name them.

use crate::{Diagnostic, Span};

/// The error for `character` at byte `offset`.
pub fn stray_character(character: char, offset: usize) -> Diagnostic {
    let span = Span::from(offset..offset + character.len_utf8());
    let code = format!("U+{:04X}", u32::from(character));
    let error = |what: String| Diagnostic::error(span, format!("unexpected {what}"));
    match (character, lookalike(character)) {
        (_, Some((name, ' '))) => error(format!("{name} ({code})"))
            .here("looks blank")
            .help("delete it, or type an ordinary space in its place"),
        (_, Some((name, ascii))) => error(format!("{name} `{character}` ({code})"))
            .here(format!("looks like `{ascii}`, but is another character")),
        (char::REPLACEMENT_CHARACTER, _) => {
            error("byte that is not UTF-8".to_owned()).help("outside comments, write only ASCII")
        }
        _ if character.is_control() => error(format!("control character {code}")),
        _ if character.is_ascii() => error(format!("character `{character}`")),
        _ => error(format!("character `{}` ({code})", character.escape_debug()))
            .help("outside comments, write only ASCII"),
    }
}

/// The ASCII character that the author most likely meant.
pub fn ascii_lookalike(character: char) -> Option<char> {
    lookalike(character).map(|(_, ascii)| ascii)
}

fn lookalike(character: char) -> Option<(&'static str, char)> {
    Some(match character {
        '\u{A0}' | '\u{2007}' | '\u{202F}' => ("non-breaking space", ' '),
        '\u{2000}'..='\u{200A}' | '\u{205F}' | '\u{3000}' => ("typographic space", ' '),
        '\u{200B}'..='\u{200D}' | '\u{2060}' => ("zero-width character", ' '),
        '\u{FEFF}' => ("byte order mark inside the file", ' '),
        '\u{AD}' => ("soft hyphen", ' '),
        '\u{2018}' | '\u{2019}' | '\u{201A}' => ("curly quote", '\''),
        '\u{201C}' | '\u{201D}' | '\u{201E}' => ("curly quote", '"'),
        '\u{2212}' => ("Unicode minus sign", '-'),
        '\u{2010}' | '\u{2011}' => ("Unicode hyphen", '-'),
        '\u{2013}' => ("en dash", '-'),
        '\u{2014}' => ("em dash", '-'),
        '\u{D7}' => ("multiplication sign", '*'),
        '\u{2217}' => ("asterisk operator", '*'),
        '\u{37E}' => ("Greek question mark", ';'),
        '\u{FF08}' => ("full-width parenthesis", '('),
        '\u{FF09}' => ("full-width parenthesis", ')'),
        '\u{FF0C}' => ("full-width comma", ','),
        '\u{FF1B}' => ("full-width semicolon", ';'),
        _ => return None,
    })
}
