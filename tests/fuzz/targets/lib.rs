//! What both fuzzers do with an input: take it as far as it goes on each road, and draw its errors.

#[path = "../../runner/invariants.rs"]
pub mod invariants;

use ir_core::builtin::Module;
use toy_driver::pipeline::{Stage, all_passes};
use toy_driver::report::Renderer;
use toy_driver::{Compiler, Options, pass_list};
use toy_source::{Problems, Source};

/// These need no `main`, so they see the modules of other dialects too.
const GENERIC_PASSES: &str = "inline,canonicalize,cse,dce,tosa-validate";

pub fn exercise(bytes: &[u8], read: fn(&Source) -> Result<Module, Problems>) {
    let source = Source::decode("input", bytes);
    let optimize = bytes.len().is_multiple_of(2);
    let lower = |module| invariants::lower_checking_each_step(module, &source, optimize, |_, _| {});
    let export = Options { stage: Stage::Tosa, optimize, verify_each: true, ..Options::default() };
    let passes = pass_list::parse(GENERIC_PASSES, &all_passes()).expect("these passes exist");
    let generic = Options { passes: Some(passes), ..Options::default() };
    let run =
        |options| Compiler::new(&source, options, &mut |_| {}).run_passes(&mut read(&source)?);
    let outcomes = match read(&source) {
        Err(problems) => vec![Err(problems)],
        Ok(module) => vec![lower(module), run(&export), run(&generic)],
    };
    for problems in outcomes.into_iter().filter_map(Result::err) {
        let drawn = Renderer::PLAIN.render(&source, &Vec::from_iter(problems));
        assert!(
            drawn.contains("[ input:") && !drawn.contains(":?:?"),
            "no place is given:\n{drawn}"
        );
    }
}
