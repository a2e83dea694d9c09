//! What both fuzzers do with an input: take it as far down as it goes, and draw its errors.

#[path = "../../runner/invariants.rs"]
pub mod invariants;

use ir_core::builtin::Module;
use toy_source::{Problems, Source};
use toyc::report::{ErrorFormat, Reporter};

pub fn exercise(bytes: &[u8], read: fn(&Source) -> Result<Module, Problems>) {
    let source = Source::decode("input", bytes);
    let optimize = bytes.len().is_multiple_of(2);
    let lower = |module| invariants::lower_checking_each_step(module, &source, optimize, |_, _| {});
    if let Err(problems) = read(&source).and_then(lower) {
        let drawn =
            Reporter { format: ErrorFormat::Human, colour: false }.render(&source, problems);
        assert!(
            drawn.contains("[ input:") && !drawn.contains(":?:?"),
            "no place is given:\n{drawn}"
        );
    }
}
