//! What both fuzzers do with an input: take it as far as it goes on each road, and draw its errors.

#[path = "../../runner/invariants.rs"]
pub mod invariants;

use ir_core::builtin::Module;
use ir_core::passes::{CANONICALIZE, CSE, DCE, INLINE, Pass};
use toy_source::{Problems, Source};
use toyc::pipeline::{self, LAST_CHAPTER, Stage};
use toyc::report::{ErrorFormat, Reporter};

/// These need no `main`, so they see the modules of other dialects too.
static GENERIC_PASSES: &[&Pass] = &[&INLINE, &CANONICALIZE, &CSE, &DCE, &tosa::VALIDATE];

pub fn exercise(bytes: &[u8], read: fn(&Source) -> Result<Module, Problems>) {
    let source = Source::decode("input", bytes);
    let optimize = bytes.len().is_multiple_of(2);
    let lower = |module| invariants::lower_checking_each_step(module, &source, optimize, |_, _| {});
    let export = pipeline::passes(Stage::Tosa, optimize, LAST_CHAPTER);
    let outcomes = match read(&source) {
        Err(problems) => vec![Err(problems)],
        Ok(module) => vec![
            lower(module),
            read(&source).and_then(|module| run(module, &export)),
            read(&source).and_then(|module| run(module, GENERIC_PASSES)),
        ],
    };
    for problems in outcomes.into_iter().filter_map(Result::err) {
        let drawn =
            Reporter { format: ErrorFormat::Human, colour: false }.render(&source, problems);
        assert!(
            drawn.contains("[ input:") && !drawn.contains(":?:?"),
            "no place is given:\n{drawn}"
        );
    }
}

/// As `--passes` does it: a pass may bring wrong shapes to light, so the verifier keeps watch.
fn run(mut module: Module, passes: &[&Pass]) -> Result<(), Problems> {
    passes.iter().try_for_each(|pass| {
        (pass.run)(&mut module)?;
        ir_core::verify(&module)
    })
}
