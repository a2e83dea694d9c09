//! The compiler's own memory. Running out of it is a message and exit 1, where Rust would abort.

use std::alloc::{GlobalAlloc, Layout, System};

const PAGE: usize = 4 << 10;
const HUGE_PAGE: usize = 2 << 20;

/// The system's allocator, except that it never returns null, and that large blocks get large pages.
pub struct ExitOnFailure;

// SAFETY: every call goes to `System` unchanged.
unsafe impl GlobalAlloc for ExitOnFailure {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        prepare(unsafe { System.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        prepare(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        prepare(unsafe { System.realloc(memory, layout, size) }, size)
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        unsafe { System.dealloc(memory, layout) }
    }
}

/// Gives the system back the memory that has been freed, and the pages of the compiler's own code.
/// After compiling that is some 30 MB, for which a running program has no use.
pub fn release_pages() {
    unsafe extern "C" {
        static __executable_start: u8;
        static etext: u8;
    }
    let (start, end) = (&raw const __executable_start, &raw const etext);
    // SAFETY: the linker puts only read-only pages between the two, which are read from the file
    // again if they are needed.
    unsafe {
        libc::malloc_trim(0);
        libc::madvise(start.cast_mut().cast(), end.addr() - start.addr(), libc::MADV_DONTNEED);
    }
}

fn prepare(memory: *mut u8, size: usize) -> *mut u8 {
    if memory.is_null() {
        let message = "toyc: error: out of memory while compiling\n";
        // SAFETY: the pointer and the length are those of `message`. Neither call allocates.
        unsafe {
            libc::write(libc::STDERR_FILENO, message.as_ptr().cast(), message.len());
            libc::_exit(1);
        }
    }
    if size >= HUGE_PAGE {
        let before = memory.addr() % PAGE;
        // SAFETY: this advice changes no data. With it, one page fault does the work of 512.
        unsafe {
            libc::madvise(memory.wrapping_sub(before).cast(), before + size, libc::MADV_HUGEPAGE)
        };
    }
    memory
}
