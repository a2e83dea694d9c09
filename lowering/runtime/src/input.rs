//! A file that is open for loading.

use std::fs::{self, File, Metadata};
use std::io;
use std::os::unix::fs::{FileExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

pub struct Input {
    pub file: File,
    pub path: PathBuf,
    pub version: Version,
}

/// Changes when the file is written, or another takes its name.
#[derive(Clone, Copy, PartialEq)]
pub struct Version {
    identity: (u64, u64),
    pub size: u64,
    modified: (i64, i64),
}

impl Version {
    pub fn at(path: &Path) -> io::Result<Version> {
        fs::metadata(path).map(|status| Version::of(&status))
    }

    fn of(status: &Metadata) -> Version {
        let modified = (status.mtime(), status.mtime_nsec());
        Version { identity: (status.dev(), status.ino()), size: status.len(), modified }
    }
}

impl Input {
    pub fn open(path: &Path) -> io::Result<Input> {
        // Without this flag, opening a named pipe would block.
        let file = File::options().read(true).custom_flags(libc::O_NONBLOCK).open(path)?;
        let status = file.metadata()?;
        if !status.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        Ok(Input { file, path: path.into(), version: Version::of(&status) })
    }

    pub fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        self.file.read_exact_at(buffer, offset)
    }

    /// Whether it has been written since it was opened.
    pub fn has_changed(&self) -> bool {
        !self.file.metadata().is_ok_and(|status| Version::of(&status) == self.version)
    }
}
