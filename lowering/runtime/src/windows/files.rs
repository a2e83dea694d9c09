//! What Windows knows of a file beyond its data.

use std::fs::{File, Metadata, OpenOptions};
use std::io;
use std::os::windows::fs::{FileExt, MetadataExt};
use std::path::Path;

/// Rust does not offer a file's index, so its time of creation stands in.
pub fn serial_number(status: &Metadata) -> (u64, u64) {
    (0, status.creation_time())
}

pub fn open_to_read(path: &Path) -> io::Result<File> {
    File::open(path)
}

pub fn read_at(file: &File, mut offset: u64, mut buffer: &mut [u8]) -> io::Result<()> {
    while !buffer.is_empty() {
        let length = file.seek_read(buffer, offset)?;
        if length == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        buffer = &mut buffer[length..];
        offset += length as u64;
    }
    Ok(())
}

/// A new file gets the access rights of its folder.
pub fn with_mode(options: &mut OpenOptions, _mode: u32) -> &mut OpenOptions {
    options
}

/// There is no `/dev/stdout`.
pub fn standard_stream(_: &Metadata) -> Option<File> {
    None
}

pub fn check_writable(path: &Path) -> io::Result<()> {
    File::options().write(true).open(path).map(drop)
}

/// A rename would lose the old file's access rights and its other names, so data is always copied in.
pub fn prepare_successor(_: &Path, _old: &Metadata, _new: &File) -> bool {
    false
}
