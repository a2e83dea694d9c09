//! One run of the compiler, from the command line to the exit status.

use std::ffi::OsString;
use std::process::ExitCode;

use crate::cli::Arguments;
use crate::compilation::compile;
use crate::files::{Output, read_source};
use crate::instrumentation::Instrumentation;
use crate::manuals;
use crate::report::Reporter;

/// Exits with 0, with 1 for a bad program or file, and with 2 for a bad command line.
pub fn main(words: impl IntoIterator<Item = OsString>) -> ExitCode {
    let arguments = Arguments::read(words).unwrap_or_else(|error| error.exit());
    let reporter = Reporter::for_stderr(arguments.error_format);
    let output = Output::choose(&arguments);
    if output.is_same_file_as(&arguments.file) {
        reporter.fail(&format!("-o would overwrite the input, {}", output.name()));
        return ExitCode::FAILURE;
    }
    if let Some(manual) = manuals::asked_for(&arguments.manuals) {
        let written = output.write(|out| out.write_all(&manual));
        return written.map_or_else(|error| output.fail(reporter, &error), |()| ExitCode::SUCCESS);
    }

    let mut steps = Instrumentation::new(&arguments.mlir);
    let source = match read_source(&arguments.file) {
        Ok(source) => source,
        Err(error) => {
            reporter.fail_io(&format!("cannot read {}", arguments.file.display()), &error);
            return ExitCode::FAILURE;
        }
    };
    let status = compile(&arguments, &source, &output, reporter, &mut steps);
    steps.report_timing();
    status
}
