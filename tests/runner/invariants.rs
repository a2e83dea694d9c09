//! What must hold of every module, at every step. The oracle and the fuzzers share this.

use ir_core::builtin::Module;
use ir_core::text::{ParseOptions, PrintOptions, parse_module, print_module};
use toy_ir::IrgenOptions;
use toy_source::{Problems, Source};
use toyc::pipeline::{self, DIALECTS, LAST_CHAPTER, Stage};

pub fn read_toy(source: &Source) -> Result<Module, Problems> {
    let mut problems = Problems::default();
    let tree = toy_ast::parse(source, &mut problems);
    let module = toy_ir::generate(&tree, IrgenOptions { private_functions: true }, &mut problems);
    problems.into_result()?;
    ir_core::verify(&module).map(|()| module)
}

pub fn read_mlir(source: &Source) -> Result<Module, Problems> {
    let module =
        parse_module(source, ParseOptions { dialects: DIALECTS, allow_unregistered: true })?;
    ir_core::verify(&module).map(|()| module)
}

/// Lowers `module` to the llvm dialect. Each pass must refuse it, or leave IR that verifies and
/// whose dumps read back. `inspect` sees that IR too, with the name of the pass.
pub fn lower_checking_each_step(
    mut module: Module,
    source: &Source,
    optimize: bool,
    mut inspect: impl FnMut(&str, &Module),
) -> Result<(), Problems> {
    assert_dumps_read_back(&module, source, "reading");
    for pass in pipeline::passes(Stage::MlirLlvm, optimize, LAST_CHAPTER) {
        (pass.run)(&mut module)?;
        if !pass.only_checks {
            if let Err(problems) = ir_core::verify(&module) {
                panic!("the IR is invalid after {}: {problems:#?}", pass.name);
            }
            assert_dumps_read_back(&module, source, pass.name);
        }
        inspect(pass.name, &module);
    }
    Ok(())
}

fn assert_dumps_read_back(module: &Module, source: &Source, step: &str) {
    for (generic, locations) in [(false, false), (true, true)] {
        let options = PrintOptions { generic, locations };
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
