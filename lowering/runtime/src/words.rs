//! Bytes on the heap that are aligned for any element.

use std::io;
use std::ops::{Deref, DerefMut};

pub struct Words {
    words: Vec<u64>,
    length: usize,
}

impl Words {
    pub fn zeroed(length: usize) -> io::Result<Words> {
        let words = bytemuck::try_zeroed_vec(length.div_ceil(size_of::<u64>()));
        Ok(Words { words: words.map_err(|()| io::ErrorKind::OutOfMemory)?, length })
    }
}

impl Deref for Words {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &bytemuck::cast_slice(&self.words)[..self.length]
    }
}

impl DerefMut for Words {
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut bytemuck::cast_slice_mut(&mut self.words)[..self.length]
    }
}
