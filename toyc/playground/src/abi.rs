//! The module's imports and its one export. `web/compiler.ts` is the other side.

#![allow(unsafe_code)]

use crate::{Browser, answer};

#[link(wasm_import_module = "page")]
unsafe extern "C" {
    fn read_request(buffer: *mut u8);
    fn reply(json: *const u8, length: usize);
    fn panicked(message: *const u8, length: usize);
    fn print(text: *const u8, length: usize);
    /// Negative if there is no such file.
    fn file_size(path: *const u8, path_length: usize) -> f64;
    fn read_file(path: *const u8, path_length: usize, offset: usize, to: *mut u8, length: usize);
    fn write_file(path: *const u8, path_length: usize, bytes: *const u8, length: usize);
}

/// Answers a request, which is `length` bytes of JSON.
#[unsafe(no_mangle)]
extern "C" fn serve(length: usize) {
    std::panic::set_hook(Box::new(|panic| {
        let message = panic.to_string();
        // SAFETY: here and below, the page touches only the bytes that it is given, during the call.
        unsafe { panicked(message.as_ptr(), message.len()) }
    }));
    let mut request = vec![0; length];
    unsafe { read_request(request.as_mut_ptr()) };
    let request = serde_json::from_slice(&request).expect("the page sends valid requests");
    let json = answer(request, Page).to_string();
    unsafe { reply(json.as_ptr(), json.len()) }
}

#[derive(Clone, Copy)]
struct Page;

impl Browser for Page {
    fn print(self, text: &str) {
        unsafe { print(text.as_ptr(), text.len()) }
    }

    fn file_size(self, path: &str) -> Option<usize> {
        let size = unsafe { file_size(path.as_ptr(), path.len()) };
        (size >= 0.0).then_some(size as usize)
    }

    fn read_file(self, path: &str, offset: usize, buffer: &mut [u8]) {
        unsafe { read_file(path.as_ptr(), path.len(), offset, buffer.as_mut_ptr(), buffer.len()) }
    }

    fn write_file(self, path: &str, bytes: &[u8]) {
        unsafe { write_file(path.as_ptr(), path.len(), bytes.as_ptr(), bytes.len()) }
    }
}
