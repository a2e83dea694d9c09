//! One run of the compiler, from the command line to the exit status.

use std::ffi::OsString;
use std::io::{self, Seek, Write};
use std::process::ExitCode;

use ir_core::builtin::Module;
use ir_core::passes::Pass;
use ir_core::text::{ParseOptions, parse_module, print_module};
use lowering_llvm::{Backend, Cpu, Executable};
use toy_ast::ast;
use toy_ir::IrgenOptions;
use toy_source::{Diagnostic, Problems, Source, Span};

use crate::cli::{Arguments, Language};
use crate::files::{Content, Output, read_source};
use crate::instrumentation::Instrumentation;
use crate::link::link;
use crate::pipeline::{DIALECTS, LAST_CHAPTER, Stage, all_passes, checks_shapes_first};
use crate::report::Reporter;

/// Exits with 0, with 1 for a bad program or file, and with 2 for a bad command line.
pub fn main(words: impl IntoIterator<Item = OsString>) -> ExitCode {
    let arguments = Arguments::read(words).unwrap_or_else(|error| error.exit());
    let reporter = Reporter::for_stderr(arguments.error_format);
    if arguments.list_passes {
        let lines =
            all_passes().into_iter().map(|pass| format!("{:20} {}\n", pass.name, pass.summary));
        let written = io::stdout().write_all(lines.collect::<String>().as_bytes());
        return if written.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE };
    }
    let output = Output::choose(&arguments);
    if output.is_same_file_as(&arguments.file) {
        reporter.fail(&format!("-o would overwrite the input, {}", output.name()));
        return ExitCode::FAILURE;
    }

    let mut steps = Instrumentation::new(&arguments.mlir);
    let source = match read_source(&arguments.file) {
        Ok(source) => source,
        Err(error) => {
            reporter.fail_io(&format!("cannot read {}", arguments.file.display()), &error);
            return ExitCode::FAILURE;
        }
    };
    let passes = arguments.passes();
    let mut run = Run {
        arguments: &arguments,
        passes: &passes,
        keeps_verifying: !checks_shapes_first(&passes),
        source: &source,
        output: &output,
        reporter,
        steps: &mut steps,
    };
    let status = match run.compile() {
        Ok(status) => status,
        Err(Failure::Write(error)) if error.kind() == io::ErrorKind::BrokenPipe => {
            ExitCode::SUCCESS
        }
        Err(failure) => {
            match failure {
                Failure::Program(problems) => reporter.report(&source, problems),
                Failure::Write(error) => {
                    reporter.fail_io(&format!("cannot write to {}", output.name()), &error)
                }
                Failure::Link(error) => reporter.fail_io("cannot link the program", &error),
            }
            ExitCode::FAILURE
        }
    };
    steps.report_timing();
    status
}

struct Run<'a, 'flags> {
    arguments: &'a Arguments,
    passes: &'a [&'static Pass],
    /// Only shapes can be wrong in the IR that toyc makes, and a pass may bring that to light.
    /// `check-shapes` finds all such mistakes at once; without it, the verifier has to keep watch.
    keeps_verifying: bool,
    source: &'a Source,
    output: &'a Output,
    reporter: Reporter,
    steps: &'a mut Instrumentation<'flags>,
}

enum Failure {
    Program(Problems),
    Write(io::Error),
    Link(io::Error),
}

impl Run<'_, '_> {
    fn compile(&mut self) -> Result<ExitCode, Failure> {
        let module = match self.arguments.language() {
            Language::Toy => self.read_toy()?,
            Language::Mlir => Some(self.read_mlir()?),
        };
        // The process is about to end, which frees a large module faster than dropping it.
        let Some(module) = module.map(|module| Box::leak(Box::new(module))) else {
            return Ok(ExitCode::SUCCESS);
        };
        let cpu = self.arguments.cpu();
        module.processor = cpu.processor;
        for pass in self.passes {
            self.steps.run_pass(pass, module, self.source)?;
            if self.keeps_verifying {
                self.verify(module)?;
            }
        }
        if self.arguments.stage() >= Stage::Llvm {
            return self.generate_code(module, &cpu);
        }
        let options = self.steps.print_options();
        let write = || self.output.write(|out| print_module(module, self.source, options, out));
        self.steps.time("Output", write)?;
        Ok(ExitCode::SUCCESS)
    }

    /// `None` if the run ends with the tokens or the syntax tree.
    fn read_toy(&mut self) -> Result<Option<Module>, Failure> {
        if self.arguments.stage() == Stage::Tokens {
            let tokens = self.steps.time("Lexer", || toy_ast::TokenList::of(self.source))?;
            self.steps.time("Output", || self.output.write(|out| tokens.dump(out)))?;
            return Ok(None);
        }
        let chapter = self.arguments.behaves_as_chapter();
        let mut problems = Problems::default();
        let tree = self.steps.time("Parser", || toy_ast::parse(self.source, &mut problems));
        if chapter < LAST_CHAPTER && !problems.has_errors() && tree.functions().next().is_none() {
            let message = "Parse error: there is no function, and this chapter needs one";
            self.reporter.report(self.source, Diagnostic::warning(Span::default(), message).into());
            return Ok(None);
        }
        if self.arguments.stage() == Stage::Ast {
            problems.into_result()?;
            self.dump_tree(&tree)?;
            return Ok(None);
        }

        let options = IrgenOptions { private_functions: chapter >= 4 };
        let module = self.steps.time("MLIRGen", || toy_ir::generate(&tree, options, &mut problems));
        if problems.has_errors() {
            return Err(problems.into());
        }
        self.reporter.report(self.source, problems);
        if self.keeps_verifying {
            self.verify(&module)?;
        }
        Ok(Some(module))
    }

    fn dump_tree(&mut self, tree: &ast::Module) -> io::Result<()> {
        self.steps.time("Output", || self.output.write(|out| toy_ast::dump(tree, self.source, out)))
    }

    fn read_mlir(&mut self) -> Result<Module, Problems> {
        let allow_unregistered = self.arguments.mlir.allow_unregistered;
        let options = ParseOptions { dialects: DIALECTS, allow_unregistered };
        let module = self.steps.time("Parser", || parse_module(self.source, options))?;
        self.verify(&module)?;
        Ok(module)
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
                let executable = Box::leak(Box::new(self.link(&backend, Executable::link)?));
                return Ok(self.steps.time("Program", || execute(executable, self.output))?.into());
            }
        };
        self.steps.time("Output", || self.output.write_as(content, |out| out.write_all(&bytes)))?;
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
