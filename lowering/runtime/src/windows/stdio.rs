//! Standard output. No generated code shares it here, so it is Rust's, which leaves line ends alone
//! and gives a console its UTF-16.

use std::fs::File;
use std::io::{self, Write};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

static REDIRECTED: Mutex<Option<File>> = Mutex::new(None);
static FAILURE: OnceLock<io::Error> = OnceLock::new();
static EXITS_ON_BROKEN_PIPE: AtomicBool = AtomicBool::new(false);

/// With status 0: the reader has all that it wants.
pub(crate) fn exit_on_broken_pipe(exits: bool) {
    EXITS_ON_BROKEN_PIPE.store(exits, Ordering::Relaxed);
}

/// A failure shows in [`flush`].
pub fn write(bytes: &[u8]) {
    note(match &mut *redirection() {
        Some(file) => file.write_all(bytes),
        None => io::stdout().write_all(bytes),
    });
}

/// Fails if any write has, unless that is because the reader has had enough.
pub fn flush() -> io::Result<()> {
    note(io::stdout().flush());
    FAILURE.get().map_or(Ok(()), |error| Err(error.kind().into()))
}

/// Runs `action` with standard output going to `file`.
pub fn redirected<T>(file: &File, action: impl FnOnce() -> T) -> io::Result<T> {
    *redirection() = Some(file.try_clone()?);
    let result = action();
    *redirection() = None;
    Ok(result)
}

fn note(written: io::Result<()>) {
    let Err(error) = written else { return };
    if error.kind() != io::ErrorKind::BrokenPipe {
        _ = FAILURE.set(error);
    } else if EXITS_ON_BROKEN_PIPE.load(Ordering::Relaxed) {
        std::process::exit(0);
    }
}

fn redirection() -> MutexGuard<'static, Option<File>> {
    REDIRECTED.lock().unwrap_or_else(PoisonError::into_inner)
}
