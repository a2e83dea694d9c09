mod cores;
mod mapping;
mod memory;

use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;

pub use self::cores::{current_core, keep_off_core};
pub use self::mapping::{map, settle_mappings};
pub use self::memory::{Pages, advise_huge_pages};

/// Fails only for lack of room: streams and some file systems cannot reserve any.
pub fn reserve(file: &File, bytes: u64) -> io::Result<()> {
    // SAFETY: the file is open.
    let failed =
        unsafe { libc::fallocate(file.as_raw_fd(), libc::FALLOC_FL_KEEP_SIZE, 0, bytes as _) };
    let error = io::Error::last_os_error();
    let is_full = matches!(error.kind(), io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded);
    if failed != 0 && is_full { Err(error) } else { Ok(()) }
}
