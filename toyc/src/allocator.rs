//! The compiler's own memory. Running out of it is a message and exit 1, where Rust would abort.

#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};

use toy_runtime::{advise_huge_pages, exit};

/// The system's allocator, except that it never returns null, and that large blocks get large pages.
struct ExitOnFailure;

#[global_allocator]
static ALLOCATOR: ExitOnFailure = ExitOnFailure;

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

pub extern "C" fn out_of_memory() -> ! {
    exit::with_message(1, format_args!("toyc: error: out of memory"))
}

fn prepare(block: *mut u8, size: usize) -> *mut u8 {
    if block.is_null() {
        out_of_memory();
    }
    advise_huge_pages(block, size);
    block
}
