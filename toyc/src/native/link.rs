//! Joins object files with the run-time library, using the system's C compiler.

use std::fs;
use std::io::{self, Write};
use std::process::{Command, Stdio};

use toy_runtime::scratch::Scratch;
use toy_runtime::signals;

/// The library as one object file, which `build.rs` makes.
pub const RUNTIME: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/runtime.o"));

/// On macOS the library's threads wait with functions of libc++.
const LIBRARIES: &[&str] =
    if cfg!(target_os = "macos") { &["-lc++"] } else { &["-pthread", "-lm"] };

pub fn executable(objects: &[Vec<u8>]) -> io::Result<Vec<u8>> {
    link(objects, LIBRARIES)
}

pub fn object(objects: &[Vec<u8>]) -> io::Result<Vec<u8>> {
    link(objects, &["-r", "-nostdlib"])
}

/// The library alone, as `lli -load` takes it.
pub fn shared_runtime() -> io::Result<Vec<u8>> {
    link(&[], &[&["-shared"], LIBRARIES].concat())
}

fn link(objects: &[Vec<u8>], flags: &[&str]) -> io::Result<Vec<u8>> {
    signals::watch();
    let to_file =
        |bytes| Scratch::temporary().and_then(|file| (&file.file).write_all(bytes).map(|()| file));
    let inputs = objects.iter().map(Vec::as_slice).chain([RUNTIME]).map(to_file);
    let (inputs, output) = (inputs.collect::<io::Result<Vec<_>>>()?, Scratch::temporary()?);
    let mut command = Command::new("cc");
    command.args(inputs.iter().map(Scratch::path)).args(flags).arg("-o").arg(output.path());
    // A linker that outlived toyc would make its output again after that had been removed.
    let outcome = toy_runtime::scratch::uninterrupted(|| command.stdin(Stdio::null()).output());
    let outcome = outcome.map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => io::Error::other(
            "there is no `cc` on the PATH to link it; install a C compiler, such as gcc or clang",
        ),
        _ => error,
    })?;
    if !outcome.status.success() {
        let complaint = String::from_utf8_lossy(&outcome.stderr).replace('\n', " ");
        return Err(io::Error::other(format!("`cc` failed: {}", complaint.trim())));
    }
    fs::read(output.path())
}
