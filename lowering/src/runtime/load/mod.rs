//! `toy.load`. The file may have changed since the program was compiled, so nothing is assumed of
//! it: only its shape has to be the same. Doubles in C order are mapped and used where they lie.

mod convert;
mod header;

use ir_core::Type;
use toy_source::wording::spell_shape;

use self::convert::convert;
use self::header::{Encoding, check_shape, read_format, read_header};
use super::memory::NUMBER_BYTES;
use super::{fail_if, libc};
use crate::dialects::llvm::{FPTOSI, PTRTOINT, ZEXT};
use crate::emit::{C, Emitter, Expr, Routine, Var, args, load, unpack};

pub fn load_file(e: &mut Emitter, shape: &[u64], path: &str) -> Var {
    let extents = e.symbols.shape(&mut e.builder, shape);
    let extents = e.address_of(extents);
    let count: u64 = shape.iter().product();
    e.eval(LOAD.call(args![path, &*spell_shape(shape), extents, shape.len() as u64, count]))
}

/// Gives up the memory of a loaded tensor.
pub fn release(e: &mut Emitter, data: Var, bytes: u64) {
    let page = libc::GETPAGESIZE.call(args![]).cast(&ZEXT, Type::I64);
    let into_page = e.eval(data.cast(&PTRTOINT, Type::I64) % page);
    e.run(&libc::MUNMAP, args![data.at_byte(Expr::from(0) - into_page), into_page + bytes]);
}

/// Takes the path, the shape in words and in numbers, the rank, and the count of elements.
static LOAD: Routine = Routine {
    name: "toy_load",
    inputs: &[C::Pointer, C::Pointer, C::Pointer, C::Long, C::Long],
    result: Some(C::Pointer),
    body: Some(map_or_convert),
};

/// A shape, as the running program has it.
struct Extents {
    /// The address of `rank` numbers, and then a 0.
    extents: Var,
    rank: Var,
    /// Of the elements.
    count: Var,
}

fn map_or_convert(e: &mut Emitter, parameters: &[Var]) {
    let [path, spelled_shape, extents, rank, count] = unpack(parameters);
    let (file, length) = map(e, path);
    let (header, start) = read_header(e, path, file, length);
    let format = read_format(e, path, header, rank);
    check_shape(e, path, header, extents, spelled_shape);
    e.run(&libc::FREE, args![header]);
    let Encoding { kind, size, is_big_endian } = format.encoding;
    refuse_if(e, length.below(start + count * size), path, "it is truncated");

    let data = e.eval(file.at_byte(start));
    let is_double = kind.equals(b'f') & size.equals(8) & is_big_endian.equals(0);
    let is_usable = is_double & format.is_fortran.equals(0) & (start % NUMBER_BYTES).equals(0);
    e.when(is_usable, |e| e.finish(&[data]));

    let bytes = e.eval(count * NUMBER_BYTES);
    let access = libc::PROT_READ | libc::PROT_WRITE;
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
    let numbers = mmap(e, path, args![0, bytes, access, flags, -1, 0]);
    e.run(&libc::MADVISE, args![numbers, bytes, libc::MADV_HUGEPAGE]);

    convert(e, format, Extents { extents, rank, count }, data, numbers);
    e.run(&libc::MUNMAP, args![file, length]);
    e.finish(&[numbers]);
}

/// Gives the file's bytes, and how many they are.
fn map(e: &mut Emitter, path: Var) -> (Var, Var) {
    // Without this flag, opening a named pipe would block.
    let descriptor = e.eval(libc::OPEN.call(args![path, libc::O_NONBLOCK]));
    refuse_if(e, descriptor.below(0), path, "%m");
    let status = e.local(libc::STATX_WORDS);
    let fields = libc::STATX_BASIC_STATS;
    let failed = libc::STATX.call(args![descriptor, "", libc::AT_EMPTY_PATH, fields, status]);
    refuse_if(e, failed.differs(0), path, "%m");
    let kind = load(Type::I32, status.at_byte(libc::STATX_MODE_OFFSET)) & libc::S_IFMT;
    refuse_if(e, kind.differs(libc::S_IFREG), path, "it is not a regular file");
    let length = e.eval(load(Type::I64, status.at_byte(libc::STATX_SIZE_OFFSET)));
    refuse_if(e, length.below(16), path, "it is truncated, or is not a .npy file");
    let flags = libc::MAP_PRIVATE | libc::MAP_POPULATE;
    let file = mmap(e, path, args![0, length, libc::PROT_READ, flags, descriptor, 0]);
    e.run(&libc::CLOSE, args![descriptor]);
    (file, length)
}

fn mmap(e: &mut Emitter, path: Var, arguments: Vec<Expr>) -> Var {
    let memory = e.eval(libc::MMAP.call(arguments));
    refuse_if(e, memory.cast(&PTRTOINT, Type::I64).equals(-1), path, "%m");
    memory
}

fn extent(extents: Var, axis: impl Into<Expr>) -> Expr {
    load(Type::F64, extents.at(axis)).cast(&FPTOSI, Type::I64)
}

fn refuse_if(e: &mut Emitter, condition: Expr, path: Var, reason: &str) {
    fail_if(e, condition, &format!("cannot load `%s`: {reason}"), args![path]);
}
