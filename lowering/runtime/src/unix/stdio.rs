//! C's standard output, which the library shares with the program's `printf`.

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd};

unsafe extern "C" {
    #[cfg_attr(target_vendor = "apple", link_name = "__stdoutp")]
    static stdout: *mut libc::FILE;
    fn flockfile(stream: *mut libc::FILE);
}

/// As with `printf`, a failure shows in [`flush`].
pub fn write(bytes: &[u8]) {
    // SAFETY: the pointer and the length are those of `bytes`.
    unsafe { libc::fwrite(bytes.as_ptr().cast(), 1, bytes.len(), stdout) };
}

/// Fails if any write has, unless that is because the reader has had enough, as `head` has.
pub fn flush() -> io::Result<()> {
    let mut question = libc::pollfd { fd: libc::STDOUT_FILENO, events: 0, revents: 0 };
    // SAFETY: the stream is always open, and there is one question.
    unsafe {
        let error = match libc::fflush(stdout) {
            0 if libc::ferror(stdout) == 0 => return Ok(()),
            // The cause of the earlier failure is gone, but writing again brings it back.
            0 if libc::write(libc::STDOUT_FILENO, c"\n".as_ptr().cast(), 1) == 1 => {
                io::Error::other("some of it was lost")
            }
            _ => io::Error::last_os_error(),
        };
        libc::poll(&mut question, 1, 0);
        if question.revents & (libc::POLLERR | libc::POLLHUP) == 0 { Err(error) } else { Ok(()) }
    }
}

/// Waits for a `printf` that is under way, and keeps other threads from printing ever again.
pub fn flush_for_good() {
    // SAFETY: the stream is always open.
    unsafe { flockfile(stdout) };
    _ = flush();
}

/// Runs `action` with standard output going to `file`.
pub fn redirected<T>(file: &File, action: impl FnOnce() -> T) -> io::Result<T> {
    let original = io::stdout().as_fd().try_clone_to_owned()?;
    redirect_to(file.as_fd())?;
    let result = action();
    redirect_to(original.as_fd()).map(|()| result)
}

fn redirect_to(target: BorrowedFd) -> io::Result<()> {
    // SAFETY: `target` is open, and standard output stays so.
    match unsafe { libc::dup2(target.as_raw_fd(), libc::STDOUT_FILENO) } {
        -1 => Err(io::Error::last_os_error()),
        _ => Ok(()),
    }
}
