//! `.safetensors`: the length of a JSON table, the table, and the tensors' bytes.

use std::fmt::Display;

use safetensors::Dtype;
use safetensors::tensor::{Metadata, TensorInfo};
use toy_source::limits;
use toy_source::wording::grouped;

use crate::convert::Layout;
use crate::element::{ACCEPTED, Element, Encoding, Float};
use crate::error::{Error, Result, excerpt};
use crate::storage::Storage;

pub const TABLE_OFFSET: usize = 8;
/// This has room for some 100,000 tensors. Parsing can take 16 times a table's size in memory.
const MAX_TABLE_BYTES: u64 = 16 << 20;

/// Each tensor's name and description, with offsets from the start of the file.
pub fn read_table(storage: &dyn Storage) -> Result<Vec<(String, Entry)>> {
    let mut length = [0; TABLE_OFFSET];
    storage.read_at(0, &mut length)?;
    let length = u64::from_le_bytes(length);
    if length > MAX_TABLE_BYTES {
        let (length, limit) = (grouped(length), MAX_TABLE_BYTES >> 20);
        return Err(Error::new(format!(
            "its header claims {length} bytes, over the limit of {limit} MiB"
        )));
    }
    // This checks that the tensors follow each other, and that each has the size of its shape.
    let table: Metadata =
        serde_json::from_slice(&storage.bytes(TABLE_OFFSET as u64, length as usize)?)
            .map_err(damaged)?;
    let start = TABLE_OFFSET as u64 + length;
    let (present, needed) = (storage.size() - start, table.data_len() as u64);
    if present != needed {
        let (present, needed) = (grouped(present), grouped(needed));
        return Err(damaged(format!("its tensors need {needed} bytes of data, not {present}")));
    }
    let entry = |info: &TensorInfo| Entry {
        dtype: info.dtype,
        shape: info.shape.iter().map(|&extent| extent as u64).collect(),
        offset: start + info.data_offsets.0 as u64,
    };
    Ok(table.tensors().into_iter().map(|(name, info)| (name, entry(info))).collect())
}

pub struct Entry {
    dtype: Dtype,
    shape: Vec<u64>,
    pub offset: u64,
}

impl Entry {
    pub fn layout(&self) -> Result<Layout> {
        let size = self.dtype.bitsize() / 8;
        let element = match self.dtype {
            Dtype::F64 => Element::Float(Float::F64),
            Dtype::F32 => Element::Float(Float::F32),
            Dtype::F16 => Element::Float(Float::F16),
            Dtype::BF16 => Element::Float(Float::BF16),
            Dtype::I8 | Dtype::I16 | Dtype::I32 | Dtype::I64 => Element::Signed(size),
            Dtype::U8 | Dtype::U16 | Dtype::U32 | Dtype::U64 => Element::Unsigned(size),
            Dtype::BOOL => Element::Bool,
            other => {
                let message =
                    format!("it holds {other}, not {ACCEPTED} (floats need 16 bits or more)");
                return Err(Error::new(message));
            }
        };
        limits::check_shape(&self.shape).map_err(Error::new)?;
        let encoding = Encoding { element, is_swapped: cfg!(target_endian = "big") };
        Ok(Layout::new(encoding, self.shape.clone(), false))
    }
}

fn damaged(reason: impl Display) -> Error {
    let reason = excerpt(&reason.to_string());
    Error::new(format!("it is a truncated or damaged .safetensors archive ({reason})"))
}
