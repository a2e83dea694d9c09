//! The files that a visitor has added to the page, or that the running program has saved.

use std::io;
use std::sync::Arc;

use toy_formats::{Bytes, Error, Storage, Tensor, TensorFile};
use toy_ir::{Files, StoredTensor, Unloadable};

use crate::Browser;

pub struct PageFiles<B>(pub B);

impl<B: Browser> PageFiles<B> {
    pub fn with_tensor<T>(
        &self,
        path: &str,
        name: Option<&str>,
        action: impl FnOnce(&Tensor) -> Result<T, Error>,
    ) -> Result<T, String> {
        let size = self.0.file_size(path).ok_or("there is no such file; drop it on this page")?;
        let file = PageFile { browser: self.0, path: path.to_owned(), size };
        let result = TensorFile::open(Arc::new(file)).and_then(|file| action(&file.tensor(name)?));
        result.map_err(|error| error.to_string())
    }
}

impl<B: Browser> Files for PageFiles<B> {
    fn describe(&self, path: &str, name: Option<&str>) -> Result<StoredTensor, Unloadable> {
        Ok(self.with_tensor(path, name, |tensor| Ok(toy_driver::describe_stored(tensor, name)))?)
    }
}

/// Its bytes stay with the page, since each keystroke needs only the header.
struct PageFile<B> {
    browser: B,
    path: String,
    size: usize,
}

impl<B: Browser> Storage for PageFile<B> {
    fn size(&self) -> u64 {
        self.size as u64
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        if offset.saturating_add(buffer.len() as u64) > self.size() {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        self.browser.read_file(&self.path, offset as usize, buffer);
        Ok(())
    }

    fn bytes(&self, offset: u64, length: usize) -> io::Result<Bytes<'_>> {
        let mut bytes = vec![0; length];
        self.read_at(offset, &mut bytes)?;
        Ok(Box::new(bytes))
    }
}
