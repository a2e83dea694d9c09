//! `loc(...)`, for `-mlir-print-debuginfo`.

use toy_source::Source;

use super::Printer;
use crate::{Location, LocationData};

/// Listing all the calls that an op was inlined through would make a dump grow as the square of
/// the call depth, and too deeply nested to read back.
const MOST_CALL_SITES: usize = 32;

impl Printer<'_> {
    /// Prints nothing unless locations were asked for.
    pub fn location(&mut self, location: Location) {
        if let Some(source) = self.source {
            self.text(" loc(").location_body(source, location, MOST_CALL_SITES).text(")");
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
        }
    }
}
