//! The start and the end of a program's run.

use std::fs::File;
use std::io;

use toy_source::wording::io_reason;

use crate::exit::fail;
use crate::{signals, speedups, stdio};

/// A program that `saves` runs to its end even when nobody reads its output any more.
pub fn start(saves: bool) {
    signals::watch();
    signals::exit_on_broken_pipe(!saves);
}

/// Ends the process if the output cannot be written.
pub fn finish() {
    speedups::settle_mappings();
    if let Err(error) = stdio::flush() {
        fail(format_args!("cannot write the program's output: {}", io_reason(&error)));
    }
}

/// Runs a program's `main` inside this process, printing to `output` or else to standard output.
/// It also serves a `main` that leaves the start and the end to its host, as old listings do.
pub fn run_hosted<T>(output: Option<&File>, main: impl FnOnce() -> T) -> io::Result<T> {
    let run = || {
        start(false);
        let result = main();
        finish();
        signals::exit_on_broken_pipe(false);
        result
    };
    match output {
        Some(file) => stdio::redirected(file, run),
        None => Ok(run()),
    }
}
