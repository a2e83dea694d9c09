//! Links object files into this process with LLVM's ORC, and calls it.
//!
//! inkwell wraps only MCJIT, whose large code model sends every call through LLVM's slow
//! instruction selector.

use std::ffi::{CStr, CString, c_char, c_int};
use std::{io, ptr};

use inkwell::llvm_sys::core::LLVMCreateMemoryBufferWithMemoryRangeCopy;
use inkwell::llvm_sys::error::{LLVMDisposeErrorMessage, LLVMErrorRef, LLVMGetErrorMessage};
use inkwell::llvm_sys::orc2::lljit::{
    LLVMOrcCreateLLJIT, LLVMOrcDisposeLLJIT, LLVMOrcLLJITAddObjectFile,
    LLVMOrcLLJITGetMainJITDylib, LLVMOrcLLJITLookup, LLVMOrcLLJITMangleAndIntern, LLVMOrcLLJITRef,
};
use inkwell::llvm_sys::orc2::{
    LLVMJITEvaluatedSymbol, LLVMJITSymbolFlags, LLVMJITSymbolGenericFlags, LLVMOrcAbsoluteSymbols,
    LLVMOrcCSymbolMapPair, LLVMOrcJITDylibDefine,
};

pub const ENTRY: &str = "main";

pub struct Executable {
    /// Owns the code that `main` points to.
    _jit: Jit,
    main: Main,
}

/// C lets `main` leave out these parameters.
type Main = unsafe extern "C" fn(c_int, *const *const c_char) -> c_int;

struct Jit(LLVMOrcLLJITRef);

impl Executable {
    /// One of the `objects` must define C's `main`. They can use libc, and the functions whose names
    /// and addresses are in `provided`.
    pub fn link(objects: &[Vec<u8>], provided: &[(&str, usize)]) -> io::Result<Executable> {
        let (mut handle, mut address) = (ptr::null_mut(), 0);
        let entry = CString::new(ENTRY)?;
        // SAFETY: a null builder asks for the defaults, which resolve libc in this process. The JIT
        // takes over the copies of the objects. A successful lookup gives the address
        // of `main`, whose type the translation has checked.
        unsafe {
            check(LLVMOrcCreateLLJIT(&mut handle, ptr::null_mut()))?;
            let jit = Jit(handle);
            jit.define(provided)?;
            for object in objects {
                let copy = LLVMCreateMemoryBufferWithMemoryRangeCopy(
                    object.as_ptr().cast(),
                    object.len(),
                    c"".as_ptr(),
                );
                if copy.is_null() {
                    return Err(io::ErrorKind::OutOfMemory.into());
                }
                check(LLVMOrcLLJITAddObjectFile(
                    handle,
                    LLVMOrcLLJITGetMainJITDylib(handle),
                    copy,
                ))?;
            }
            check(LLVMOrcLLJITLookup(handle, &mut address, entry.as_ptr()))?;
            let main = std::mem::transmute::<usize, Main>(address as usize);
            Ok(Executable { _jit: jit, main })
        }
    }

    /// Runs the program without arguments, and gives its exit status.
    ///
    /// # Safety
    /// The program can do anything that C can, to this process's memory.
    pub unsafe fn run(&self) -> u8 {
        unsafe { (self.main)(1, [c"toy".as_ptr(), ptr::null()].as_ptr()) as u8 }
    }
}

impl Jit {
    fn define(&self, functions: &[(&str, usize)]) -> io::Result<()> {
        let exported = LLVMJITSymbolGenericFlags::LLVMJITSymbolGenericFlagsExported as u8;
        let mut symbols = Vec::new();
        for &(name, address) in functions {
            let name = CString::new(name)?;
            let flags = LLVMJITSymbolFlags { GenericFlags: exported, TargetFlags: 0 };
            symbols.push(LLVMOrcCSymbolMapPair {
                // SAFETY: the handle is live, and the name is a C string, which is copied.
                Name: unsafe { LLVMOrcLLJITMangleAndIntern(self.0, name.as_ptr()) },
                Sym: LLVMJITEvaluatedSymbol { Address: address as u64, Flags: flags },
            });
        }
        // SAFETY: the unit takes over the names, and the JIT the unit.
        unsafe {
            let unit = LLVMOrcAbsoluteSymbols(symbols.as_mut_ptr(), symbols.len());
            check(LLVMOrcJITDylibDefine(LLVMOrcLLJITGetMainJITDylib(self.0), unit))
        }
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
