//! What the compiler needs to know of a .npy file: its shape. The data is read by the program.

use std::fs::{self, File};
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};

use ir_core::Shape;
use npyz::{DType, NpyHeader, TypeChar};
use toy_source::limits;
use toy_source::wording::{grouped, io_reason, spell_shape};

const SHORTEST_HEADER: u64 = 16;
/// NumPy itself refuses a header of over 10,000 bytes.
const LONGEST_HEADER: u64 = 10_012;

/// The shape of the array in a file, or why `load` cannot take it.
pub fn read_shape(path: &str) -> Result<Shape, String> {
    let reason = |error| io_reason(&error);
    // Opening anything else, such as a named pipe, could block.
    let metadata = fs::metadata(path).map_err(reason)?;
    if !metadata.is_file() {
        return Err("it is not a regular file".to_owned());
    }
    if metadata.len() < SHORTEST_HEADER {
        return Err("it is truncated, or is not a .npy file".to_owned());
    }
    let mut start = Vec::new();
    File::open(path)
        .and_then(|file| file.take(LONGEST_HEADER).read_to_end(&mut start))
        .map_err(reason)?;
    // Python 2 wrote a shape as `(2L, 3L)`.
    for at in SHORTEST_HEADER as usize..start.len() {
        if start[at] == b'L' && start[at - 1].is_ascii_digit() {
            start[at] = b' ';
        }
    }
    let mut reader = Cursor::new(start);
    let header = NpyHeader::from_reader(&mut reader);
    let header = header.map_err(|error| match error.kind() {
        io::ErrorKind::UnexpectedEof => "it is truncated, or its header is damaged".to_owned(),
        io::ErrorKind::InvalidData => {
            format!("it is not a .npy file as `numpy.save` writes them ({})", first_line(&error))
        }
        _ => reason(error),
    })?;

    let element_size = element_size(&header.dtype())?;
    limits::check_shape(header.shape())?;
    let present = metadata.len().saturating_sub(reader.position());
    let needed = header.len() * element_size;
    if present < needed {
        let shape = spell_shape(header.shape());
        let needed = grouped(needed);
        let present = grouped(present);
        return Err(format!(
            "it is truncated: shape {shape} needs {needed} bytes of data, not {present}"
        ));
    }
    Ok(header.shape().into())
}

/// Equal for all the ways to name one file, which need not exist yet.
pub fn identity(path: impl AsRef<Path>) -> PathBuf {
    /// As many as Linux follows.
    const MOST_LINKS: usize = 40;
    let in_real_folder = |path: &Path| {
        let path = std::path::absolute(path).ok()?;
        Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?))
    };
    let target = |link: &PathBuf| in_real_folder(&link.parent()?.join(link.read_link().ok()?));
    let chain = std::iter::successors(in_real_folder(path.as_ref()), target);
    chain.take(MOST_LINKS).last().unwrap_or_else(|| path.as_ref().into())
}

fn element_size(dtype: &DType) -> Result<u64, String> {
    let kind = match dtype {
        DType::Plain(ty) => match (ty.type_char(), ty.size_field()) {
            (TypeChar::Float, size @ (4 | 8))
            | (TypeChar::Int | TypeChar::Uint | TypeChar::Bool, size) => return Ok(size),
            (TypeChar::Float, size) => format!("float{} numbers", size * 8),
            (TypeChar::Complex, _) => "complex numbers".to_owned(),
            (TypeChar::Object, _) => "Python objects".to_owned(),
            (TypeChar::ByteStr | TypeChar::UnicodeStr, _) => "strings".to_owned(),
            (TypeChar::DateTime | TypeChar::TimeDelta, _) => "dates or times".to_owned(),
            _ => "raw bytes".to_owned(),
        },
        _ => "structured records".to_owned(),
    };
    let descr = if let DType::Plain(ty) = dtype { format!(" (`{ty}`)") } else { String::new() };
    Err(format!("it holds {kind}{descr}, not float64, float32, integer or bool data"))
}

fn first_line(error: &io::Error) -> String {
    error.to_string().lines().take(1).collect()
}

pub struct Disk;

impl crate::Files for Disk {
    fn describe(
        &self,
        path: &str,
        _: Option<&str>,
    ) -> Result<crate::StoredTensor, crate::Unloadable> {
        Ok(crate::StoredTensor { shape: read_shape(path)?.to_vec(), stored: None })
    }

    fn identity(&self, path: &str) -> PathBuf {
        identity(path)
    }
}
