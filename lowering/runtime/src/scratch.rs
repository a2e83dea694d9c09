//! Temporary files that are removed however the process ends, short of SIGKILL.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::os::files;

static LIVE: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// A file that is removed when this is dropped. [`crate::signals::watch`] extends that to signals.
pub struct Scratch {
    pub file: File,
    path: PathBuf,
}

impl Scratch {
    /// The umask, or the folder's default ACL, applies to `mode` as it does for any new file.
    pub(crate) fn new_in(folder: &Path, mode: u32) -> io::Result<Scratch> {
        let mut live = live();
        let create = |path: &Path| {
            files::with_mode(File::options().read(true).write(true).create_new(true), mode)
                .open(path)
        };
        let made = tempfile::Builder::new().prefix(".toy-").make_in(folder, create)?;
        let (file, path) = made.keep()?;
        live.push(path.clone());
        Ok(Scratch { file, path })
    }

    /// A private file in the system's folder for them. An error names that folder.
    pub fn temporary() -> io::Result<Scratch> {
        let folder = std::env::temp_dir();
        Scratch::new_in(&folder, 0o600).map_err(|error| {
            let (folder, reason) = (folder.display(), toy_source::wording::io_reason(&error));
            io::Error::other(format!(
                "cannot create a temporary file in `{folder}` (TMPDIR): {reason}"
            ))
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Leaves the file, or whatever has since taken its name.
    pub(crate) fn keep(&self) {
        live().retain(|path| *path != self.path);
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        live().extract_if(.., |path| *path == self.path).for_each(|path| _ = fs::remove_file(path));
    }
}

/// A signal that would stop the process waits until `action` is done. That must not make or drop a
/// scratch file.
pub fn uninterrupted<T>(action: impl FnOnce() -> T) -> T {
    let _live = live();
    action()
}

/// For a process that is about to end. No scratch file can be made afterwards.
pub(crate) fn remove_all() {
    remove(live());
}

/// As [`remove_all`], for a thread that may itself be making one.
pub(crate) fn try_remove_all() {
    _ = LIVE.try_lock().map(remove);
}

fn remove(live: MutexGuard<Vec<PathBuf>>) {
    live.iter().for_each(|path| _ = fs::remove_file(path));
    std::mem::forget(live);
}

fn live() -> MutexGuard<'static, Vec<PathBuf>> {
    LIVE.lock().unwrap_or_else(PoisonError::into_inner)
}
