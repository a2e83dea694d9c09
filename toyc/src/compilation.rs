//! Runs the driver on one source, takes its result through LLVM, and writes or runs that.

use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::Arc;

use ir_core::builtin::Module;
use lowering_llvm::{Backend, Cpu, DebugInfo};
use toy_driver::pipeline::Stage;
use toy_driver::{Compiler, Event, Language, Product};
use toy_ir::{Argument, BindError, bind_parameters, provide_files};
use toy_runtime::output::Content;
use toy_runtime::pool;
use toy_source::wording::did_you_mean;
use toy_source::{Diagnostic, Problems, Source};

use crate::cli::Arguments;
use crate::data_files::Disk;
use crate::files::{Output, source_path};
use crate::instrumentation::Instrumentation;
use crate::report::Reporter;
use crate::timing::Timer;
use crate::{hosted, interpreter, jit, link};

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

enum Failure {
    Program(Problems),
    Write(io::Error),
    Link(io::Error),
    /// A message without a place, and the exit status.
    Refusal(String, u8),
}

impl<'a> Compilation<'a> {
    fn run(&mut self) -> Result<ExitCode, Failure> {
        let (source, cpu) = (self.source, self.arguments.cpu());
        let options = self.arguments.options(&cpu);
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
                if options.stage >= Stage::Llvm {
                    return self.generate_code(module, &cpu);
                }
            }
        }
        let mut options = self.arguments.mlir.print_options();
        // TOSA's custom syntax differs between releases of MLIR, and so between other compilers.
        options.generic_dialect = (self.arguments.stage() == Stage::Tosa).then_some("tosa");
        self.write(Content::Data, |out| product.write(source, options, out))?;
        Ok(ExitCode::SUCCESS)
    }

    fn generate_code(&mut self, module: &Module, cpu: &Cpu) -> Result<ExitCode, Failure> {
        let mut backend = Backend::new(module, cpu, self.arguments.optimizes())?;
        backend.debug_info = self.debug_info();
        let (bytes, content) = match self.arguments.stage() {
            Stage::Llvm => (self.steps.timer.time("LLVM", || backend.llvm_ir())?, Content::Data),
            Stage::Asm => (self.steps.timer.time("LLVM", || backend.assembly())?, Content::Data),
            Stage::Obj => {
                let object = self.steps.timer.time("LLVM", || backend.object())?;
                let linked = self.steps.timer.time("Linker", || link::object(&[object]));
                (linked.map_err(Failure::Link)?, Content::Data)
            }
            Stage::Exe => (self.link(&backend, link::executable)?, Content::Executable),
            _ => {
                // Like the module, it is left for the end of the process to free.
                let executable = Box::leak(Box::new(self.link(&backend, jit::link)?));
                let status =
                    self.steps.timer.time("Program", || jit::run(executable, self.output))?;
                return Ok(status.into());
            }
        };
        if self.steps.explorer.is_some() {
            let locations = self.steps.timer.time("LLVM", || backend.llvm_ir_locations())?;
            self.steps.explore(|explorer| explorer.add_llvm_ir(&bytes, &module.ir, &locations));
        }
        self.write(content, |out| out.write_all(&bytes))?;
        Ok(ExitCode::SUCCESS)
    }

    fn debug_info(&self) -> Option<DebugInfo<'a>> {
        let Compilation { arguments, source, .. } = *self;
        if arguments.debug_info {
            // With this a debugger finds the source from any folder.
            let folder = std::env::current_dir().unwrap_or_default();
            return Some(DebugInfo::Lines { source, folder: folder.display().to_string() });
        }
        // The tutorial's listings of LLVM IR have it.
        let is_tutorial = arguments.chapter.is_some() && arguments.stage() == Stage::Llvm;
        is_tutorial.then(|| DebugInfo::Lines { source, folder: String::new() })
    }

    fn link<T>(
        &mut self,
        backend: &Backend,
        linker: fn(&[Vec<u8>]) -> io::Result<T>,
    ) -> Result<T, Failure> {
        let objects = self.steps.timer.time("LLVM", || {
            if self.arguments.mlir.one_thread {
                return backend.object_jobs(1).into_iter().map(|job| job()).collect();
            }
            let jobs = backend.object_jobs(pool::threads());
            pool::map(jobs, |job| job()).into_iter().collect::<Result<Vec<_>, _>>()
        })?;
        self.steps.timer.time("Linker", || linker(&objects)).map_err(Failure::Link)
    }

    /// Writes the last stage, unless a page is to take its place.
    fn write(
        &mut self,
        content: Content,
        produce: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<()> {
        if self.steps.explorer.is_some() {
            return Ok(());
        }
        self.steps.timer.time("Output", || self.output.write_as(content, produce))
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
            Failure::Link(error) => self.reporter.fail_io("cannot link the program", &error),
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

fn unknown_parameter(name: &str, parameters: &[String]) -> String {
    let help =
        did_you_mean(name, parameters.iter().map(String::as_str)).unwrap_or_else(
            || match parameters {
                [] => "it has none".to_owned(),
                _ => format!("it has `{}`", parameters.join("`, `")),
            },
        );
    format!("`main` has no parameter `{name}`; {help}")
}

impl From<Problems> for Failure {
    fn from(problems: Problems) -> Failure {
        Failure::Program(problems)
    }
}

impl From<BindError> for Failure {
    fn from(error: BindError) -> Failure {
        match error {
            BindError::Unknown { name, parameters } => {
                Failure::Refusal(unknown_parameter(&name, &parameters), 2)
            }
            BindError::Unbound(problems) => Failure::Program(problems),
        }
    }
}

impl From<Diagnostic> for Failure {
    fn from(error: Diagnostic) -> Failure {
        Failure::Program(error.into())
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Failure {
        Failure::Write(error)
    }
}
