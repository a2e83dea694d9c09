//! Passes that work on any dialect.

mod canonicalize;
mod cse;
mod dce;
mod inline;

pub use canonicalize::{CANONICALIZE, Pattern, Rewriter, Rewritten};
pub use cse::CSE;
pub use dce::{DCE, erase_dead_code};
pub use inline::INLINE;
use toy_source::Problems;

use crate::builtin::Module;

/// A step that takes a verified module to a verified module, or refuses it.
pub struct Pass {
    /// As on the command line.
    pub name: &'static str,
    /// As in the headers of dumps.
    pub title: &'static str,
    /// What it does, for `--list-passes` and the reference.
    pub summary: &'static str,
    /// Whether it changes nothing, so that there is no new IR to show after it.
    pub only_checks: bool,
    pub run: Run,
}

type Run = fn(&mut Module) -> Result<(), Problems>;

impl Pass {
    pub const fn new(
        name: &'static str,
        title: &'static str,
        summary: &'static str,
        run: Run,
    ) -> Pass {
        Pass { name, title, summary, only_checks: false, run }
    }

    pub const fn check(
        name: &'static str,
        title: &'static str,
        summary: &'static str,
        run: Run,
    ) -> Pass {
        Pass { name, title, summary, only_checks: true, run }
    }
}
