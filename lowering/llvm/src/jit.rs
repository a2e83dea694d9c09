//! Links object files into this process with LLVM's ORC, and calls it.
//!
//! inkwell wraps only MCJIT, whose large code model sends every call through LLVM's slow
//! instruction selector.

use std::ffi::{CStr, CString, c_int};
use std::fs::File;
use std::{io, ptr};

use inkwell::llvm_sys::core::LLVMCreateMemoryBufferWithMemoryRangeCopy;
use inkwell::llvm_sys::error::{LLVMDisposeErrorMessage, LLVMErrorRef, LLVMGetErrorMessage};
use inkwell::llvm_sys::orc2::lljit::{
    LLVMOrcCreateLLJIT, LLVMOrcDisposeLLJIT, LLVMOrcLLJITAddObjectFile,
    LLVMOrcLLJITGetMainJITDylib, LLVMOrcLLJITLookup, LLVMOrcLLJITRef,
};

use crate::{allocator, stdout};

pub const ENTRY: &str = "main";

pub struct Executable {
    /// Owns the code that `main` points to.
    _jit: Jit,
    main: extern "C" fn() -> c_int,
}

struct Jit(LLVMOrcLLJITRef);

impl Executable {
    /// One of the `objects` must define `int main(void)`.
    pub fn link(objects: &[Vec<u8>]) -> io::Result<Executable> {
        let (mut handle, mut address) = (ptr::null_mut(), 0);
        let entry = CString::new(ENTRY)?;
        // SAFETY: a null builder asks for the defaults, which resolve libc in this process. The JIT
        // takes over the copies of the objects. A successful lookup gives the address
        // of `main`, whose type the translation has checked.
        unsafe {
            check(LLVMOrcCreateLLJIT(&mut handle, ptr::null_mut()))?;
            let jit = Jit(handle);
            for object in objects {
                let copy = LLVMCreateMemoryBufferWithMemoryRangeCopy(
                    object.as_ptr().cast(),
                    object.len(),
                    c"".as_ptr(),
                );
                check(LLVMOrcLLJITAddObjectFile(
                    handle,
                    LLVMOrcLLJITGetMainJITDylib(handle),
                    copy,
                ))?;
            }
            check(LLVMOrcLLJITLookup(handle, &mut address, entry.as_ptr()))?;
            let main = std::mem::transmute::<usize, extern "C" fn() -> c_int>(address as usize);
            Ok(Executable { _jit: jit, main })
        }
    }

    /// Runs the program, which prints to `output` or else to standard output, and gives its exit
    /// status. An error is one of writing.
    pub fn run(&self, output: Option<&File>) -> io::Result<u8> {
        allocator::release_pages();
        stdout::while_printing(output, || (self.main)() as u8)
    }
}

impl Drop for Jit {
    fn drop(&mut self) {
        // SAFETY: the handle is live, and nothing else has it.
        _ = check(unsafe { LLVMOrcDisposeLLJIT(self.0) });
    }
}

fn check(error: LLVMErrorRef) -> io::Result<()> {
    if error.is_null() {
        return Ok(());
    }
    // SAFETY: this consumes an error that LLVM has just returned, and frees its message once.
    unsafe {
        let message = LLVMGetErrorMessage(error);
        let text = CStr::from_ptr(message).to_string_lossy().into_owned();
        LLVMDisposeErrorMessage(message);
        Err(io::Error::other(text))
    }
}
