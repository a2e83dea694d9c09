//! `--lsp` and `--format`, which compile nothing.

use std::io;
use std::path::Path;
use std::process::ExitCode;

use toy_driver::report::STANDARD_STREAM;
use toy_source::Source;

use crate::cli::EditingCommand;
use crate::data_files::Disk;
use crate::files::{Output, read_bytes};
use crate::report::Reporter;

pub fn run(command: &EditingCommand) -> ExitCode {
    let reporter = Reporter::for_stderr(command.error_format);
    if command.flags.lsp {
        return toy_lsp::serve(|| Box::new(Disk::default())).unwrap_or_else(|error| {
            reporter.fail_io("cannot talk to the editor", &error);
            ExitCode::FAILURE
        });
    }
    toy_runtime::signals::survive_file_size_limit();
    let failures =
        command.files.iter().filter(|path| !format_file(path, command.flags.check, reporter));
    ExitCode::from(u8::from(failures.count() > 0))
}

/// Returns whether all is well.
fn format_file(path: &Path, only_checks: bool, reporter: Reporter) -> bool {
    // Decoding anything else would lose bytes, or change the encoding unasked.
    let not_utf8 = |_| io::Error::other("it is not UTF-8; save it in that encoding");
    let text = match read_bytes(path).and_then(|bytes| String::from_utf8(bytes).map_err(not_utf8)) {
        Ok(text) => text,
        Err(error) => {
            reporter.fail_io(&format!("cannot format {}", path.display()), &error);
            return false;
        }
    };
    let source = Source::decode(&path.to_string_lossy(), text.as_bytes());
    let formatted = match toy_format::format(&source, &text) {
        Ok(formatted) => formatted,
        Err(problems) => {
            reporter.report(&source, &Vec::from_iter(problems));
            return false;
        }
    };
    let is_filter = path == STANDARD_STREAM;
    if formatted == text && (only_checks || !is_filter) {
        return true;
    }
    if only_checks {
        let name = if is_filter { "standard input" } else { source.name() };
        reporter.fail(&format!("{name} is not formatted"));
        return false;
    }
    let output = if is_filter { Output::Stdout } else { Output::File(path.to_owned()) };
    let written = output.write(|out| out.write_all(formatted.as_bytes()));
    written.err().is_none_or(|error| output.fail(reporter, &error) == ExitCode::SUCCESS)
}
