//! Takes one source through the stages that the command line asks for.

use std::io::{self, Seek, Write};
use std::process::ExitCode;

use ir_core::Verdict;
use ir_core::builtin::Module;
use ir_core::passes::Pass;
use ir_core::text::{ParseOptions, parse_module, print_module};
use lowering_llvm::{Backend, Cpu, Executable};
use toy_ir::dialect::{accesses_file, path};
use toy_ir::{IrgenOptions, npy};
use toy_source::{Diagnostic, Problems, Source, Span};

use crate::cli::{Arguments, Language};
use crate::explorer::Explorer;
use crate::files::{Content, Output};
use crate::instrumentation::Instrumentation;
use crate::link::link;
use crate::pipeline::{DIALECTS, LAST_CHAPTER, Stage, checks_shapes_first};
use crate::report::Reporter;

/// Reports whatever goes wrong, and gives the exit status.
pub fn compile(
    arguments: &Arguments,
    source: &Source,
    output: &Output,
    reporter: Reporter,
    steps: &mut Instrumentation,
) -> ExitCode {
    let passes = arguments.passes();
    let keeps_verifying = !checks_shapes_first(&passes);
    let explorer = arguments.wants_page().then(|| Explorer::new(source, arguments));
    let mut compilation =
        Compilation { arguments, keeps_verifying, source, output, reporter, steps, explorer };
    let outcome = compilation.run(&passes);
    let status = outcome.unwrap_or_else(|failure| compilation.fail(failure));
    // A program that fails has a page too.
    match compilation.write_page().map_err(|error| compilation.fail(error.into())) {
        Err(ExitCode::FAILURE) => ExitCode::FAILURE,
        _ => status,
    }
}

struct Compilation<'a, 'flags> {
    arguments: &'a Arguments,
    /// Only shapes can be wrong in the IR that toyc makes, and a pass may bring that to light.
    /// `check-shapes` finds all such mistakes at once; without it, the verifier has to keep watch.
    keeps_verifying: bool,
    source: &'a Source,
    output: &'a Output,
    reporter: Reporter,
    steps: &'a mut Instrumentation<'flags>,
    /// Present for `-emit=html`.
    explorer: Option<Explorer<'a>>,
}

enum Failure {
    Program(Problems),
    Write(io::Error),
    Link(io::Error),
}

