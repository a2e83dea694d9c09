//! Reading the input and writing the result.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use same_file::Handle;
use toy_driver::pipeline::Stage;
use toy_driver::report::STANDARD_STREAM;
use toy_source::{Source, limits};

use crate::cli::Arguments;
use crate::report::Reporter;

pub fn read_source(path: &Path) -> io::Result<Source> {
    let mut bytes = Vec::new();
    let most = limits::SOURCE_BYTES as u64 + 1;
    if path == STANDARD_STREAM {
        io::stdin().take(most).read_to_end(&mut bytes)?;
    } else {
        let file = File::open(path)?;
        bytes.reserve(file.metadata()?.len().min(most) as usize);
        file.take(most).read_to_end(&mut bytes)?;
    }
    if bytes.len() > limits::SOURCE_BYTES {
        let mebibytes = limits::SOURCE_BYTES >> 20;
        return Err(io::Error::other(format!("it is larger than the limit of {mebibytes} MiB")));
    }
    Ok(Source::decode(&path.to_string_lossy(), bytes))
}

/// Where the result goes.
pub enum Output {
    Stdout,
    Stderr,
    File(PathBuf),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Content {
    Data,
    Executable,
}

impl Output {
    pub fn choose(arguments: &Arguments) -> Output {
        match &arguments.output {
            Some(path) if path != STANDARD_STREAM => Output::File(path.clone()),
            None if arguments.wants_page() => Output::Stdout,
            // The tutorial has its reader type `2> codegen.mlir`.
            None if arguments.chapter.is_some() && arguments.stage() < Stage::Obj => Output::Stderr,
            _ => Output::Stdout,
        }
    }

    pub fn name(&self) -> String {
        match self {
            Output::Stdout => "standard output".to_owned(),
            Output::Stderr => "standard error".to_owned(),
            Output::File(path) => path.display().to_string(),
        }
    }

    /// Under whatever name or link.
    pub fn is_same_file_as(&self, input: &Path) -> bool {
        let Output::File(path) = self else { return false };
        let input = if input == STANDARD_STREAM { Handle::stdin().ok() } else { handle(input) };
        input.is_some() && input == handle(path)
    }

    /// Reports a failure to write. A reader that stops early, as `head` does, is none.
    pub fn fail(&self, reporter: Reporter, error: &io::Error) -> ExitCode {
        if error.kind() == io::ErrorKind::BrokenPipe {
            return ExitCode::SUCCESS;
        }
        reporter.fail_io(&format!("cannot write to {}", self.name()), error);
        ExitCode::FAILURE
    }

    pub fn write(&self, produce: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
        self.write_as(Content::Data, produce)
    }

    pub fn write_as(
        &self,
        content: Content,
        produce: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<()> {
        match self {
            Output::Stdout => buffered(io::stdout().lock(), produce),
            Output::Stderr => buffered(io::stderr().lock(), produce),
            Output::File(path) if is_stream(path) => {
                buffered(File::options().append(true).create(true).open(path)?, produce)
            }
            Output::File(path) => replace_file(path, content, produce),
        }
    }
}

/// Only of a regular file: opening anything else, such as a named pipe, could block.
fn handle(path: &Path) -> Option<Handle> {
    if path.is_file() { Handle::from_path(path).ok() } else { None }
}

/// What is to be added to, not replaced: a device, a pipe, the file behind `/dev/stdout`, or a link
/// to nothing yet.
fn is_stream(path: &Path) -> bool {
    let standard = [Handle::stdout().ok(), Handle::stderr().ok()];
    let is_special = path.symlink_metadata().is_ok() && !path.is_file();
    is_special || handle(path).is_some_and(|file| standard.contains(&Some(file)))
}

/// Writes beside the file and then renames, so that a failure leaves what was there.
fn replace_file(
    path: &Path,
    content: Content,
    produce: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    // It is a link's target that is replaced, never the link.
    let path = if path.is_symlink() { fs::canonicalize(path) } else { std::path::absolute(path) }?;
    let folder = path.parent().unwrap_or(&path);
    // If the folder is missing, `tempfile`'s error would name a file that the user never asked for.
    fs::metadata(folder)?;
    let mode = if content == Content::Executable { 0o777 } else { 0o666 };
    let permissions = fs::Permissions::from_mode(mode);
    let new = tempfile::Builder::new().permissions(permissions).tempfile_in(folder)?;
    // An executable is replaced as a linker would, even while it runs.
    if path.exists() && content == Content::Data {
        // Renaming would succeed even on a file that may not be written.
        let old = File::options().append(true).open(&path)?;
        new.as_file().set_permissions(old.metadata()?.permissions())?;
    }
    buffered(new.as_file(), produce)?;
    new.persist(&path).map(drop).map_err(|failure| failure.error)
}

fn buffered(
    sink: impl Write,
    produce: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let mut writer = BufWriter::with_capacity(1 << 16, sink);
    produce(&mut writer)?;
    writer.flush()
}
