//! Runs a compiled program inside this process.

#![allow(unsafe_code)]

use std::io;

use lowering_llvm::Executable;
use toy_runtime::abi;

use crate::files::Output;
use crate::hosted;

/// The program gets this process's own copy of the run-time library.
pub fn link(objects: &[Vec<u8>]) -> io::Result<Executable> {
    Executable::link(objects, &abi::symbols())
}

/// Gives the exit status. An error is one of writing.
pub fn run(executable: &Executable, output: &Output) -> io::Result<u8> {
    // SAFETY: running the user's program is what toyc was asked to do, and is the last that it does.
    // A listing that was edited can crash it, as it could crash an executable.
    hosted::run(output, || Ok(unsafe { executable.run() }))
}
