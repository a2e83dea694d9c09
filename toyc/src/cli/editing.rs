//! `--lsp` and `--format` have a command line of their own, since no other flag applies to them.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::Parser;
use toy_driver::report::{ErrorFormat, STANDARD_STREAM};

use super::values::{one_of, with_two_dashes};

/// Serves an editor, or formats Toy files.
#[derive(Parser)]
#[command(name = "toyc", bin_name = "toyc")]
pub struct EditingCommand {
    #[command(flatten)]
    pub flags: EditingFlags,

    /// The files to format, or `-` for standard input
    #[arg(value_name = "FILE", default_value = STANDARD_STREAM)]
    pub files: Vec<PathBuf>,

    /// How to show errors
    #[arg(long, value_name = "FORMAT", default_value = "human", value_parser = one_of::<ErrorFormat>())]
    pub error_format: ErrorFormat,
}

#[derive(clap::Args)]
pub struct EditingFlags {
    /// Be a language server, on standard input and output
    #[arg(long, exclusive = true)]
    pub lsp: bool,

    /// Format the files in place, or else standard input
    #[arg(long)]
    format: bool,

    /// With --format, only name the files that would change
    #[arg(long, requires = "format")]
    pub check: bool,
}

impl EditingCommand {
    /// `None` if the words ask for neither.
    pub fn read(words: impl IntoIterator<Item = OsString>) -> Option<Result<Self, clap::Error>> {
        let words = with_two_dashes(words);
        let mut flags = words.iter().skip(1).take_while(|word| *word != "--");
        flags.any(|word| word == "--lsp" || word == "--format").then(|| Self::try_parse_from(words))
    }
}
