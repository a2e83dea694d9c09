//! What generated code uses of glibc. The numbers are Linux's, on x86-64 and AArch64 alike.

use crate::emit::C::{Int, Long, Pointer, Rest};
use crate::emit::Routine;

pub const MADV_HUGEPAGE: i32 = 14;

pub static EXIT: Routine = Routine { result: None, ..Routine::of_libc("exit", &[Int], Int) };
pub static MALLOC: Routine = Routine::of_libc("malloc", &[Long], Pointer);
pub static ALIGNED_ALLOC: Routine = Routine::of_libc("aligned_alloc", &[Long, Long], Pointer);
pub static FREE: Routine = Routine { result: None, ..Routine::of_libc("free", &[Pointer], Int) };
pub static MADVISE: Routine = Routine::of_libc("madvise", &[Pointer, Long, Int], Int);
pub static PRINTF: Routine = Routine::of_libc("printf", &[Pointer, Rest], Int);
