//! `.npz`: a zip archive of `.npy` files.

use std::fmt::Display;
use std::io::{self, BufReader, Read};

use zip::ZipArchive;

use crate::convert::Layout;
use crate::error::{Error, Result, excerpt};
use crate::npy;
use crate::storage::Reader;

pub const MAGIC: &[u8] = b"PK";
const SUFFIX: &str = ".npy";
/// Deflate spends at least two bits on 258 bytes.
const MAX_INFLATION: u64 = 1032;

pub struct Archive {
    zip: ZipArchive<Reader>,
    size: u64,
}

/// The data of one array.
pub struct Member<'file> {
    archive: &'file Archive,
    index: usize,
    header_bytes: u64,
}

impl Archive {
    pub fn open(reader: Reader, size: u64) -> Result<Archive> {
        let mut zip = ZipArchive::new(reader).map_err(damaged)?;
        if zip.has_duplicate_names() {
            return Err(damaged("two members have one name"));
        } else if zip.has_overlapping_entries().map_err(damaged)? {
            return Err(damaged("its members overlap"));
        }
        Ok(Archive { zip, size })
    }

    /// Each array's name, with its index.
    pub fn arrays(&self) -> impl Iterator<Item = (String, usize)> {
        let names = self.zip.file_names().enumerate();
        names.filter_map(|(index, name)| Some((name.ok()?.strip_suffix(SUFFIX)?.to_owned(), index)))
    }

    pub fn array(&self, index: usize) -> Result<(Layout, Member<'_>)> {
        let mut zip = self.zip.clone();
        let mut file = zip.by_index(index).map_err(damaged)?;
        let (size, compressed) = (file.size(), file.compressed_size());
        if compressed > self.size || size > compressed.saturating_mul(MAX_INFLATION) {
            return Err(damaged("a member claims more data than there can be"));
        }
        let (layout, header_bytes) = npy::read_header(&mut BufReader::new(&mut file), size)?;
        // The checksum comes last, and reaching it must take no longer than reading the array.
        if size != header_bytes + layout.byte_count() {
            return Err(damaged("a member is longer than its array"));
        }
        Ok((layout, Member { archive: self, index, header_bytes }))
    }
}

impl Member<'_> {
    pub fn read(&self, target: &mut [u8]) -> Result<()> {
        let mut zip = self.archive.zip.clone();
        let mut file = zip.by_index(self.index).map_err(damaged)?;
        io::copy(&mut (&mut file).take(self.header_bytes), &mut io::sink()).map_err(damaged)?;
        file.read_exact(target).map_err(damaged)?;
        // The library compares the checksum when it meets the end.
        match file.read(&mut [0]).map_err(damaged)? {
            0 => Ok(()),
            _ => Err(damaged("a member inflates past its stated size")),
        }
    }
}

fn damaged(reason: impl Display) -> Error {
    let reason = excerpt(&reason.to_string());
    Error::new(format!("it is a truncated or damaged .npz archive ({reason})"))
}
