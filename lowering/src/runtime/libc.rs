//! What generated code uses of glibc. The numbers are Linux's, on x86-64 and AArch64 alike.

use crate::emit::C::{Int, Long, Pointer, Rest};
use crate::emit::Routine;

pub const STDOUT: i32 = 1;
pub const STDERR: i32 = 2;
pub const SIGPIPE: i32 = 13;
pub const SIG_IGN: i32 = 1;
pub const POLLERR: i32 = 8;
pub const POLL_ANSWER_OFFSET: u64 = 6;
pub const O_NONBLOCK: i32 = 0o4000;
pub const W_OK: i32 = 2;
pub const AT_FDCWD: i32 = -100;
pub const AT_SYMLINK_NOFOLLOW: i32 = 0x100;
pub const AT_EMPTY_PATH: i32 = 0x1000;
pub const PROT_READ: i32 = 1;
pub const PROT_WRITE: i32 = 2;
pub const MAP_PRIVATE: i32 = 2;
pub const MAP_ANONYMOUS: i32 = 0x20;
pub const MAP_POPULATE: i32 = 0x8000;
pub const MADV_HUGEPAGE: i32 = 14;
pub const FALLOC_FL_KEEP_SIZE: i32 = 1;

pub const STATX_BASIC_STATS: i32 = 0x7FF;
pub const STATX_WORDS: u64 = 32;
pub const STATX_OWNER_OFFSETS: [u64; 2] = [20, 24];
pub const STATX_MODE_OFFSET: u64 = 28;
pub const STATX_SIZE_OFFSET: u64 = 40;
pub const S_IFMT: i32 = 0o170000;
pub const S_IFREG: i32 = 0o100000;

pub const PTHREAD_ATTR_WORDS: u64 = 8;

pub static EXIT: Routine = Routine { result: None, ..Routine::of_libc("exit", &[Int], Int) };
pub static SIGNAL: Routine = Routine::of_libc("signal", &[Int, Long], Long);
pub static GETENV: Routine = Routine::of_libc("getenv", &[Pointer], Pointer);

pub static MALLOC: Routine = Routine::of_libc("malloc", &[Long], Pointer);
pub static ALIGNED_ALLOC: Routine = Routine::of_libc("aligned_alloc", &[Long, Long], Pointer);
pub static FREE: Routine = Routine { result: None, ..Routine::of_libc("free", &[Pointer], Int) };
pub static MMAP: Routine = Routine::of_libc("mmap", &[Pointer, Long, Int, Int, Int, Long], Pointer);
pub static MUNMAP: Routine = Routine::of_libc("munmap", &[Pointer, Long], Int);
pub static MADVISE: Routine = Routine::of_libc("madvise", &[Pointer, Long, Int], Int);
pub static GETPAGESIZE: Routine = Routine::of_libc("getpagesize", &[], Int);

pub static PRINTF: Routine = Routine::of_libc("printf", &[Pointer, Rest], Int);
pub static DPRINTF: Routine = Routine::of_libc("dprintf", &[Int, Pointer, Rest], Int);
pub static FPRINTF: Routine = Routine::of_libc("fprintf", &[Pointer, Pointer, Rest], Int);
pub static ASPRINTF: Routine = Routine::of_libc("asprintf", &[Pointer, Pointer, Rest], Int);
pub static SSCANF: Routine = Routine::of_libc("sscanf", &[Pointer, Pointer, Rest], Int);

pub static FOPEN: Routine = Routine::of_libc("fopen", &[Pointer, Pointer], Pointer);
pub static FDOPEN: Routine = Routine::of_libc("fdopen", &[Int, Pointer], Pointer);
pub static FWRITE: Routine =
    Routine::of_libc("fwrite_unlocked", &[Pointer, Long, Long, Pointer], Long);
pub static FFLUSH: Routine = Routine::of_libc("fflush", &[Pointer], Int);
pub static FERROR: Routine = Routine::of_libc("ferror", &[Pointer], Int);
pub static FCLOSE: Routine = Routine::of_libc("fclose", &[Pointer], Int);

pub static OPEN: Routine = Routine::of_libc("open", &[Pointer, Int, Rest], Int);
pub static POLL: Routine = Routine::of_libc("poll", &[Pointer, Long, Int], Int);
pub static CLOSE: Routine = Routine::of_libc("close", &[Int], Int);
pub static FALLOCATE: Routine = Routine::of_libc("fallocate", &[Int, Int, Long, Long], Int);
pub static STATX: Routine = Routine::of_libc("statx", &[Int, Pointer, Int, Int, Pointer], Int);
pub static ACCESS: Routine = Routine::of_libc("access", &[Pointer, Int], Int);
pub static REALPATH: Routine = Routine::of_libc("realpath", &[Pointer, Pointer], Pointer);
pub static MKSTEMP: Routine = Routine::of_libc("mkstemp", &[Pointer], Int);
pub static UMASK: Routine = Routine::of_libc("umask", &[Int], Int);
pub static FCHOWN: Routine = Routine::of_libc("fchown", &[Int, Int, Int], Int);
pub static FCHMOD: Routine = Routine::of_libc("fchmod", &[Int, Int], Int);
pub static RENAME: Routine = Routine::of_libc("rename", &[Pointer, Pointer], Int);
pub static UNLINK: Routine = Routine::of_libc("unlink", &[Pointer], Int);

pub static MEMCMP: Routine = Routine::of_libc("memcmp", &[Pointer, Pointer, Long], Int);
pub static STRNDUP: Routine = Routine::of_libc("strndup", &[Pointer, Long], Pointer);
pub static STRLEN: Routine = Routine::of_libc("strlen", &[Pointer], Long);
pub static STRRCHR: Routine = Routine::of_libc("strrchr", &[Pointer, Int], Pointer);
pub static STRSTR: Routine = Routine::of_libc("strstr", &[Pointer, Pointer], Pointer);
pub static STRSPN: Routine = Routine::of_libc("strspn", &[Pointer, Pointer], Long);
pub static STRCSPN: Routine = Routine::of_libc("strcspn", &[Pointer, Pointer], Long);
pub static STRTOLL: Routine = Routine::of_libc("strtoll", &[Pointer, Pointer, Int], Long);

pub static SCHED_GETAFFINITY: Routine =
    Routine::of_libc("sched_getaffinity", &[Int, Long, Pointer], Int);
pub static SCHED_GETCPU: Routine = Routine::of_libc("sched_getcpu", &[], Int);
pub static PTHREAD_ATTR_INIT: Routine = Routine::of_libc("pthread_attr_init", &[Pointer], Int);
pub static PTHREAD_ATTR_DESTROY: Routine =
    Routine::of_libc("pthread_attr_destroy", &[Pointer], Int);
pub static PTHREAD_ATTR_SETAFFINITY: Routine =
    Routine::of_libc("pthread_attr_setaffinity_np", &[Pointer, Long, Pointer], Int);
pub static PTHREAD_CREATE: Routine = Routine::of_libc("pthread_create", &[Pointer; 4], Int);
pub static PTHREAD_JOIN: Routine = Routine::of_libc("pthread_join", &[Long, Pointer], Int);
