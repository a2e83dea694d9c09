//! The header of a `.npy` file, as `numpy.lib.format` defines it.

use std::ffi::c_long;
use std::io::Read;

use itertools::Itertools;
use toy_source::limits;
use toy_source::wording::{grouped, spell_shape};

use crate::convert::Layout;
use crate::element::{ACCEPTED, Element, Encoding, Float};
use crate::error::{Error, Result, quoted};
use crate::literal::Cursor;

pub(crate) const MAGIC: &[u8] = b"\x93NUMPY";
/// NumPy refuses a longer one too.
const MAX_HEADER_BYTES: usize = 10_000;

/// What precedes the data of f64 in C order. It is padded so that they start at a multiple of 64.
pub fn header(shape: &[u64]) -> Vec<u8> {
    let order = if cfg!(target_endian = "little") { '<' } else { '>' };
    let text =
        format!("{{'descr': '{order}f8', 'fortran_order': False, 'shape': {}, }}", tuple(shape));
    let prefix = MAGIC.len() + 4;
    let length = (prefix + text.len() + 1).next_multiple_of(64) - prefix;
    let text = format!("{text:0$}\n", length - 1);
    [MAGIC, &[1, 0], &(length as u16).to_le_bytes(), text.as_bytes()].concat()
}

/// A shape as Python writes it.
pub fn tuple(shape: &[u64]) -> String {
    format!("({}{})", shape.iter().join(", "), if shape.len() == 1 { "," } else { "" })
}

/// Reads up to the data of a file of `size` bytes. Gives how it is laid out, and where it starts.
pub(crate) fn read_header(reader: &mut impl Read, size: u64) -> Result<(Layout, u64)> {
    let mut start = [0; 8];
    reader.read_exact(&mut start)?;
    let field_bytes = match start.strip_prefix(MAGIC) {
        Some([1, 0]) => 2,
        Some([2 | 3, 0]) => 4,
        _ => return Err(foreign("its format version is not 1, 2 or 3")),
    };
    let mut length = [0; 4];
    reader.read_exact(&mut length[..field_bytes])?;
    let length = u32::from_le_bytes(length) as usize;
    if length > MAX_HEADER_BYTES {
        return Err(foreign(&format!("its header claims {} bytes", grouped(length as u64))));
    }
    let mut text = vec![0; length];
    reader.read_exact(&mut text)?;
    let layout = parse(&String::from_utf8_lossy(&text))?;
    limits::check_shape(&layout.shape).map_err(Error::new)?;

    let offset = (start.len() + field_bytes + length) as u64;
    let (present, needed) = (size.saturating_sub(offset), layout.byte_count());
    if present < needed {
        let (shape, needed, present) =
            (spell_shape(&layout.shape), grouped(needed), grouped(present));
        return Err(Error::new(format!(
            "it is truncated: shape {shape} needs {needed} bytes of data, not {present}"
        )));
    }
    Ok((layout, offset))
}

fn foreign(reason: &str) -> Error {
    Error::new(format!("it is not a .npy file as `numpy.save` writes them: {reason}"))
}

fn parse(text: &str) -> Result<Layout> {
    let damaged = || foreign(&format!("its header is {}", quoted(text.trim())));
    let (mut descr, mut is_fortran, mut shape) = (None, None, None);
    let mut cursor = Cursor::new(text);
    cursor.expect("{").ok_or_else(damaged)?;
    while !cursor.eat("}") {
        let key = cursor.string().filter(|_| cursor.eat(":"));
        match key {
            Some("descr") if cursor.eat("[") => {
                return Err(Error::new(format!("it holds structured records, not {ACCEPTED}")));
            }
            Some("descr") => descr = Some(cursor.string().ok_or_else(damaged)?),
            Some("fortran_order") => is_fortran = Some(cursor.boolean().ok_or_else(damaged)?),
            Some("shape") => shape = Some(cursor.tuple().ok_or_else(damaged)?),
            _ => return Err(damaged()),
        }
        if !cursor.eat(",") {
            cursor.expect("}").ok_or_else(damaged)?;
            break;
        }
    }
    let (Some(descr), Some(is_fortran), Some(shape), true) =
        (descr, is_fortran, shape, cursor.is_at_end())
    else {
        return Err(damaged());
    };
    Ok(Layout::new(encoding(descr)?, shape, is_fortran))
}

