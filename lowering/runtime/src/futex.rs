//! Sleeping until a number changes. Unlike a condition variable it has no lock, so waking never
//! waits for a thread that has lost its core, and is allowed in a signal handler.

use std::ptr;
use std::sync::atomic::AtomicU32;

use libc::{FUTEX_PRIVATE_FLAG, FUTEX_WAIT, FUTEX_WAKE, SYS_futex};

/// Returns at once unless `word` is still `seen`, and may return early.
pub fn wait(word: &AtomicU32, seen: u32) {
    let forever = ptr::null::<libc::timespec>();
    // SAFETY: the kernel only reads the word.
    unsafe {
        libc::syscall(SYS_futex, word.as_ptr(), FUTEX_WAIT | FUTEX_PRIVATE_FLAG, seen, forever)
    };
}

pub fn wake_all(word: &AtomicU32) {
    // SAFETY: the kernel uses only the word's address.
    unsafe { libc::syscall(SYS_futex, word.as_ptr(), FUTEX_WAKE | FUTEX_PRIVATE_FLAG, i32::MAX) };
}
