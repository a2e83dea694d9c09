//! What Ctrl-C and a closed pipe do to a run.

use std::ffi::c_int;

use crate::scratch;

/// `STATUS_CONTROL_C_EXIT`, which is how a shell knows to stop its script too.
const INTERRUPTED: u32 = 0xC000_013A;

pub(crate) use super::stdio::exit_on_broken_pipe;

/// Windows has no such limit.
pub fn survive_file_size_limit() {}

/// From now on, Ctrl-C first removes the process's scratch files. Gives false if it will not.
pub fn watch() -> bool {
    extern "C" fn stop(_: c_int) {
        scratch::remove_all();
        // SAFETY: ending the process is always safe.
        unsafe { libc::_exit(INTERRUPTED as c_int) }
    }
    // SAFETY: Windows calls the handler on a thread of its own, where it may take a lock.
    unsafe { libc::signal(libc::SIGINT, stop as *const () as _) != libc::SIG_ERR as usize }
}
