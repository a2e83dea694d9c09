use std::{fmt, io};

use toy_source::wording::io_reason;

pub type Result<T> = std::result::Result<T, Error>;

/// Why a tensor cannot be loaded, in words that follow "cannot load `FILE`: ".
#[derive(Debug)]
pub struct Error(String);

impl Error {
    pub fn new(reason: impl Into<String>) -> Error {
        Error(reason.into())
    }

    /// Says which tensor of an archive is at fault.
    pub(crate) fn in_tensor(self, name: &str) -> Error {
        Error(format!("tensor {}: {self}", quoted(name)))
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Error {
        match error.kind() {
            io::ErrorKind::UnexpectedEof => Error::new("it is truncated"),
            _ => Error(io_reason(&error)),
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

/// Text from a file, made short and safe for a terminal.
pub fn excerpt(text: &str) -> String {
    const MAX_CHARACTERS: usize = 120;
    let shown = text.chars().take(MAX_CHARACTERS).map(|c| if c.is_control() { '?' } else { c });
    shown.chain(text.chars().nth(MAX_CHARACTERS).map(|_| '…')).collect()
}

pub fn quoted(text: &str) -> String {
    format!("`{}`", excerpt(text))
}
