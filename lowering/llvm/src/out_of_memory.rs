//! LLVM aborts when it runs out of memory, and its C API cannot change that. These two C++ functions
//! can, so they are called by their mangled names.

use std::ffi::{CStr, c_char, c_void};
use std::{ptr, slice};

use inkwell::llvm_sys::core::{LLVMDisposeMemoryBuffer, LLVMGetBufferSize, LLVMGetBufferStart};
use inkwell::llvm_sys::target_machine::{LLVMCodeGenFileType, LLVMTargetMachineEmitToMemoryBuffer};
use inkwell::module::Module;
use inkwell::targets::{FileType, TargetMachine};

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

/// Generates code. LLVM gives a null buffer if it has no memory for one, at which inkwell panics.
pub fn write_to_memory(
    machine: &TargetMachine,
    module: &Module,
    kind: FileType,
) -> Result<Vec<u8>, String> {
    let kind = match kind {
        FileType::Assembly => LLVMCodeGenFileType::LLVMAssemblyFile,
        FileType::Object => LLVMCodeGenFileType::LLVMObjectFile,
    };
    let (mut message, mut buffer) = (ptr::null_mut(), ptr::null_mut());
    // SAFETY: a failure sets the message, and a buffer is copied before it is freed.
    unsafe {
        let (machine, module) = (machine.as_mut_ptr(), module.as_mut_ptr());
        if LLVMTargetMachineEmitToMemoryBuffer(machine, module, kind, &mut message, &mut buffer)
            != 0
        {
            return Err(CStr::from_ptr(message).to_string_lossy().into_owned());
        } else if buffer.is_null() {
            return Err("out of memory".to_owned());
        }
        let bytes =
            slice::from_raw_parts(LLVMGetBufferStart(buffer).cast(), LLVMGetBufferSize(buffer))
                .to_vec();
        LLVMDisposeMemoryBuffer(buffer);
        Ok(bytes)
    }
}
