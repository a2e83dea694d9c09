//! Where the standard output of a program in the JIT goes.

use std::ffi::c_int;
use std::fs::File;
use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd};

/// Runs `program`, whose output goes to `file` if there is one.
pub fn while_printing<T>(file: Option<&File>, program: impl FnOnce() -> T) -> io::Result<T> {
    let Some(file) = file else { return flushed(program) };
    let original = io::stdout().as_fd().try_clone_to_owned()?;
    redirect_to(file.as_fd())?;
    let result = flushed(program);
    redirect_to(original.as_fd()).and(result)
}

fn flushed<T>(program: impl FnOnce() -> T) -> io::Result<T> {
    // SAFETY: the handler makes only one async-signal-safe call.
    unsafe {
        let before = libc::signal(libc::SIGPIPE, stop_quietly as *const () as libc::sighandler_t);
        let result = program();
        // What `exit` would do, for a listing whose `main` leaves it to that.
        let has_failed = libc::fflush(std::ptr::null_mut()) != 0;
        let error = io::Error::last_os_error();
        libc::signal(libc::SIGPIPE, before);
        if has_failed { Err(error) } else { Ok(result) }
    }
}

fn redirect_to(target: BorrowedFd) -> io::Result<()> {
    // SAFETY: `target` is open, and standard output stays so.
    match unsafe { libc::dup2(target.as_raw_fd(), libc::STDOUT_FILENO) } {
        -1 => Err(io::Error::last_os_error()),
        _ => Ok(()),
    }
}

/// The reader has all it wants, as with `| head`.
extern "C" fn stop_quietly(_: c_int) {
    // SAFETY: ending the process is always safe, and nothing is left to clean up.
    unsafe { libc::_exit(0) }
}
