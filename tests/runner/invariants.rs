//! What must hold of every module, at every step. The oracle and the fuzzers share this.

use ir_core::builtin::Module;
use ir_core::text::{PrintOptions, print_module};
use toy_driver::pipeline::Stage;
use toy_driver::{Compiler, Event, Language, Options};
use toy_source::{Problems, Source};

pub fn read_toy(source: &Source) -> Result<Module, Problems> {
    read(source, Language::Toy)
}

pub fn read_mlir(source: &Source) -> Result<Module, Problems> {
    read(source, Language::Mlir)
}

fn read(source: &Source, language: Language) -> Result<Module, Problems> {
    let options = Options { language, allow_unregistered: true, ..Options::default() };
    let product = Compiler::new(source, &options, &mut |_| {}).compile()?;
    Ok(product.into_module().expect("the last chapter makes a module of any program"))
}

/// Lowers `module` to the llvm dialect. Each pass must refuse it, or leave IR that verifies and
/// whose dumps read back. `inspect` sees that IR too, with the name of the pass.
pub fn lower_checking_each_step(
    mut module: Module,
    source: &Source,
    optimize: bool,
    mut inspect: impl FnMut(&str, &Module),
) -> Result<(), Problems> {
    let (mut has_just_verified, mut previous) = (false, String::new());
    let mut observer = |event: Event| match event {
        Event::FirstIr(module) => assert_dumps_read_back(module, source, "reading"),
        Event::AfterPass(pass, module) => {
            // Most passes leave most modules as they are.
            let text = dump(module, source, PrintOptions::default()).text().to_owned();
            if std::mem::replace(&mut previous, text) != previous {
                assert_dumps_read_back(module, source, pass.name);
            }
            inspect(pass.name, module);
        }
        // The compiler verifies after a pass that has succeeded, so that is the last step here.
        Event::StepEnds(name) => has_just_verified = name == "Verifier",
        Event::FailedPass(pass, module) if has_just_verified => {
            panic!("the IR is invalid after {}: {:#?}", pass.name, ir_core::verify(module))
        }
        _ => {}
    };
    let options =
        Options { stage: Stage::MlirLlvm, optimize, verify_each: true, ..Options::default() };
    Compiler::new(source, &options, &mut observer).run_passes(&mut module)
}

fn assert_dumps_read_back(module: &Module, source: &Source, step: &str) {
    for (generic, locations) in [(false, false), (true, true)] {
        let options = PrintOptions { generic, locations, ..PrintOptions::default() };
        let first = dump(module, source, options);
        match read_mlir(&first) {
            Ok(read) => {
                assert_eq!(dump(&read, &first, options).text(), first.text(), "after {step}")
            }
            Err(problems) => {
                panic!("the dump after {step} is unreadable: {problems:#?}\n{}", first.text())
            }
        }
    }
}

fn dump(module: &Module, source: &Source, options: PrintOptions) -> Source {
    let mut bytes = Vec::new();
    print_module(module, source, options, &mut bytes).unwrap();
    Source::decode("dump.mlir", &bytes)
}
