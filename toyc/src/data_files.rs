//! The files that a program loads and saves, as the compiler sees them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use ir_core::Verdict;
use ir_core::builtin::Module;
use toy_driver::describe_stored;
use toy_ir::dialect::{SAVE, accesses_file, path};
use toy_ir::{Files, StoredTensor, Unloadable};
use toy_runtime::output::identity;
use toy_runtime::with_tensor;

/// Answers shape inference with the reader that the program will use.
#[derive(Default)]
pub struct Disk {
    /// A file may be asked about for each of 100,000 calls.
    identities: Mutex<HashMap<String, PathBuf>>,
}

impl Files for Disk {
    fn describe(&self, path: &str, name: Option<&str>) -> Result<StoredTensor, Unloadable> {
        let described =
            with_tensor(path.as_ref(), name, |tensor| Ok(describe_stored(tensor, name)));
        described.map_err(|error| error.to_string().into())
    }

    fn identity(&self, path: &str) -> PathBuf {
        let mut known = self.identities.lock().expect("nothing panics with the lock");
        known.entry(path.to_owned()).or_insert_with(|| identity(path.as_ref())).clone()
    }
}

impl Disk {
    /// Refuses an `output` that the program loads or saves.
    pub fn guard_from_output(&self, Module { ir, op, .. }: &Module, output: &Path) -> Verdict {
        let output = identity(output);
        let mut accesses = ir.walk(*op).filter(|&op| accesses_file(ir, op));
        let Some(op) = accesses.find(|&op| self.identity(path(ir, op)) == output) else {
            return Ok(());
        };
        Err(ir.error(op, format!("-o would overwrite `{}`, which the program uses", path(ir, op))))
    }

    /// Refuses a `save` onto the file that the program was read from.
    pub fn guard_source(&self, Module { ir, op, .. }: &Module, source: &Path) -> Verdict {
        let mut saves = ir.walk(*op).filter(|&op| ir.is(op, &SAVE)).peekable();
        let source = saves.peek().filter(|_| source.is_file()).map(|_| identity(source));
        let Some(op) = saves.find(|&op| Some(self.identity(path(ir, op))) == source) else {
            return Ok(());
        };
        let message = format!("this would overwrite `{}`, the program's own source", path(ir, op));
        Err(ir.error(op, message).help("save to another file, such as `result.npy`"))
    }
}