impl<'a> Compilation<'a, '_> {
    fn run(&mut self, passes: &[&Pass]) -> Result<ExitCode, Failure> {
        let module = match self.arguments.language() {
            Language::Toy => self.read_toy()?,
            Language::Mlir => Some(self.read_mlir()?),
        };
        let Some(module) = module else { return Ok(ExitCode::SUCCESS) };
        // The process is about to end, which frees a large module faster than dropping it.
        let module = Box::leak(Box::new(module));
        if let Err(error) = self.protect_data_files(module) {
            // A page would overwrite the file just the same.
            self.explorer = None;
            return Err(error.into());
        }
        let cpu = self.arguments.cpu();
        module.processor = cpu.processor;
        self.explore(|explorer| explorer.add_first_ir(module));
        for pass in passes {
            if let Err(problems) = self.run_pass(pass, module) {
                self.explore(|explorer| explorer.add_failed_pass(pass));
                return Err(problems.into());
            }
            if !pass.only_checks {
                self.explore(|explorer| explorer.add_pass(pass, module));
            }
        }
        if self.arguments.stage() >= Stage::Llvm {
            return self.generate_code(module, &cpu);
        }
        let source = self.source;
        let options = self.arguments.mlir.print_options();
        self.write(Content::Data, |out| print_module(module, source, options, out))?;
        Ok(ExitCode::SUCCESS)
    }

    /// `None` if the run ends with the tokens or the syntax tree.
    fn read_toy(&mut self) -> Result<Option<Module>, Failure> {
        let source = self.source;
        if self.arguments.stage() == Stage::Tokens {
            let tokens = self.steps.time("Lexer", || toy_ast::TokenList::of(source))?;
            self.write(Content::Data, |out| tokens.dump(out))?;
            return Ok(None);
        }
        let chapter = self.arguments.behaves_as_chapter();
        let mut problems = Problems::default();
        let tree = self.steps.time("Parser", || toy_ast::parse(source, &mut problems));
        if !problems.has_errors() {
            self.explore(|explorer| explorer.add_tree(&tree));
        }
        if chapter < LAST_CHAPTER && !problems.has_errors() && tree.functions().next().is_none() {
            let message = "Parse error: there is no function, and this chapter needs one";
            self.report(Diagnostic::warning(Span::default(), message).into());
            return Ok(None);
        }
        if self.arguments.stage() == Stage::Ast {
            problems.into_result()?;
            self.write(Content::Data, |out| toy_ast::dump(&tree, source, out))?;
            return Ok(None);
        }

        let options = IrgenOptions { private_functions: chapter >= 4 };
        let module = self.steps.time("MLIRGen", || toy_ir::generate(&tree, options, &mut problems));
        if problems.has_errors() {
            return Err(problems.into());
        }
        self.report(problems);
        if self.keeps_verifying {
            self.verify(&module)?;
        }
        Ok(Some(module))
    }

    fn read_mlir(&mut self) -> Result<Module, Problems> {
        let allow_unregistered = self.arguments.mlir.allow_unregistered;
        let options = ParseOptions { dialects: DIALECTS, allow_unregistered };
        let module = self.steps.time("Parser", || parse_module(self.source, options))?;
        self.verify(&module)?;
        Ok(module)
    }

    fn protect_data_files(&self, Module { ir, op, .. }: &Module) -> Verdict {
        let Output::File(output) = self.output else { return Ok(()) };
        let output = npy::identity(output);
        let mut accesses = ir.walk(*op).filter(|&op| accesses_file(ir, op));
        let Some(op) = accesses.find(|&op| npy::identity(path(ir, op)) == output) else {
            return Ok(());
        };
        Err(ir.error(op, format!("-o would overwrite `{}`, which the program uses", path(ir, op))))
    }

    fn run_pass(&mut self, pass: &Pass, module: &mut Module) -> Result<(), Problems> {
        self.steps.run_pass(pass, module, self.source)?;
        if self.keeps_verifying { self.verify(module) } else { Ok(()) }
    }

    fn verify(&mut self, module: &Module) -> Result<(), Problems> {
        self.steps.time("Verifier", || ir_core::verify(module))
    }

    fn generate_code(&mut self, module: &Module, cpu: &Cpu) -> Result<ExitCode, Failure> {
        let backend = Backend::new(module, cpu, self.arguments.optimizes())?;
        let (bytes, content) = match self.arguments.stage() {
            Stage::Llvm => (self.steps.time("LLVM", || backend.llvm_ir())?, Content::Data),
            Stage::Asm => (self.steps.time("LLVM", || backend.assembly())?, Content::Data),
            Stage::Obj => (self.steps.time("LLVM", || backend.object())?, Content::Data),
            Stage::Exe => (self.link(&backend, link)?, Content::Executable),
            _ => {
                // Like the module, it is left for the end of the process to free.
                let executable = Box::leak(Box::new(self.link(&backend, Executable::link)?));
                let status = self.steps.time("Program", || execute(executable, self.output))?;
                return Ok(status.into());
            }
        };
        self.explore(|explorer| explorer.add_llvm_ir(&bytes));
        self.write(content, |out| out.write_all(&bytes))?;
        Ok(ExitCode::SUCCESS)
    }

    fn link<T>(
        &mut self,
        backend: &Backend,
        linker: fn(&[Vec<u8>]) -> io::Result<T>,
    ) -> Result<T, Failure> {
        let objects = self.steps.time("LLVM", || backend.objects())?;
        self.steps.time("Linker", || linker(&objects)).map_err(Failure::Link)
    }

    fn explore(&mut self, add: impl FnOnce(&mut Explorer<'a>)) {
        if let Some(explorer) = &mut self.explorer {
            self.steps.time("Explorer", || add(explorer));
        }
    }

    /// Writes the last stage, unless a page is to take its place.
    fn write(
        &mut self,
        content: Content,
        produce: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<()> {
        if self.explorer.is_some() {
            return Ok(());
        }
        self.steps.time("Output", || self.output.write_as(content, produce))
    }

    fn write_page(&mut self) -> io::Result<()> {
        let Some(explorer) = &self.explorer else { return Ok(()) };
        self.steps.time("Output", || self.output.write(|out| explorer.write_page(out)))
    }

    fn report(&mut self, problems: Problems) {
        let diagnostics = Vec::from_iter(problems);
        self.explore(|explorer| explorer.add_diagnostics(&diagnostics));
        self.reporter.report(self.source, diagnostics);
    }

    fn fail(&mut self, failure: Failure) -> ExitCode {
        match failure {
            Failure::Program(problems) => self.report(problems),
            Failure::Write(error) => return self.output.fail(self.reporter, &error),
            Failure::Link(error) => self.reporter.fail_io("cannot link the program", &error),
        }
        ExitCode::FAILURE
    }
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
