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
    pub run: fn(&mut Module) -> Result<(), Problems>,
}

impl Pass {
    /// A pass named `check-...` changes nothing, so there is no new IR to show after it.
    pub fn only_checks(&self) -> bool {
        self.name.starts_with("check-")
    }
}
