//! C's standard output, which generated code prints to without checking for errors.

use std::ffi::c_int;
use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;

unsafe extern "C" {
    #[cfg_attr(target_os = "macos", link_name = "__stdoutp")]
    static stdout: *mut libc::FILE;
}

/// Runs `program`, and then says whether all that it printed was written. With a `file`, the
/// process's standard output goes there from now on.
pub fn while_printing<T>(file: Option<&File>, program: impl FnOnce() -> T) -> io::Result<T> {
    // SAFETY: these calls get open descriptors, libc's own stream, and a handler that makes only
    // one async-signal-safe call.
    unsafe {
        if file.is_some_and(|file| libc::dup2(file.as_raw_fd(), libc::STDOUT_FILENO) < 0) {
            return Err(io::Error::last_os_error());
        }
        let before = libc::signal(libc::SIGPIPE, stop_quietly as *const () as libc::sighandler_t);
        let result = program();
        let has_failed = libc::fflush(stdout) != 0 || libc::ferror(stdout) != 0;
        let error = io::Error::last_os_error();
        libc::signal(libc::SIGPIPE, before);
        if has_failed { Err(error) } else { Ok(result) }
    }
}

/// The reader has all it wants, as with `| head`.
extern "C" fn stop_quietly(_: c_int) {
    // SAFETY: ending the process is always safe, and nothing is left to clean up.
    unsafe { libc::_exit(0) }
}
