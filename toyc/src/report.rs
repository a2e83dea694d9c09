//! Messages on stderr.

use std::io::{self, IsTerminal, Write};

use toy_driver::report::{ErrorFormat, Renderer, printable};
use toy_source::wording::io_reason;
use toy_source::{Diagnostic, Source};

#[derive(Clone, Copy)]
pub struct Reporter(Renderer);

impl Reporter {
    pub fn for_stderr(format: ErrorFormat) -> Reporter {
        let is_unwanted = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty())
            || std::env::var_os("TERM").is_some_and(|terminal| terminal == "dumb");
        Reporter(Renderer { format, colour: io::stderr().is_terminal() && !is_unwanted })
    }

    pub fn report(self, source: &Source, diagnostics: &[Diagnostic]) {
        emit(&self.0.render(source, diagnostics));
    }

    /// For an error that has no place in the source.
    pub fn fail(self, message: &str) {
        emit(&format!("toyc: error: {}\n", printable(message)));
    }

    pub fn fail_io(self, what: &str, error: &io::Error) {
        self.fail(&format!("{what}: {}", io_reason(error)));
    }
}

/// If stderr cannot be written, there is nowhere left to say so.
pub fn emit(text: &str) {
    _ = io::stderr().write_all(text.as_bytes());
}
