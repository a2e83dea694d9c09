//! Memory straight from the kernel.

use std::ffi::c_int;
use std::ops::{Deref, DerefMut};
use std::os::fd::RawFd;
use std::{io, ptr, slice};

const HUGE_PAGE: usize = 2 << 20;

/// A mapping, which lasts until this is dropped.
pub struct Pages {
    pub start: *mut u8,
    pub length: usize,
}

// SAFETY: it owns its memory, as a `Box` does.
unsafe impl Send for Pages {}

impl Pages {
    pub fn zeroed(length: usize) -> io::Result<Pages> {
        let pages =
            Pages::map(length, libc::PROT_READ | libc::PROT_WRITE, libc::MAP_ANONYMOUS, -1, 0)?;
        advise_huge_pages(pages.start, length);
        Ok(pages)
    }

    /// `offset` is a multiple of the page size. The bytes change if the file does.
    pub fn of_file(file: RawFd, offset: u64, length: usize) -> io::Result<Pages> {
        Pages::map(length, libc::PROT_READ, libc::MAP_POPULATE, file, offset)
    }

    fn map(
        length: usize,
        access: c_int,
        flags: c_int,
        file: RawFd,
        offset: u64,
    ) -> io::Result<Pages> {
        let flags = flags | libc::MAP_PRIVATE;
        // SAFETY: the kernel chooses an address that is free.
        match unsafe { libc::mmap(ptr::null_mut(), length, access, flags, file, offset as _) } {
            libc::MAP_FAILED => Err(io::Error::last_os_error()),
            start => Ok(Pages { start: start.cast(), length }),
        }
    }

    /// Puts a copy in the place of these pages, in one step, while other threads may be reading them.
    pub fn detach(&self) -> io::Result<()> {
        let mut copy = Pages::zeroed(self.length)?;
        copy.copy_from_slice(self);
        let flags = libc::MREMAP_MAYMOVE | libc::MREMAP_FIXED;
        // SAFETY: both are whole mappings of one length, with the same bytes.
        match unsafe {
            libc::mremap(copy.start.cast(), copy.length, copy.length, flags, self.start)
        } {
            libc::MAP_FAILED => return Err(io::Error::last_os_error()),
            _ => std::mem::forget(copy),
        }
        Ok(())
    }
}

impl Deref for Pages {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        // SAFETY: they are mapped.
        unsafe { slice::from_raw_parts(self.start, self.length) }
    }
}

impl DerefMut for Pages {
    fn deref_mut(&mut self) -> &mut [u8] {
        // SAFETY: they are mapped, and those of a file are only ever shared.
        unsafe { slice::from_raw_parts_mut(self.start, self.length) }
    }
}

impl Drop for Pages {
    fn drop(&mut self) {
        // SAFETY: nothing borrows them.
        unsafe { libc::munmap(self.start.cast(), self.length) };
    }
}

pub(crate) fn page_size() -> usize {
    // SAFETY: it takes no pointer.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}

/// With this advice, one page fault does the work of 512.
pub fn advise_huge_pages(start: *mut u8, length: usize) {
    if length >= HUGE_PAGE {
        let before = start.addr() % page_size();
        // SAFETY: this advice changes no data, whatever the range.
        unsafe {
            libc::madvise(start.wrapping_sub(before).cast(), before + length, libc::MADV_HUGEPAGE)
        };
    }
}
