//! What Unix knows of a file beyond its data.

use std::ffi::CString;
use std::fs::{File, Metadata, OpenOptions, Permissions};
use std::io;
use std::os::fd::AsFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileExt as _, MetadataExt, OpenOptionsExt, PermissionsExt, fchown};
use std::path::Path;

use xattr::FileExt as _;

/// Differs for another file that has taken the same name.
pub fn serial_number(status: &Metadata) -> (u64, u64) {
    (status.dev(), status.ino())
}

/// Does not wait for the writer of a named pipe.
pub fn open_to_read(path: &Path) -> io::Result<File> {
    File::options().read(true).custom_flags(libc::O_NONBLOCK).open(path)
}

pub fn read_at(file: &File, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
    file.read_exact_at(buffer, offset)
}

pub fn with_mode(options: &mut OpenOptions, mode: u32) -> &mut OpenOptions {
    options.mode(mode)
}

/// Standard output or standard error, if it is this file. A copy of the descriptor shares its
/// position, which opening the file again would not.
pub fn standard_stream(status: &Metadata) -> Option<File> {
    let copies = [io::stdout().as_fd(), io::stderr().as_fd()].map(|each| each.try_clone_to_owned());
    let is_same =
        |file: &File| file.metadata().is_ok_and(|own| serial_number(&own) == serial_number(status));
    copies.into_iter().flatten().map(File::from).find(is_same)
}

/// Opening the file to find out would make every process that has loaded it take a copy.
pub fn check_writable(path: &Path) -> io::Result<()> {
    let path = CString::new(path.as_os_str().as_bytes())?;
    // SAFETY: it is a C string.
    match unsafe { libc::access(path.as_ptr(), libc::W_OK) } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}

/// Readies `new` to be renamed to `path`. Gives false if that would change more than the data.
pub fn prepare_successor(path: &Path, old: &Metadata, new: &File) -> bool {
    old.nlink() == 1 && copy_attributes(path, old, new).is_ok()
}

/// The owner, the mode and the extended attributes, among which is the ACL.
fn copy_attributes(path: &Path, old: &Metadata, new: &File) -> io::Result<()> {
    let names = |listed: io::Result<xattr::XAttrs>| match listed {
        Err(error) if error.kind() == io::ErrorKind::Unsupported => Ok(Vec::new()),
        listed => listed.map(Vec::from_iter),
    };
    let own = new.metadata()?;
    if (own.uid(), own.gid()) != (old.uid(), old.gid()) {
        fchown(new, Some(old.uid()), Some(old.gid()))?;
    }
    for name in [names(xattr::list(path))?, names(new.list_xattr())?].concat() {
        match xattr::get(path, &name)? {
            value if value == new.get_xattr(&name)? => {}
            Some(value) => new.set_xattr(&name, &value)?,
            None => new.remove_xattr(&name)?,
        }
    }
    new.set_permissions(Permissions::from_mode(old.mode() & 0o777))
}
