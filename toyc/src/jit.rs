//! Runs a compiled program inside this process.

#![allow(unsafe_code)]

use std::fs::File;
use std::io::{self, Seek};

use lowering_llvm::Executable;
use toy_runtime::scratch::Scratch;
use toy_runtime::{abi, output, run_hosted};

use crate::files::Output;

/// The program gets this process's own copy of the run-time library.
pub fn link(objects: &[Vec<u8>]) -> io::Result<Executable> {
    Executable::link(objects, &abi::symbols())
}

/// Gives the exit status. An error is one of writing.
pub fn run(executable: &Executable, output: &Output) -> io::Result<u8> {
    // SAFETY: running the user's program is what toyc was asked to do, and is the last that it does.
    // A listing that was edited can crash it, as it could crash an executable.
    let run_into = |file: Option<&File>| run_hosted(file, || unsafe { executable.run() });
    let Output::File(path) = output else { return run_into(None) };
    if let Some(stream) = output::open_stream(path)? {
        return run_into(Some(&stream));
    }
    // A file without a name vanishes however a long run ends.
    let mut printed = Scratch::temporary()?.file.try_clone()?;
    let status = run_into(Some(&printed))?;
    printed.rewind()?;
    output.write(|out| io::copy(&mut printed, out).map(drop))?;
    Ok(status)
}
