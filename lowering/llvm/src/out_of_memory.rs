//! LLVM aborts when it runs out of memory, and its C API cannot change that. These two C++ functions
//! can, so they are called by their mangled names.

use std::ffi::{c_char, c_void};

type BadAllocHandler = extern "C" fn(data: *mut c_void, reason: *const c_char, is_crash: bool);

unsafe extern "C" {
    /// `std::set_new_handler`, for what LLVM takes with `new`.
    #[link_name = "_ZSt15set_new_handlerPFvvE"]
    fn set_new_handler(handler: extern "C" fn() -> !) -> *const c_void;

    /// `llvm::install_bad_alloc_error_handler`, for what it takes with `malloc`.
    #[link_name = "_ZN4llvm31install_bad_alloc_error_handlerEPFvPvPKcbES0_"]
    fn install_bad_alloc_error_handler(handler: BadAllocHandler, data: *mut c_void);
}

/// Call it once, before any use of LLVM. `handler` must not allocate.
pub fn on_out_of_memory(handler: extern "C" fn() -> !) {
    extern "C" fn forward(handler: *mut c_void, _: *const c_char, _: bool) {
        // SAFETY: this is the `data` given below.
        unsafe { std::mem::transmute::<*mut c_void, extern "C" fn() -> !>(handler)() }
    }
    // SAFETY: both only store their arguments, which live for ever.
    unsafe {
        set_new_handler(handler);
        install_bad_alloc_error_handler(forward, handler as *mut c_void);
    }
}
