//! Reads the start of a .npy file, when the program runs.

use ir_core::Type;

use super::{extent, refuse_if};
use crate::dialects::llvm::{TRUNC, ZEXT};
use crate::emit::{Emitter, Var, args, load, select};
use crate::runtime::{fail_if, libc};

/// How the elements are stored.
#[derive(Clone, Copy)]
pub struct Format {
    pub encoding: Encoding,
    pub is_fortran: Var,
}

/// How one element is stored.
#[derive(Clone, Copy)]
pub struct Encoding {
    /// `f`, `i`, `u` or `b`.
    pub kind: Var,
    /// In bytes.
    pub size: Var,
    pub is_big_endian: Var,
}

/// Gives a copy of the header's text, and where the data starts.
pub fn read_header(e: &mut Emitter, path: Var, file: Var, length: Var) -> (Var, Var) {
    let byte = |index: u64| load(Type::I8, file.at_byte(index));
    let version = e.eval(byte(6));
    let is_foreign = byte(0).differs(0x93u8 as i8 as i32)
        | libc::MEMCMP.call(args![file.at_byte(1), "NUMPY", 5]).differs(0)
        | version.below(1)
        | version.above(3);
    refuse_if(e, is_foreign, path, "it is not a .npy file as `numpy.save` writes them");
    // The length of the header has two bytes in version 1, and four in the later ones.
    let field = e.eval(load(Type::I32, file.at_byte(8)).cast(&ZEXT, Type::I64));
    let is_first = e.eval(version.equals(1));
    let prefix = e.eval(select(is_first, 10, 12));
    let size = e.eval(select(is_first, field & 0xFFFF, field));
    refuse_if(e, length.below(prefix + size), path, "it is truncated");
    let header = e.eval(libc::STRNDUP.call(args![file.at_byte(prefix), size]));
    refuse_if(e, header.equals(0), path, "%m");
    (header, e.eval(prefix + size))
}

/// From `'descr': '<f8', 'fortran_order': False`.
pub fn read_format(e: &mut Emitter, path: Var, header: Var, rank: Var) -> Format {
    let descr = e.eval(libc::STRSTR.call(args![header, "descr"]));
    let [order, kind, size] = [(); 3].map(|()| e.local(1));
    let pattern = "descr%*[\"': ]%c%c%2lld";
    let found =
        libc::SSCANF.call(args![select(descr.equals(0), "", descr), pattern, order, kind, size]);
    let unsupported = "it does not hold float64, float32, integer or bool data";
    refuse_if(e, found.differs(3), path, unsupported);
    let kind = e.eval(load(Type::I8, kind));
    let size = e.eval(load(Type::I64, size));
    let is_wide = e.eval(size.equals(4) | size.equals(8));
    let is_whole = kind.equals(b'i') | kind.equals(b'u') | kind.equals(b'b');
    let is_supported =
        kind.equals(b'f') & is_wide | is_whole & (is_wide | size.equals(1) | size.equals(2));
    refuse_if(e, is_supported.equals(0), path, unsupported);
    let is_big_endian = e.eval(load(Type::I8, order).equals(b'>'));
    let is_fortran = e.eval(libc::STRSTR.call(args![header, "True"]).differs(0) & rank.above(1));
    Format { encoding: Encoding { kind, size, is_big_endian }, is_fortran }
}

/// From `'shape': (2, 3)`.
pub fn check_shape(e: &mut Emitter, path: Var, header: Var, extents: Var, spelled_shape: Var) {
    let cursor = e.local(1);
    let tuple = e.eval(header.at_byte(libc::STRCSPN.call(args![header, "("])));
    e.store(cursor, tuple);
    let first = e.eval(0);
    e.repeat(&[first], |e, axis| {
        let wanted = e.eval(extent(extents, axis[0]));
        let text = e.eval(load(e.pointer, cursor));
        let text = e.eval(text.at_byte(libc::STRSPN.call(args![text, "(,L \t\n"])));
        let is_at_end = load(Type::I8, text).equals(b')');
        let is_wanted = libc::STRTOLL.call(args![text, cursor, 10]).equals(wanted);
        let fits = select(wanted.equals(0), is_at_end, is_wanted);
        let length = (libc::STRCSPN.call(args![tuple, ")"]) + 1).cast(&TRUNC, Type::I32);
        let message = "cannot load `%s`: its shape is %.*s, but the program was compiled for %s";
        fail_if(e, fits.equals(0), message, args![path, length, tuple, spelled_shape]);
        (wanted.differs(0), vec![e.eval(axis[0] + 1)])
    });
}
