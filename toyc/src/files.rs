//! Reading the input and writing the result.

use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use toy_driver::pipeline::Stage;
use toy_driver::report::STANDARD_STREAM;
use toy_runtime::output::{self, Content, identity};
use toy_source::{Source, limits};

use crate::cli::Arguments;
use crate::report::Reporter;

pub fn read_source(path: &Path) -> io::Result<Source> {
    Ok(Source::decode(&path.to_string_lossy(), read_bytes(path)?))
}

pub fn read_bytes(path: &Path) -> io::Result<Vec<u8>> {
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
    Ok(bytes)
}

/// A name by which the source's file can be examined.
pub fn source_path(argument: &Path) -> &Path {
    if argument == STANDARD_STREAM { "/dev/stdin".as_ref() } else { argument }
}

/// Where the result goes.
pub enum Output {
    Stdout,
    Stderr,
    File(PathBuf),
}

impl Output {
    pub fn choose(arguments: &Arguments) -> Output {
        match &arguments.output {
            Some(path) if path != STANDARD_STREAM => Output::File(path.clone()),
            None if arguments.wants_page() || arguments.stage() == Stage::Interpret => {
                Output::Stdout
            }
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
        path.is_file() && input.is_file() && identity(path) == identity(input)
    }

    /// Why the result must not be written, where there is no IR to say which files the program uses.
    pub fn refusal_without_ir(&self) -> Option<String> {
        let Output::File(path) = self else { return None };
        let message = || format!("-o would overwrite `{}`, which holds tensors", path.display());
        toy_runtime::holds_tensors(path).then(message)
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
            Output::File(path) => output::write(path, content, |file| buffered(file, produce)),
        }
    }
}

fn buffered(
    sink: impl Write,
    produce: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let mut writer = BufWriter::with_capacity(1 << 16, sink);
    produce(&mut writer)?;
    writer.flush()
}
