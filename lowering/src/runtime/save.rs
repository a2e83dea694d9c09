//! `toy.save`. It writes a new file beside the old one and renames it, so a failure leaves the old
//! one whole, and a tensor that was loaded from it stays as it was.

use ir_core::Type;
use itertools::Itertools;

use super::memory::NUMBER_BYTES;
use super::{fail, fail_if, libc};
use crate::dialects::llvm::{PTRTOINT, TRUNC};
use crate::emit::{C, Emitter, Routine, Var, args, load, select, unpack};

const FAILURE: &str = "cannot save `%s`: %m";

/// The magic string, the version and the length of the header.
const PREFIX_BYTES: usize = 10;

pub fn save(e: &mut Emitter, buffer: Var, shape: &[u64], path: &str) {
    let bytes = shape.iter().product::<u64>() * NUMBER_BYTES;
    e.run(&SAVE, args![path, &*header(shape), buffer, bytes]);
}

/// In version 1 of the format, padded so that the data starts at a multiple of 64.
fn header(shape: &[u64]) -> String {
    let order = if cfg!(target_endian = "little") { '<' } else { '>' };
    let extents = shape.iter().join(", ");
    let comma = if shape.len() == 1 { "," } else { "" };
    let text =
        format!("{{'descr': '{order}f8', 'fortran_order': False, 'shape': ({extents}{comma}), }}");
    let width = (PREFIX_BYTES + text.len() + 1).next_multiple_of(64) - PREFIX_BYTES - 1;
    format!("{text:width$}\n")
}

/// Takes the path, the header, the data and its size in bytes.
static SAVE: Routine = Routine {
    name: "toy_save",
    inputs: &[C::Pointer, C::Pointer, C::Pointer, C::Long],
    result: None,
    body: Some(replace_file),
};

/// Takes a stream, which it closes, in place of the path. Gives 0 if all is well.
static WRITE: Routine =
    Routine { name: "toy_write", result: Some(C::Int), body: Some(write), ..SAVE };

fn replace_file(e: &mut Emitter, parameters: &[Var]) {
    let [path, header, data, bytes] = unpack(parameters);
    // It is a link's target that is replaced, never the link.
    let resolved = e.eval(libc::REALPATH.call(args![path, 0]));
    let target = e.eval(select(resolved.equals(0), path, resolved));

    let status = e.local(libc::STATX_WORDS);
    let (exists, mode) = examine(e, target, status);
    // A device, a pipe, or a link to nothing yet has no content to lose, and must stay what it is.
    e.when((mode & libc::S_IFMT).differs(libc::S_IFREG), |e| {
        let stream = e.eval(libc::FOPEN.call(args![path, "w"]));
        fail_if(e, WRITE.call(args![stream, header, data, bytes]).differs(0), FAILURE, args![path]);
        e.run(&libc::FREE, args![resolved]);
        e.finish(&[]);
    });
    // Renaming would succeed even on a file that may not be written.
    let is_protected = exists & libc::ACCESS.call(args![target, libc::W_OK]).differs(0);
    fail_if(e, is_protected, FAILURE, args![path]);

    let temporary = name_beside(e, target, path);
    let file = e.eval(libc::MKSTEMP.call(args![temporary]));
    let message = "cannot save `%s`: cannot create a file in its folder: %m";
    fail_if(e, file.below(0), message, args![path]);
    e.when(exists, |e| {
        let [user, group] = libc::STATX_OWNER_OFFSETS.map(|at| load(Type::I32, status.at_byte(at)));
        // Only root may give a file away, but a member of its group may keep it in that.
        e.run(&libc::FCHOWN, args![file, -1, group]);
        e.run(&libc::FCHOWN, args![file, user, -1]);
    });
    e.run(&libc::FCHMOD, args![file, mode & 0o777]);
    // With its blocks reserved, ext4 does not write the file out before renaming it.
    let length = libc::STRLEN.call(args![header]) + bytes + PREFIX_BYTES as u64;
    e.run(&libc::FALLOCATE, args![file, libc::FALLOC_FL_KEEP_SIZE, 0, length]);
    let stream = libc::FDOPEN.call(args![file, "w"]);
    e.when(WRITE.call(args![stream, header, data, bytes]).equals(0), |e| {
        e.when(libc::RENAME.call(args![temporary, target]).equals(0), |e| {
            e.run(&libc::FREE, args![temporary]);
            e.run(&libc::FREE, args![resolved]);
            e.finish(&[]);
        });
    });
    e.run(&libc::UNLINK, args![temporary]);
    fail(e, FAILURE, args![path]);
}

/// Fills in `status`. Gives whether the file exists, and its mode, or else that of a new file.
fn examine(e: &mut Emitter, file: Var, status: Var) -> (Var, Var) {
    let mode = e.eval(status.at_byte(libc::STATX_MODE_OFFSET));
    // The only way to read the mask is to set it.
    let mask = e.eval(libc::UMASK.call(args![0o022]));
    e.run(&libc::UMASK, args![mask]);
    // This stays if there is no file, since `statx` then writes nothing.
    let unmasked = e.c_int(libc::S_IFREG | 0o666);
    e.store(mode, unmasked - (unmasked & mask));
    let flags = libc::AT_SYMLINK_NOFOLLOW;
    let failed =
        libc::STATX.call(args![libc::AT_FDCWD, file, flags, libc::STATX_BASIC_STATS, status]);
    (e.eval(failed.equals(0)), e.eval(load(Type::I32, mode)))
}

/// A template for `mkstemp`, in the folder of `target`.
fn name_beside(e: &mut Emitter, target: Var, path: Var) -> Var {
    let slash = e.eval(libc::STRRCHR.call(args![target, b'/']));
    let through_slash = slash.cast(&PTRTOINT, Type::I64) - target.cast(&PTRTOINT, Type::I64) + 1;
    let folder_length = select(slash.equals(0), 0, through_slash).cast(&TRUNC, Type::I32);
    let name = e.local(1);
    let length = libc::ASPRINTF.call(args![name, "%.*s.toy-save-XXXXXX", folder_length, target]);
    fail_if(e, length.below(0), FAILURE, args![path]);
    e.eval(load(e.pointer, name))
}

fn write(e: &mut Emitter, parameters: &[Var]) {
    let [stream, header, data, bytes] = unpack(parameters);
    let failure = e.c_int(1);
    e.when(stream.equals(0), |e| e.finish(&[failure]));
    let length = e.eval(libc::STRLEN.call(args![header]).cast(&TRUNC, Type::I32));
    let [magic, major, minor] = [0x93, 1, 0].map(|byte| e.c_int(byte));
    let format = "%cNUMPY%c%c%c%c%s";
    e.run(&libc::FPRINTF, args![stream, format, magic, major, minor, length, length >> 8, header]);
    e.run(&libc::FWRITE, args![data, 1, bytes, stream]);
    let failed = e.eval(libc::FERROR.call(args![stream]) | libc::FCLOSE.call(args![stream]));
    e.finish(&[failed]);
}
