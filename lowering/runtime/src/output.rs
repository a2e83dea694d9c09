//! The one way that a file is written, by `save` and by the compiler's `-o`.
//!
//! The new data is finished in a file beside the old one, and renamed over it, so a failure or a
//! power cut leaves one of the two whole. Where a rename would change more than the data, or is not
//! possible, the finished data is copied in.

use std::ffi::CString;
use std::fs::{self, File, Metadata, Permissions};
use std::io::{self, Seek, Write};
use std::os::fd::{AsFd, AsRawFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
use std::path::{Path, PathBuf};

use toy_formats::npy;
use toy_source::wording::io_reason;
use xattr::FileExt;

use crate::scratch::{self, Scratch};
use crate::{mapping, signals, stdio};

#[derive(Clone, Copy, PartialEq)]
pub enum Content {
    /// The file keeps its owner, its permissions and its other names.
    Data,
    /// It is a new file, as a linker makes it, even while the old one runs.
    Executable,
}

/// Gives `path` what `produce` writes. If that fails, a regular file stays as it was.
pub fn write(
    path: &Path,
    content: Content,
    produce: impl FnOnce(&File) -> io::Result<()>,
) -> io::Result<()> {
    signals::watch();
    if let Some(stream) = open_stream(path)? {
        return produce(&stream);
    }
    let target = follow_links(path).last().unwrap_or_else(|| path.into());
    let old = existing(path)?;
    let kept = old.as_ref().filter(|_| content == Content::Data);
    if kept.is_some() {
        // Renaming would succeed even on a file that may not be written.
        check_writable(&target)?;
    }
    let mode = match content {
        Content::Executable => 0o777,
        Content::Data if kept.is_some() => 0o600,
        Content::Data => 0o666,
    };
    let (new, is_beside) = match Scratch::new_in(target.parent().unwrap_or(&target), mode) {
        Ok(new) => (new, true),
        Err(error) if kept.is_some() && is_denial(&error) => (Scratch::temporary()?, false),
        Err(error) => {
            let reason = io_reason(&error);
            return Err(io::Error::other(format!("cannot create a file in its folder: {reason}")));
        }
    };
    produce(&new.file)?;
    let can_rename = is_beside
        && kept
            .is_none_or(|old| old.nlink() == 1 && copy_attributes(&target, old, &new.file).is_ok());
    if old.as_ref().is_some_and(|old| old.len() > 0) {
        new.file.sync_all()?;
    }
    match can_rename.then(|| fs::rename(new.path(), &target)) {
        Some(Ok(())) => {
            new.keep();
            Ok(())
        }
        Some(Err(error)) if old.is_none() => Err(error),
        _ => copy_in(&new, &target, content),
    }
}

/// Writes a `.npy` file.
pub fn save(path: &Path, shape: &[u64], numbers: &[f64]) -> io::Result<()> {
    // SAFETY: any memory can be read as bytes.
    let data = unsafe { numbers.align_to::<u8>().1 };
    let header = npy::header(shape);
    // The file may be standard output. A failure of this is reported when the program ends.
    _ = stdio::flush();
    write(path, Content::Data, |mut file| {
        mapping::settle();
        reserve(file, (header.len() + data.len()) as u64)?;
        file.write_all(&header)?;
        file.write_all(data)
    })
}

/// What is to be added to and not replaced: a device, a pipe, or a file that the process was started
/// with, such as the one behind `/dev/stdout`.
pub fn open_stream(path: &Path) -> io::Result<Option<File>> {
    let Some(status) = existing(path)? else { return Ok(None) };
    for standard in [io::stdout().as_fd(), io::stderr().as_fd()] {
        // A copy of the descriptor shares its position, which opening the file again would not.
        if let Ok(file) = standard.try_clone_to_owned().map(File::from)
            && file
                .metadata()
                .is_ok_and(|own| (own.dev(), own.ino()) == (status.dev(), status.ino()))
        {
            return Ok(Some(file));
        }
    }
    let is_stream = !status.is_file() || follow_links(path).any(|step| step.starts_with("/proc"));
    is_stream.then(|| File::options().append(true).open(path)).transpose()
}

/// Equal for all the names of one file, which need not exist yet. It is not for opening the file.
pub fn identity(path: &Path) -> PathBuf {
    match fs::metadata(path) {
        Ok(status) => format!("\0{}:{}", status.dev(), status.ino()).into(),
        Err(_) => follow_links(path).last().unwrap_or_else(|| path.into()),
    }
}

/// `path` and each link's target in turn, in their real folders. The last need not exist.
fn follow_links(path: &Path) -> impl Iterator<Item = PathBuf> {
    /// As many as Linux follows.
    const MAX_LINKS: usize = 40;
    fn in_real_folder(path: &Path) -> Option<PathBuf> {
        let path = std::path::absolute(path)
            .ok()
            .filter(|path| !path.as_os_str().as_bytes().ends_with(b"/"))?;
        Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?))
    }
    let target = |link: &PathBuf| {
        let target = link.parent()?.join(link.read_link().ok()?);
        in_real_folder(&target).or(Some(target))
    };
    std::iter::successors(in_real_folder(path), target).take(MAX_LINKS + 1)
}

fn existing(path: &Path) -> io::Result<Option<Metadata>> {
    match fs::metadata(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        status => status.map(Some),
    }
}

fn is_denial(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::PermissionDenied | io::ErrorKind::ReadOnlyFilesystem)
}

/// Opening the file to find out would make every process that has loaded it take a copy.
fn check_writable(path: &Path) -> io::Result<()> {
    let path = CString::new(path.as_os_str().as_bytes())?;
    // SAFETY: it is a C string.
    match unsafe { libc::access(path.as_ptr(), libc::W_OK) } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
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

fn copy_in(new: &Scratch, target: &Path, content: Content) -> io::Result<()> {
    let (mut source, mut file) = (&new.file, File::options().write(true).open(target)?);
    let status = source.metadata()?;
    source.rewind()?;
    // A full disk then shows while the old data is still whole.
    reserve(&file, status.len())?;
    let copied = scratch::uninterrupted(|| {
        io::copy(&mut source, &mut file)?;
        file.set_len(status.len())?;
        file.sync_all()
    });
    if let Err(error) = copied {
        new.keep();
        let (reason, kept) = (io_reason(&error), new.path().display());
        return Err(io::Error::other(format!("{reason}; the new data is in `{kept}`")));
    }
    if content == Content::Executable { file.set_permissions(status.permissions()) } else { Ok(()) }
}

/// Fails only for lack of room: streams and some file systems cannot reserve any.
fn reserve(file: &File, bytes: u64) -> io::Result<()> {
    // SAFETY: the file is open.
    let failed =
        unsafe { libc::fallocate(file.as_raw_fd(), libc::FALLOC_FL_KEEP_SIZE, 0, bytes as _) };
    let error = io::Error::last_os_error();
    let is_full = matches!(error.kind(), io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded);
    if failed != 0 && is_full { Err(error) } else { Ok(()) }
}
