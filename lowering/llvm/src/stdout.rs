//! C's standard output, which generated code prints to without checking for errors.

use std::ffi::c_int;
use std::fs::File;
use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd};

unsafe extern "C" {
    #[cfg_attr(target_os = "macos", link_name = "__stdoutp")]
    static stdout: *mut libc::FILE;
}

/// Runs `program`, and then says whether all that it printed was written. With a `file`, that is
/// where it goes.
pub fn while_printing<T>(file: Option<&File>, program: impl FnOnce() -> T) -> io::Result<T> {
    let Some(file) = file else { return checked(program) };
    let original = io::stdout().as_fd().try_clone_to_owned()?;
    redirect_to(file.as_fd())?;
    let result = checked(program);
    redirect_to(original.as_fd()).and(result)
}

fn checked<T>(program: impl FnOnce() -> T) -> io::Result<T> {
    // SAFETY: the stream is libc's own, and the handler makes only one async-signal-safe call.
    unsafe {
        let before = libc::signal(libc::SIGPIPE, stop_quietly as *const () as libc::sighandler_t);
        let result = program();
        let has_failed = libc::fflush(stdout) != 0 || libc::ferror(stdout) != 0;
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
