//! `toy.load`. The file may have changed since the program was compiled, so nothing is assumed of
//! it: only its shape has to be the same. Doubles in C order are mapped and used where they lie.

use ir_core::Type;
use toy_source::wording::spell_shape;

use super::{fail_if, libc};
use crate::dialects::llvm::{ASHR, FPEXT, FPTOSI, PTRTOINT, SITOFP, TRUNC, UITOFP, ZEXT};
use crate::emit::{C, Emitter, Expr, Routine, Var, args, load, select};

const NUMBER_BYTES: u64 = size_of::<f64>() as u64;

pub fn load_file(e: &mut Emitter, shape: &[u64], path: &str) -> Var {
    let extents = e.symbols.shape(&mut e.builder, shape);
    let (extents, count) = (e.address_of(extents), shape.iter().product::<u64>());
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

/// How the elements are stored.
#[derive(Clone, Copy)]
struct Format {
    /// `f`, `i`, `u` or `b`.
    kind: Var,
    size: Var,
    is_big_endian: Var,
    is_fortran: Var,
}

fn map_or_convert(e: &mut Emitter, parameters: &[Var]) {
    let &[path, spelled_shape, extents, rank, count] = parameters else { unreachable!() };
    let (file, length) = map(e, path);
    let (header, start) = read_header(e, path, file, length);
    let format = read_format(e, path, header);
    check_shape(e, path, header, extents, spelled_shape);
    e.run(&libc::FREE, args![header]);
    refuse_if(e, length.below(start + count * format.size), path, "it is truncated");

    let data = e.eval(file.at_byte(start));
    let is_in_order = e.eval(format.is_fortran.equals(0) | rank.below(2));
    let is_double =
        format.kind.equals(b'f') & format.size.equals(8) & format.is_big_endian.equals(0);
    e.when(is_double & is_in_order & (start % NUMBER_BYTES).equals(0), |e| e.finish(&[data]));

    let bytes = e.eval(count * NUMBER_BYTES);
    let (access, flags) =
        (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
    let numbers = mmap(e, path, args![0, bytes, access, flags, -1, 0]);
    e.run(&libc::MADVISE, args![numbers, bytes, libc::MADV_HUGEPAGE]);

    // In Fortran order, the elements of a row lie as far apart as there are rows.
    let extent = |axis: Expr| load(Type::F64, extents.at(axis)).cast(&FPTOSI, Type::I64);
    let last_axis = e.eval(select(is_in_order, 0, rank - 1));
    let columns = e.eval(select(is_in_order, count, extent(last_axis.into())));
    let (rows, zero) = (e.eval(count / columns), e.eval(0));
    e.times(rows, |e, row| {
        // The row's subscripts, from its last to its first, are the digits of where it starts.
        let first = e.fold(0.into()..last_axis + 1, 1, &[zero, row], |e, step, state| {
            let extent = e.eval(select(step.equals(0), 1, extent(last_axis - step)));
            vec![e.eval(state[0] * extent + state[1] % extent), e.eval(state[1] / extent)]
        })[0];
        let (source, stride) =
            (e.eval(data.at_byte(first * format.size)), e.eval(rows * format.size));
        let target = e.eval(numbers.at(row * columns));
        convert(e, format, source, stride, target, columns);
    });
    e.run(&libc::MUNMAP, args![file, length]);
    e.finish(&[numbers]);
}

/// Gives the file's bytes, and how many they are.
fn map(e: &mut Emitter, path: Var) -> (Var, Var) {
    // Without this flag, opening a named pipe would block.
    let descriptor = e.eval(libc::OPEN.call(args![path, libc::O_NONBLOCK]));
    refuse_if(e, descriptor.below(0), path, "%m");
    let length = e.eval(libc::LSEEK.call(args![descriptor, 0, libc::SEEK_END]));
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

/// Gives a copy of the header's text, and where the data starts.
fn read_header(e: &mut Emitter, path: Var, file: Var, length: Var) -> (Var, Var) {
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
    let (prefix, size) =
        (e.eval(select(is_first, 10, 12)), e.eval(select(is_first, field & 0xFFFF, field)));
    refuse_if(e, length.below(prefix + size), path, "it is truncated");
    let header = e.eval(libc::STRNDUP.call(args![file.at_byte(prefix), size]));
    refuse_if(e, header.equals(0), path, "%m");
    (header, e.eval(prefix + size))
}

/// From `'descr': '<f8', 'fortran_order': False`.
fn read_format(e: &mut Emitter, path: Var, header: Var) -> Format {
    let descr = e.eval(libc::STRSTR.call(args![header, "descr"]));
    let [order, kind, size] = [(); 3].map(|()| e.local(1));
    let pattern = "descr%*[\"': ]%c%c%2lld";
    let found =
        libc::SSCANF.call(args![select(descr.equals(0), "", descr), pattern, order, kind, size]);
    let unsupported = "it does not hold float64, float32, integer or bool data";
    refuse_if(e, found.differs(3), path, unsupported);
    let (kind, size) = (e.eval(load(Type::I8, kind)), e.eval(load(Type::I64, size)));
    let is_wide = e.eval(size.equals(4) | size.equals(8));
    let is_whole = kind.equals(b'i') | kind.equals(b'u') | kind.equals(b'b');
    let is_supported =
        kind.equals(b'f') & is_wide | is_whole & (is_wide | size.equals(1) | size.equals(2));
    refuse_if(e, is_supported.equals(0), path, unsupported);
    Format {
        kind,
        size,
        is_big_endian: e.eval(load(Type::I8, order).equals(b'>')),
        is_fortran: e.eval(libc::STRSTR.call(args![header, "True"]).differs(0)),
    }
}

/// From `'shape': (2, 3)`.
fn check_shape(e: &mut Emitter, path: Var, header: Var, extents: Var, spelled_shape: Var) {
    let cursor = e.local(1);
    let tuple = e.eval(header.at_byte(libc::STRCSPN.call(args![header, "("])));
    e.store(cursor, tuple);
    let first = e.eval(0);
    e.repeat(&[first], |e, axis| {
        let wanted = e.eval(load(Type::F64, extents.at(axis[0])).cast(&FPTOSI, Type::I64));
        let text = e.eval(load(e.pointer, cursor));
        let text = e.eval(text.at_byte(libc::STRSPN.call(args![text, "(, "])));
        let is_at_end = load(Type::I8, text).equals(b')');
        let is_wanted = libc::STRTOLL.call(args![text, cursor, 10]).equals(wanted);
        let fits = select(wanted.equals(0), is_at_end, is_wanted);
        let length = (libc::STRCSPN.call(args![tuple, ")"]) + 1).cast(&TRUNC, Type::I32);
        let message = "cannot load `%s`: its shape is %.*s, but the program was compiled for %s";
        fail_if(e, fits.equals(0), message, args![path, length, tuple, spelled_shape]);
        (wanted.differs(0), vec![e.eval(axis[0] + 1)])
    });
}

/// Converts `count` elements that lie `stride` bytes apart.
fn convert(e: &mut Emitter, format: Format, source: Var, stride: Var, target: Var, count: Var) {
    let spare_bits = e.eval(Expr::from(64) - format.size * 8);
    // Reading the word that ends with an element never leaves the file, since a header precedes.
    let source = e.eval(source.at_byte(format.size - 8));
    let is_float = e.eval(format.kind.equals(b'f'));
    // Each is given the element in the top bits of a word.
    let mut convert_if = |applies: Expr, number: &dyn Fn(Expr) -> Expr| {
        e.when(applies, |e| {
            e.times(count, |e, index| {
                let word = e.eval(load(Type::I64, source.at_byte(index * stride)));
                let swapped = Expr::Intrinsic("bswap", args![word]) << spare_bits;
                e.store(target.at(index), number(select(format.is_big_endian, swapped, word)));
            });
        });
    };
    convert_if(is_float & format.size.equals(8), &|top| top.bits_as(Type::F64));
    convert_if(is_float & format.size.equals(4), &|top| {
        (top >> 32).cast(&TRUNC, Type::I32).bits_as(Type::F32).cast(&FPEXT, Type::F64)
    });
    convert_if(format.kind.equals(b'i'), &|top| {
        Expr::Binary(&ASHR, None, Box::new([top, spare_bits.into()])).cast(&SITOFP, Type::F64)
    });
    convert_if(format.kind.equals(b'u'), &|top| (top >> spare_bits).cast(&UITOFP, Type::F64));
    convert_if(format.kind.equals(b'b'), &|top| select((top >> spare_bits).equals(0), 0.0, 1.0));
}

fn refuse_if(e: &mut Emitter, condition: Expr, path: Var, reason: &str) {
    fail_if(e, condition, &format!("cannot load `%s`: {reason}"), args![path]);
}
