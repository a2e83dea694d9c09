//! Locations as a debugger wants them: a file, a line and a column.

use std::borrow::Cow;

use toy_source::Source;

use super::MAX_CALL_SITES;
use crate::{Ir, Location, LocationData};

#[derive(Debug, PartialEq)]
pub struct FilePosition<'a> {
    pub file: Cow<'a, str>,
    pub line: u32,
    pub column: u32,
}

/// Where `location` is, and then the calls that it was inlined through, from the innermost out.
/// A fused location counts as its first part. `ir` must have come from `source`.
pub fn call_stack<'a>(ir: &'a Ir, source: &'a Source, location: Location) -> Vec<FilePosition<'a>> {
    let mut stack = Vec::new();
    let mut pending = vec![location];
    while stack.len() <= MAX_CALL_SITES
        && let Some(location) = pending.pop()
    {
        match ir.location_data(location) {
            LocationData::Unknown => {}
            LocationData::CallSite { callee, caller } => pending.extend([caller, callee]),
            LocationData::Fused(_) => pending.push(ir.location_parts(&location)[0]),
            LocationData::Source { anchor, .. } => {
                let at = source.byte_position(anchor);
                let (line, column) = (at.line as u32, at.column as u32);
                stack.push(FilePosition { file: source.name().into(), line, column });
            }
            LocationData::Written { text, .. } => stack.extend(ir.as_text(text).and_then(first_in)),
        }
    }
    stack
}

/// The first `"file":line:column` in the text of a location.
fn first_in(text: &str) -> Option<FilePosition<'_>> {
    let mut rest = text;
    loop {
        let (file, after) = split_string(&rest[rest.find('"')?..]);
        rest = after;
        let place = after.split([' ', ',', ')', ']']).next()?.strip_prefix(':');
        let mut numbers = place.into_iter().flat_map(|place| place.split(':')).flat_map(str::parse);
        if let Some(line) = numbers.next() {
            return Some(FilePosition {
                file: unescape(file),
                line,
                column: numbers.next().unwrap_or(0),
            });
        }
    }
}

/// The inside of the string that `text` starts with, and what follows that string.
pub(super) fn split_string(text: &str) -> (&str, &str) {
    let mut is_escaped = false;
    for (at, byte) in text.bytes().enumerate().skip(1) {
        if byte == b'"' && !is_escaped {
            return (&text[1..at], &text[at + 1..]);
        }
        is_escaped = byte == b'\\' && !is_escaped;
    }
    (&text[1..], "")
}

/// The parser has checked the escapes.
pub(super) fn unescape(text: &str) -> Cow<'_, str> {
    if !text.contains('\\') {
        return text.into();
    }
    let mut bytes = Vec::new();
    let mut rest = text.as_bytes();
    loop {
        let (byte, length) = match rest {
            [] => return String::from_utf8_lossy(&bytes).into_owned().into(),
            [b'\\', high, low, ..]
                if let Ok([byte]) = const_hex::decode_to_array([*high, *low]) =>
            {
                (byte, 3)
            }
            [b'\\', b'n', ..] => (b'\n', 2),
            [b'\\', b't', ..] => (b'\t', 2),
            [b'\\', byte, ..] => (*byte, 2),
            [byte, ..] => (*byte, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_first_file_position_in_written_text() {
        let found =
            |text| first_in(text).map(|at| format!("{}|{}|{}", at.file, at.line, at.column));
        assert_eq!(found(r#"callsite("name"("a":1:2) at "b":3:4)"#).unwrap(), "a|1|2");
        assert_eq!(found(r#"fused<"x" : i8>["caf\C3\A9\"":7]"#).unwrap(), "café\"|7|0");
        assert_eq!(found(r#""a":1:2 to 3:4"#).unwrap(), "a|1|2");
        assert_eq!(found(r#""only a name""#), None);
    }
}
