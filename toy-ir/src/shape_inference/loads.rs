//! The shapes of what is loaded.

use ir_core::{Op, Type};

use super::analysis::{Analysis, Finding, Known, KnownTensor};
use super::values::Contents;
use crate::dialect::{self, NAME, SAVE};
use crate::files::{StoredTensor, Unloadable};

impl Analysis<'_> {
    /// A load gives what the text before it saved last, or else what is in the file now.
    pub fn access_file(&mut self, op: Op) -> Known {
        let as_loaded = |ty, origin| {
            Known::Tensor(KnownTensor { ty, origin, contents: Contents::Computed(op) })
        };
        let Some(in_files) = &mut self.in_files else { return Known::Nothing };
        let (path, name) = (dialect::path(self.ir, op), self.ir.text_property(op, NAME.name));
        let key = (self.files.identity(path), name.map(str::to_owned));
        if self.ir.is(op, &SAVE) {
            in_files.insert(key, (self.known[self.ir.operand(op, 0)], None));
            return Known::Nothing;
        }
        let (declared, origin) = (self.ir.result_type(op), self.ir.span(op));
        let (known, stored) = match in_files.get(&key) {
            Some(&held) => held,
            // A listing that gives the shape can be compiled without the file.
            None if declared != Type::UNRANKED_TENSOR => return as_loaded(declared, origin),
            None => match self.files.describe(path, name).and_then(within_limits) {
                Ok(StoredTensor { shape, stored }) => *in_files
                    .entry(key)
                    .or_insert((as_loaded(self.ir.tensor_type(&shape), origin), stored)),
                Err(Unloadable { reason, help }) => {
                    let error = self.ir.error(op, format!("cannot load `{path}`: {reason}"));
                    return self.report(op, error.maybe_help(help));
                }
            },
        };
        if let Some(stored) = stored {
            self.note(Finding::Stored(op, stored));
        }
        match known {
            Known::Tensor(tensor) => as_loaded(tensor.ty, tensor.origin),
            _ => Known::Nothing,
        }
    }
}

pub fn within_limits(tensor: StoredTensor) -> Result<StoredTensor, Unloadable> {
    toy_source::limits::check_shape(&tensor.shape)?;
    Ok(tensor)
}
