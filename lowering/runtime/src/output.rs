//! The one way that a file is written, by `save` and by the compiler's `-o`.
//!
//! The new data is finished in a file beside the old one, and renamed over it, so a failure or a
//! power cut leaves one of the two whole. Where a rename would change more than the data, or is not
//! possible, the finished data is copied in.

use std::fs::{self, File, Metadata};
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};

use toy_formats::npy;
use toy_source::wording::io_reason;

use crate::os::{files, signals, stdio};
use crate::scratch::{self, Scratch};
use crate::speedups::{reserve, settle_mappings};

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
        files::check_writable(&target)?;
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
    let can_rename =
        is_beside && kept.is_none_or(|old| files::prepare_successor(&target, old, &new.file));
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
    let data: &[u8] = bytemuck::cast_slice(numbers);
    let header = npy::header(shape);
    // The file may be standard output. A failure of this is reported when the program ends.
    _ = stdio::flush();
    write(path, Content::Data, |mut file| {
        settle_mappings();
        reserve(file, (header.len() + data.len()) as u64)?;
        file.write_all(&header)?;
        file.write_all(data)
    })
}

/// What is to be added to and not replaced: a device, a pipe, or a file that the process was started
/// with, such as the one behind `/dev/stdout`.
pub fn open_stream(path: &Path) -> io::Result<Option<File>> {
    let Some(status) = existing(path)? else { return Ok(None) };
    if let Some(stream) = files::standard_stream(&status) {
        return Ok(Some(stream));
    }
    let is_stream = !status.is_file() || follow_links(path).any(|step| step.starts_with("/proc"));
    is_stream.then(|| File::options().append(true).open(path)).transpose()
}

/// Equal for all the names of one file, which need not exist yet. It is not for opening the file.
pub fn identity(path: &Path) -> PathBuf {
    match file_id::get_file_id(path) {
        Ok(id) => format!("\0{id:?}").into(),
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
            .filter(|path| !path.to_string_lossy().ends_with(std::path::is_separator))?;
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
