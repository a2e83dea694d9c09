//! Ending the process early, from any thread.

use std::fmt::Arguments;
use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use crate::{scratch, stdio};

pub(crate) fn fail(message: Arguments) -> ! {
    fail_at(None, message)
}

pub(crate) fn fail_at(place: Option<&str>, message: Arguments) -> ! {
    match place.filter(|place| !place.is_empty()) {
        Some(place) => with_message(1, format_args!("{place}: error: {message}")),
        None => with_message(1, format_args!("error: {message}")),
    }
}

/// Keeps what the program has printed. It allocates nothing, so it can report a lack of memory.
pub fn with_message(status: u8, message: Arguments) -> ! {
    claim();
    _ = stdio::flush();
    report_and_exit(status, message)
}

/// For when what the program has printed last may be wrong.
#[cfg(target_os = "linux")]
pub(crate) fn fail_discarding_output(message: Arguments) -> ! {
    claim();
    report_and_exit(1, format_args!("error: {message}"))
}

/// Several tasks may fail at once. The first speaks, and the others wait for the end.
fn claim() {
    static IS_ENDING: AtomicBool = AtomicBool::new(false);
    if IS_ENDING.swap(true, Ordering::Relaxed) {
        loop {
            std::thread::sleep(std::time::Duration::MAX);
        }
    }
}

fn report_and_exit(status: u8, message: Arguments) -> ! {
    _ = writeln!(io::stderr(), "{message}");
    scratch::try_remove_all();
    // SAFETY: ending the process is always safe. `exit` would free what other threads still use.
    unsafe { libc::_exit(status.into()) }
}
