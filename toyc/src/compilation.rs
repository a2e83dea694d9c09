//! Runs the driver on one source, takes its result through LLVM, and writes or runs that.

use std::io::{self, Seek, Write};
use std::process::ExitCode;

use ir_core::Verdict;
use ir_core::builtin::Module;
use lowering_llvm::{Backend, Cpu, DebugInfo, Executable};
use toy_driver::pipeline::Stage;
use toy_driver::{Compiler, Event, Product};
use toy_ir::dialect::{accesses_file, path};
use toy_ir::npy;
use toy_source::{Diagnostic, Problems, Source};

use crate::cli::Arguments;
use crate::files::{Content, Output};
use crate::instrumentation::Instrumentation;
use crate::link::link;
use crate::report::Reporter;
use crate::timing::Timer;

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
}

impl<'a> Compilation<'a> {
    fn run(&mut self) -> Result<ExitCode, Failure> {
        let (source, cpu) = (self.source, self.arguments.cpu());
        let options = self.arguments.options(&cpu);
        let mut observer = |event: Event| self.steps.observe(event);
        let mut compiler = Compiler::new(source, &options, &mut observer);
        // The process is about to end, which frees a large module faster than dropping it.
        let product = Box::leak(Box::new(compiler.read()?));
        match product {
            Product::Nothing => return Ok(ExitCode::SUCCESS),
            Product::Tokens(_) | Product::Tree(_) => {}
            Product::Ir(module) => {
                if let Err(error) = protect_data_files(module, self.output) {
                    // A page would overwrite the file just the same.
                    self.steps.explorer = None;
                    return Err(error.into());
                }
                compiler.run_passes(module)?;
                if options.stage >= Stage::Llvm {
                    return self.generate_code(module, &cpu);
                }
            }
        }
        let options = self.arguments.mlir.print_options();
        self.write(Content::Data, |out| product.write(source, options, out))?;
        Ok(ExitCode::SUCCESS)
    }

    fn generate_code(&mut self, module: &Module, cpu: &Cpu) -> Result<ExitCode, Failure> {
        let mut backend = Backend::new(module, cpu, self.arguments.optimizes())?;
        backend.debug_info = self.debug_info();
        backend.uses_threads = !self.arguments.mlir.one_thread;
        let (bytes, content) = match self.arguments.stage() {
            Stage::Llvm => (self.steps.timer.time("LLVM", || backend.llvm_ir())?, Content::Data),
            Stage::Asm => (self.steps.timer.time("LLVM", || backend.assembly())?, Content::Data),
            Stage::Obj => (self.steps.timer.time("LLVM", || backend.object())?, Content::Data),
            Stage::Exe => (self.link(&backend, link)?, Content::Executable),
            _ => {
                // Like the module, it is left for the end of the process to free.
                let executable = Box::leak(Box::new(self.link(&backend, Executable::link)?));
                let status =
                    self.steps.timer.time("Program", || execute(executable, self.output))?;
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
        let objects = self.steps.timer.time("LLVM", || backend.objects())?;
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
            Failure::Link(error) => self.reporter.fail_io("cannot link the program", &error),
        }
        ExitCode::FAILURE
    }
}

fn protect_data_files(Module { ir, op, .. }: &Module, output: &Output) -> Verdict {
    let Output::File(output) = output else { return Ok(()) };
    let output = npy::identity(output);
    let mut accesses = ir.walk(*op).filter(|&op| accesses_file(ir, op));
    let Some(op) = accesses.find(|&op| npy::identity(path(ir, op)) == output) else {
        return Ok(());
    };
    Err(ir.error(op, format!("-o would overwrite `{}`, which the program uses", path(ir, op))))
}

fn execute(executable: &Executable, output: &Output) -> io::Result<u8> {
    let Output::File(_) = output else { return executable.run(None) };
    // A program that runs out of memory ends the process, and this file vanishes with it.
    let mut printed = tempfile::tempfile()?;
    let status = executable.run(Some(&printed))?;
    printed.rewind()?;
    output.write(|out| io::copy(&mut printed, out).map(drop))?;
    Ok(status)
}

impl From<Problems> for Failure {
    fn from(problems: Problems) -> Failure {
        Failure::Program(problems)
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
