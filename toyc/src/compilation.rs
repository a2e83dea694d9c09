//! Runs the driver on one source, and writes or runs its result.

use std::io;
use std::process::ExitCode;
use std::sync::Arc;

use ir_core::builtin::Module;
use toy_driver::pipeline::Stage;
use toy_driver::{Compiler, Event, Language, Product};
use toy_ir::{Argument, bind_parameters, provide_files};
use toy_source::Source;

use crate::cli::Arguments;
use crate::data_files::Disk;
use crate::failure::Failure;
use crate::files::{Output, source_path};
use crate::instrumentation::Instrumentation;
use crate::report::Reporter;
use crate::timing::Timer;
use crate::{hosted, interpreter};

/// Reports whatever goes wrong, and gives the exit status.
pub fn compile(
    arguments: &Arguments,
    source: &Source,
    output: &Output,
    reporter: Reporter,
    timer: Timer,
) -> ExitCode {
    let steps = Instrumentation::new(arguments, source, reporter, timer);
    let mut compilation = Compilation { arguments, source, output, reporter, steps };
    let status = compilation.run().unwrap_or_else(|failure| compilation.fail(failure));
    // A program that fails has a page too.
    let page = compilation.write_page().map_err(|error| compilation.fail(error.into()));
    let has_dumps = compilation.steps.finish();
    if page == Err(ExitCode::FAILURE) || !has_dumps { ExitCode::FAILURE } else { status }
}

struct Compilation<'a> {
    arguments: &'a Arguments,
    source: &'a Source,
    output: &'a Output,
    reporter: Reporter,
    steps: Instrumentation<'a>,
}

impl Compilation<'_> {
    fn run(&mut self) -> Result<ExitCode, Failure> {
        let (source, options) = (self.source, self.arguments.options());
        let disk = Arc::new(Disk::default());
        let mut observer = |event: Event| self.steps.observe(event);
        let mut compiler = Compiler::new(source, &options, &mut observer);
        let product = compiler.read();
        let module = match &product {
            Ok(Product::Ir(module)) => Some(&**module),
            _ => None,
        };
        if let Err(failure) = guard_output(self.arguments, self.output, module, &disk) {
            // A page would overwrite the file just the same.
            self.steps.explorer = None;
            return Err(failure);
        }
        // The process is about to end, which frees a large module faster than dropping it.
        let product = Box::leak(Box::new(product?));
        match product {
            Product::Nothing => return Ok(ExitCode::SUCCESS),
            Product::Tokens(_) | Product::Tree(_) => {}
            Product::Ir(module) => {
                disk.guard_source(module, source_path(&self.arguments.file))?;
                bind_parameters(module, &self.arguments.bindings)?;
                provide_files(module, disk);
                compiler.run_passes(module)?;
                if options.stage == Stage::Interpret {
                    let main = || interpreter::run(module).map_err(Failure::from);
                    self.steps.timer.time("Program", || hosted::run(self.output, main))?;
                    return Ok(ExitCode::SUCCESS);
                }
                #[cfg(feature = "llvm")]
                if options.stage >= Stage::Llvm {
                    let Compilation { arguments, output, steps, .. } = self;
                    return crate::native::generate_code(module, arguments, source, output, steps);
                }
            }
        }
        let mut options = self.arguments.mlir.print_options();
        // TOSA's custom syntax differs between releases of MLIR, and so between other compilers.
        options.generic_dialect = (self.arguments.stage() == Stage::Tosa).then_some("tosa");
        // A page takes the place of the last stage.
        if self.steps.explorer.is_none() {
            let write = || self.output.write(|out| product.write(source, options, out));
            self.steps.timer.time("Output", write)?;
        }
        Ok(ExitCode::SUCCESS)
    }

    fn write_page(&mut self) -> io::Result<()> {
        let Some(explorer) = &self.steps.explorer else { return Ok(()) };
        self.steps.timer.time("Output", || self.output.write(|out| explorer.write_page(out)))
    }

    fn fail(&mut self, failure: Failure) -> ExitCode {
        match failure {
            Failure::Program(problems) => self.steps.report(&Vec::from_iter(problems)),
            Failure::Write(error) => return self.output.fail(self.reporter, &error),
            Failure::Refusal(message, status) => {
                self.reporter.fail(&message);
                return status.into();
            }
        }
        ExitCode::FAILURE
    }
}

/// Refuses an `-o` that names one of the program's data files.
fn guard_output(
    arguments: &Arguments,
    output: &Output,
    module: Option<&Module>,
    disk: &Disk,
) -> Result<(), Failure> {
    let Output::File(path) = output else { return Ok(()) };
    for (name, argument) in &arguments.bindings {
        if let Argument::File(file) = argument
            && output.is_same_file_as(file.as_ref())
        {
            return Err(Failure::Refusal(
                format!("-o would overwrite `{file}`, which is `{name}`"),
                1,
            ));
        }
    }
    module.map_or(Ok(()), |module| disk.guard_from_output(module, path))?;
    // A listing of the llvm dialect has its paths only among its other texts.
    let knows_files = module.is_some() && arguments.language() == Language::Toy;
    match output.refusal_without_ir().filter(|_| !knows_files) {
        Some(refusal) => Err(Failure::Refusal(refusal, 1)),
        None => Ok(()),
    }
}
