//! Makes an executable of object files, with the system's C compiler.

use std::io;
use std::process::{Command, Stdio};

/// Gives the bytes of the executable.
pub fn link(objects: &[Vec<u8>]) -> io::Result<Vec<u8>> {
    let folder = tempfile::tempdir()?;
    let output = folder.path().join("program");
    let mut command = Command::new("cc");
    for (number, object) in objects.iter().enumerate() {
        let input = folder.path().join(format!("{number}.o"));
        std::fs::write(&input, object)?;
        command.arg(input);
    }
    command.args(["-pthread", "-lm", "-o"]).arg(&output).stdin(Stdio::null());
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
