//! `loc(...)`, for `-mlir-print-debuginfo`.

use std::borrow::Cow;

use itertools::Itertools;
use toy_source::Source;

use super::Printer;
use crate::text::position::{split_string, unescape};
use crate::text::{MAX_CALL_SITES, fused_parts};
use crate::{Location, LocationData};

impl Printer<'_> {
    /// Prints nothing unless locations were asked for.
    pub fn location(&mut self, location: Location) {
        let Some(source) = self.source else { return };
        if self.options.pretty_locations {
            let start = self.text(" ").buffer.len();
            let plain =
                self.location_body(source, location, MAX_CALL_SITES).buffer.split_off(start);
            self.pretty_location(&plain);
        } else {
            self.text(" loc(").location_body(source, location, MAX_CALL_SITES).text(")");
        }
    }

    fn location_body(&mut self, source: &Source, location: Location, sites: usize) -> &mut Self {
        let ir = self.ir;
        match ir.location_data(location) {
            LocationData::Unknown => self.text("unknown"),
            LocationData::Source { anchor, .. } => {
                let at = source.byte_position(anchor);
                self.string(source.name()).display(format_args!(":{}:{}", at.line, at.column))
            }
            LocationData::Written { text, .. } => self.text(ir.as_text(text).unwrap_or("unknown")),
            LocationData::CallSite { callee, .. } if sites == 0 => {
                self.location_body(source, callee, 0)
            }
            LocationData::CallSite { callee, caller } => {
                self.text("callsite(").location_body(source, callee, sites - 1);
                self.text(" at ").location_body(source, caller, sites - 1).text(")")
            }
            LocationData::Fused(_) => {
                // Parts that differ in the IR may read the same, and MLIR has each only once.
                let start = self.buffer.len();
                let spell = |&part| self.location_body(source, part, sites).buffer.split_off(start);
                let parts = ir.location_parts(&location).iter().map(spell);
                match &parts.filter(|part| part != "unknown").unique().collect_vec()[..] {
                    [] => self.text("unknown"),
                    [only] => self.text(only),
                    parts => {
                        self.text("fused[").list(parts, |p, part| _ = p.text(fused_parts(part)));
                        self.text("]")
                    }
                }
            }
        }
    }

    /// Rewords the text of a location, since that is all there is of one from the input.
    fn pretty_location(&mut self, mut rest: &str) {
        // What each open parenthesis is to be closed with.
        let mut closers = Vec::new();
        let mut follows_name = false;
        while let Some(next) = rest.chars().next() {
            let is_name = |after: &str| !after.starts_with(':');
            let (shown, after): (Cow<str>, _) = match next {
                '"' => match split_string(rest) {
                    (_, after) if is_name(after) => {
                        (rest[..rest.len() - after.len()].into(), after)
                    }
                    (file, after) => (unescape(file), after),
                },
                '(' => {
                    closers.push(")");
                    ("(".into(), &rest[1..])
                }
                ')' => (closers.pop().unwrap_or(")").into(), &rest[1..]),
                _ if let Some(after) = rest.strip_prefix("callsite(") => {
                    closers.push("");
                    ("".into(), after)
                }
                // Only a name shares its line with the file position that called it.
                _ if let Some(after) = rest.strip_prefix(" at ") => {
                    let is_file = after.starts_with('"') && !is_name(split_string(after).1);
                    (if follows_name && is_file { " at " } else { "\n at " }.into(), after)
                }
                _ if let Some(after) = rest.strip_prefix("fused") => ("".into(), after),
                _ if let Some(after) = rest.strip_prefix("unknown") => ("[unknown]".into(), after),
                _ => (rest[..next.len_utf8()].into(), &rest[next.len_utf8()..]),
            };
            follows_name = shown.ends_with(['"', ')']);
            self.text(&shown);
            rest = after;
        }
    }
}
