//! Part of a file, used where it lies, that still keeps its value when the file is rewritten.
//!
//! A mapping alone would change under the program, or end in SIGBUS. So each has a read lease: the
//! kernel holds up any process that opens the file to write it, and signals this one, which puts a
//! private copy in the mapping's place and then lets the writer go on.

use std::ops::Deref;
use std::os::fd::AsRawFd;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{mem, slice};

use toy_source::wording::io_reason;

use super::memory::{Pages, page_size};
use crate::exit::fail_discarding_output;
use crate::input::Input;
use crate::signals;

static MAPPED: Mutex<Vec<Entry>> = Mutex::new(Vec::new());

struct Entry {
    pages: Pages,
    /// The holder of the lease, until the pages are a copy.
    input: Option<Input>,
}

pub struct Mapping {
    /// Of its entry's pages.
    address: usize,
    skipped: usize,
    length: usize,
}

/// `None` if there is no lease to be had: the file is another user's, is open for writing, or
/// is on a file system without them.
pub fn map(source: &Input, offset: u64, length: usize) -> Option<Mapping> {
    // A lease belongs to one opening of the file.
    let input = Input::open(&source.path).ok().filter(|input| input.version == source.version)?;
    let file = input.file.as_raw_fd();
    if !can_spare(file) || !signals::on_lease_break(settle_mappings) {
        return None;
    }
    // With the list locked, a writer that comes at once still finds this entry.
    let mut mapped = mapped();
    // SAFETY: the file is open.
    if unsafe { libc::fcntl(file, libc::F_SETLEASE, libc::F_RDLCK) } != 0 || input.has_changed() {
        return None;
    }
    let skipped = (offset % page_size() as u64) as usize;
    let pages = Pages::of_file(file, offset - skipped as u64, skipped + length).ok()?;
    let address = pages.start.expose_provenance();
    mapped.push(Entry { pages, input: Some(input) });
    Some(Mapping { address, skipped, length })
}

impl Deref for Mapping {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        // SAFETY: the entry lasts as long as this does, and the lease keeps the bytes as they are.
        unsafe { slice::from_raw_parts((self.address + self.skipped) as *const u8, self.length) }
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        mapped().retain(|entry| entry.pages.start.addr() != self.address);
    }
}

/// Copies each mapping that a writer is waiting for. Ends the program if it is too late for that,
/// which it is when the process has been suspended for longer than the kernel waits.
pub fn settle_mappings() {
    for Entry { pages, input } in mapped().iter_mut() {
        // SAFETY: the file is open.
        let is_wanted = |input: &mut Input| unsafe {
            libc::fcntl(input.file.as_raw_fd(), libc::F_GETLEASE) != libc::F_RDLCK
        };
        let Some(input) = input.take_if(is_wanted) else { continue };
        let path = input.path.display();
        let is_whole = input.file.metadata().is_ok_and(|status| status.len() == input.version.size);
        if is_whole && let Err(error) = pages.detach() {
            let reason = io_reason(&error);
            fail_discarding_output(format_args!(
                "cannot keep `{path}` while it is rewritten: {reason}"
            ));
        }
        // SAFETY: the file is open. This fails if the kernel has stopped waiting.
        let was_in_time =
            unsafe { libc::fcntl(input.file.as_raw_fd(), libc::F_SETLEASE, libc::F_UNLCK) == 0 };
        if !is_whole || !was_in_time && input.has_changed() {
            fail_discarding_output(format_args!(
                "`{path}` was rewritten while the program used it"
            ));
        }
    }
}

/// Leases may take up only half of the files that the process can have open.
fn can_spare(file: i32) -> bool {
    // SAFETY: this fills in `limit`, for which zeros are valid.
    unsafe {
        let mut limit: libc::rlimit = mem::zeroed();
        libc::getrlimit(libc::RLIMIT_NOFILE, &mut limit);
        (file as libc::rlim_t) < limit.rlim_cur / 2
    }
}

fn mapped() -> MutexGuard<'static, Vec<Entry>> {
    MAPPED.lock().unwrap_or_else(PoisonError::into_inner)
}
