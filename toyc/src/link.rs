//! Makes an executable of an object file, with the system's C compiler.

use std::io;
use std::process::{Command, Stdio};

/// Gives the bytes of the executable.
pub fn link(object: &[u8]) -> io::Result<Vec<u8>> {
    let folder = tempfile::tempdir()?;
    let (input, output) = (folder.path().join("program.o"), folder.path().join("program"));
    std::fs::write(&input, object)?;
    let mut command = Command::new("cc");
    command.arg(&input).args(["-pthread", "-lm", "-o"]).arg(&output).stdin(Stdio::null());
    let outcome = command.output().map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => io::Error::other(
            "there is no `cc` on the PATH to link it; install a C compiler, such as gcc or clang",
        ),
        _ => error,
    })?;
    if !outcome.status.success() {
        let complaint = String::from_utf8_lossy(&outcome.stderr).replace('\n', " ");
        return Err(io::Error::other(format!("`cc` failed: {}", complaint.trim())));
    }
    std::fs::read(output)
}
