//! A file that is open for loading.

use std::fs::{self, File, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::os::files;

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
    modified: Option<SystemTime>,
}

impl Version {
    pub fn at(path: &Path) -> io::Result<Version> {
        fs::metadata(path).map(|status| Version::of(&status))
    }

    fn of(status: &Metadata) -> Version {
        let modified = status.modified().ok();
        Version { identity: files::serial_number(status), size: status.len(), modified }
    }
}

impl Input {
    pub fn open(path: &Path) -> io::Result<Input> {
        let file = files::open_to_read(path)?;
        let status = file.metadata()?;
        if !status.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        Ok(Input { file, path: path.into(), version: Version::of(&status) })
    }

    /// Whether it has been written since it was opened.
    pub fn has_changed(&self) -> bool {
        !self.file.metadata().is_ok_and(|status| Version::of(&status) == self.version)
    }
}
