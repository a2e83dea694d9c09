//! The `toyc` command. It gives the driver library flags, files, a clock and, if it is
//! built with one, LLVM.

mod allocator;
mod cli;
mod compilation;
mod data_files;
mod editing;
mod failure;
mod files;
mod hosted;
mod instrumentation;
mod interpreter;
mod manuals;
#[cfg(feature = "llvm")]
mod native;
mod report;
mod target;
mod timing;

use std::process::ExitCode;

use crate::cli::{Arguments, EditingCommand};
use crate::compilation::compile;
use crate::files::{Output, read_source, source_path};
use crate::report::Reporter;
use crate::timing::Timer;

/// Exits with 0, with 1 for a bad program or file, and with 2 for a bad command line.
fn main() -> ExitCode {
    if let Some(command) = EditingCommand::read(std::env::args_os()) {
        return editing::run(&command.unwrap_or_else(|error| error.exit()));
    }
    let arguments = Arguments::read(std::env::args_os()).unwrap_or_else(|error| error.exit());
    #[cfg(feature = "llvm")]
    lowering_llvm::on_out_of_memory(allocator::out_of_memory);
    toy_runtime::signals::survive_file_size_limit();
    let reporter = Reporter::for_stderr(arguments.error_format);
    let output = Output::choose(&arguments);
    if output.is_same_file_as(source_path(&arguments.file)) {
        reporter.fail(&format!("-o would overwrite the input, {}", output.name()));
        return ExitCode::FAILURE;
    }
    if let Some(manual) = manuals::asked_for(&arguments.manuals) {
        if let Some(refusal) = output.refusal_without_ir() {
            reporter.fail(&refusal);
            return ExitCode::FAILURE;
        }
        let written = manual.and_then(|manual| output.write(|out| out.write_all(&manual)));
        return written.map_or_else(|error| output.fail(reporter, &error), |()| ExitCode::SUCCESS);
    }

    let timer = Timer::start();
    match read_source(&arguments.file) {
        Ok(source) => compile(&arguments, &source, &output, reporter, timer),
        Err(error) => {
            reporter.fail_io(&format!("cannot read {}", arguments.file.display()), &error);
            ExitCode::FAILURE
        }
    }
}
