//! The start and the end of a program's run.

use std::fs::File;
use std::io;

use toy_source::wording::io_reason;

use crate::exit::fail;
use crate::{mapping, signals, stdio};

pub fn start(saves: bool) {
    signals::watch();
    signals::on_broken_pipe(if saves {
        signals::BrokenPipe::GoOn
    } else {
        signals::BrokenPipe::Exit
    });
}

/// Gives the exit status.
pub fn finish() -> u8 {
    mapping::settle();
    if let Err(error) = stdio::flush() {
        fail(format_args!("cannot write the program's output: {}", io_reason(&error)));
    }
    0
}

/// Runs a program's `main` inside this process, printing to `output` or else to standard output.
/// It also serves a `main` that leaves the start and the end to its host, as old listings do.
pub fn run_hosted(output: Option<&File>, main: impl FnOnce() -> u8) -> io::Result<u8> {
    let run = || {
        start(false);
        let status = main().max(finish());
        signals::on_broken_pipe(signals::BrokenPipe::GoOn);
        status
    };
    match output {
        Some(file) => stdio::redirected(file, run),
        None => Ok(run()),
    }
}