/// `descr` is anything that `numpy.dtype` takes: `<f8`, but also `f8`, `<d` and `float64`.
fn encoding(descr: &str) -> Result<Encoding> {
    let code = descr.strip_prefix(['<', '>', '=', '|']).unwrap_or(descr);
    let is_swapped = descr.starts_with(if cfg!(target_endian = "little") { '>' } else { '<' });
    let element = match (code, descr) {
        ("f8" | "d", _) | (_, "float64" | "double" | "float") => Element::Float(Float::F64),
        ("f4" | "f", _) | (_, "float32" | "single") => Element::Float(Float::F32),
        ("f2" | "e", _) | (_, "float16" | "half") => Element::Float(Float::F16),
        ("i1" | "b", _) | (_, "int8") => Element::Signed(1),
        ("i2" | "h", _) | (_, "int16") => Element::Signed(2),
        ("i4" | "i", _) | (_, "int32") => Element::Signed(4),
        ("i8" | "q", _) | (_, "int64") => Element::Signed(8),
        ("u1" | "B", _) | (_, "uint8") => Element::Unsigned(1),
        ("u2" | "H", _) | (_, "uint16") => Element::Unsigned(2),
        ("u4" | "I", _) | (_, "uint32") => Element::Unsigned(4),
        ("u8" | "Q", _) | (_, "uint64") => Element::Unsigned(8),
        ("l", _) => Element::Signed(size_of::<c_long>()),
        ("L", _) => Element::Unsigned(size_of::<c_long>()),
        ("b1" | "?", _) | (_, "bool") => Element::Bool,
        _ => {
            let kind = match code.chars().next() {
                Some('c' | 'F' | 'D' | 'G') => "complex numbers",
                Some('O') => "Python objects",
                Some('S' | 'U') => "strings",
                Some('M' | 'm') => "dates or times",
                Some('V') => "raw bytes",
                _ if matches!(code, "f12" | "f16" | "g") => "long doubles",
                _ => "an unknown type",
            };
            return Err(Error::new(format!("it holds {kind} ({}), not {ACCEPTED}", quoted(descr))));
        }
    };
    Ok(Encoding { element, is_swapped })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_written_header_reads_back() {
        for shape in [&[][..], &[5], &[2, 3], &[1; 64]] {
            let bytes = header(shape);
            let (layout, offset) = read_header(&mut &bytes[..], u64::MAX).unwrap();
            assert_eq!((&layout.shape[..], offset), (shape, bytes.len() as u64));
            assert!(layout.is_native(Float::F64) && offset.is_multiple_of(64));
        }
    }

    #[test]
    fn a_header_is_read_as_python_reads_it() {
        let shape = |tuple: &str| {
            let text = format!("{{\"shape\":{tuple} ,u'fortran_order' : False,'descr':'d'}}\n");
            parse(&text).ok().map(|layout| layout.shape)
        };
        for tuple in ["(2,3)", "( 2, 3, )", "(2L, 3L)", "(7,), 'shape': (2, 3)"] {
            assert_eq!(shape(tuple), Some(vec![2, 3]), "{tuple}");
        }
        let extra = "(2,), 'extra': True";
        for tuple in
            ["(3)", "(1,024, 3)", "(2 3)", "(-1,)", "(2.0,)", "(,)", "[2]", "((2,),)", extra]
        {
            assert_eq!(shape(tuple), None, "{tuple}");
        }
    }
}
