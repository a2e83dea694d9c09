//! Files are read and not mapped, and the system places pages and threads as it likes.

use std::fs::File;
use std::io;
use std::thread::JoinHandle;

use crate::input::Input;
pub use crate::words::Words as Pages;

pub fn map(_: &Input, _offset: u64, _length: usize) -> Option<Pages> {
    None
}

pub fn settle_mappings() {}

pub fn advise_huge_pages(_start: *mut u8, _length: usize) {}

pub fn reserve(_: &File, _bytes: u64) -> io::Result<()> {
    Ok(())
}

pub fn current_core() -> Option<usize> {
    None
}

pub fn keep_off_core(_core: usize, _workers: &[JoinHandle<()>]) {}
