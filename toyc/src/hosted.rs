//! Runs a program inside this process, compiled or interpreted, and directs what it prints.

use std::fs::File;
use std::io::{self, Seek};

use toy_runtime::scratch::Scratch;
use toy_runtime::{output, program};

use crate::files::Output;

/// Gives the result of `main`. If that is an error, a regular file keeps what it held.
pub fn run<T, E: From<io::Error>>(
    output: &Output,
    main: impl FnOnce() -> Result<T, E>,
) -> Result<T, E> {
    let run_into = |file: Option<&File>| program::run_hosted(file, main)?;
    let Output::File(path) = output else { return run_into(None) };
    if let Some(stream) = output::open_stream(path)? {
        return run_into(Some(&stream));
    }
    // A file without a name vanishes however a long run ends.
    let mut printed = Scratch::temporary()?.file.try_clone()?;
    let result = run_into(Some(&printed))?;
    printed.rewind()?;
    output.write(|out| io::copy(&mut printed, out).map(drop))?;
    Ok(result)
}
