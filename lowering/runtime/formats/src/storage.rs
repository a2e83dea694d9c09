//! Where a file's bytes come from.

use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Deref;
use std::sync::Arc;

/// Bytes that do not change while they are held.
pub type Bytes<'a> = Box<dyn Deref<Target = [u8]> + 'a>;

/// A file that several threads can read at once. Reading past its end is an error.
pub trait Storage: Send + Sync {
    fn size(&self) -> u64;

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()>;

    /// For a large part, which the storage may be able to lend without a copy.
    fn bytes(&self, offset: u64, length: usize) -> io::Result<Bytes<'_>>;
}

impl Storage for Vec<u8> {
    fn size(&self) -> u64 {
        self.len() as u64
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        buffer.copy_from_slice(&self.bytes(offset, buffer.len())?);
        Ok(())
    }

    fn bytes(&self, offset: u64, length: usize) -> io::Result<Bytes<'_>> {
        let part = usize::try_from(offset).ok().and_then(|start| self.get(start..)?.get(..length));
        Ok(Box::new(part.ok_or(io::ErrorKind::UnexpectedEof)?))
    }
}

/// A position in a storage. Each clone has its own.
#[derive(Clone)]
pub struct Reader {
    storage: Arc<dyn Storage>,
    position: u64,
}

impl Reader {
    pub fn new(storage: Arc<dyn Storage>) -> Reader {
        Reader { storage, position: 0 }
    }
}

impl Read for Reader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let left = self.storage.size().saturating_sub(self.position);
        let length = left.min(buffer.len() as u64);
        if length > 0 {
            self.storage.read_at(self.position, &mut buffer[..length as usize])?;
        }
        self.position += length;
        Ok(length as usize)
    }
}

impl Seek for Reader {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(distance) => self.storage.size().checked_add_signed(distance),
            SeekFrom::Current(distance) => self.position.checked_add_signed(distance),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
