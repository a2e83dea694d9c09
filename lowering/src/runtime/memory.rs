//! Memory for tensors.

use super::{libc, library};
use crate::emit::{Emitter, Expr, Var, args};

pub const NUMBER_BYTES: u64 = size_of::<f64>() as u64;
pub const CACHE_LINE: u64 = 64;
const HUGE_PAGE: u64 = 2 << 20;

/// Below this, aligning a buffer for vectors gains nothing. It also leaves a small program's
/// `malloc`s in sight of LLVM, which can remove them.
const LEAST_ALIGNED: u64 = 16 << 10;

/// Ends the program if there is no such memory.
pub fn allocate(e: &mut Emitter, bytes: u64) -> Var {
    if bytes < HUGE_PAGE {
        return allocate_untouched(e, bytes);
    }
    let memory = checked(e, aligned(bytes, HUGE_PAGE), bytes);
    // One page fault then does the work of 512.
    e.run(&libc::MADVISE, args![memory, bytes.next_multiple_of(HUGE_PAGE), libc::MADV_HUGEPAGE]);
    memory
}

/// For memory of which much may go unused, and then costs nothing.
pub fn allocate_untouched(e: &mut Emitter, bytes: u64) -> Var {
    let call = match bytes {
        ..LEAST_ALIGNED => libc::MALLOC.call(args![bytes]),
        _ => aligned(bytes, CACHE_LINE),
    };
    checked(e, call, bytes)
}

pub fn free(e: &mut Emitter, memory: Var) {
    e.run(&libc::FREE, args![memory]);
}

fn aligned(bytes: u64, to: u64) -> Expr {
    libc::ALIGNED_ALLOC.call(args![to, bytes.next_multiple_of(to)])
}

fn checked(e: &mut Emitter, call: Expr, bytes: u64) -> Var {
    let memory = e.eval(call);
    e.when(memory.equals(0), |e| {
        e.run(&library::OUT_OF_MEMORY, args![bytes]);
        e.unreachable();
    });
    memory
}
