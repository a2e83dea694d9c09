//! Memory for tensors.

use super::{fail_if, libc};
use crate::emit::{Emitter, Var, args};

pub const CACHE_LINE: u64 = 64;
const HUGE_PAGE: u64 = 2 << 20;

/// Below this, aligning a buffer for vectors gains nothing. It also leaves a small program's
/// `malloc`s in sight of LLVM, which can remove them.
const LEAST_ALIGNED: u64 = 16 << 10;

/// Ends the program if there is no such memory.
pub fn allocate(e: &mut Emitter, bytes: u64) -> Var {
    let aligned = |to: u64| libc::ALIGNED_ALLOC.call(args![to, bytes.next_multiple_of(to)]);
    let memory = e.eval(match bytes {
        ..LEAST_ALIGNED => libc::MALLOC.call(args![bytes]),
        LEAST_ALIGNED..HUGE_PAGE => aligned(CACHE_LINE),
        _ => aligned(HUGE_PAGE),
    });
    fail_if(
        e,
        memory.equals(0),
        "out of memory: the program's tensors need %llu bytes",
        args![bytes],
    );
    if bytes >= HUGE_PAGE {
        // One page fault then does the work of 512.
        e.run(
            &libc::MADVISE,
            args![memory, bytes.next_multiple_of(HUGE_PAGE), libc::MADV_HUGEPAGE],
        );
    }
    memory
}

pub fn free(e: &mut Emitter, memory: Var) {
    e.run(&libc::FREE, args![memory]);
}
