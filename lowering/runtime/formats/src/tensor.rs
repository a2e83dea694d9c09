//! A tensor that has been found in a file, and whose numbers are yet to be read.

use std::io;
use std::sync::OnceLock;

use crate::convert::{Layout, Parallel, in_chunks, serially};
use crate::element::Float;
use crate::error::{Error, Result};
use crate::npz;
use crate::storage::Storage;

pub struct Tensor<'file> {
    pub shape: Vec<u64>,
    /// One, unless the tensor is a stack.
    pub(crate) arrays: Vec<Array<'file>>,
}

pub struct Array<'file> {
    pub layout: Layout,
    pub place: Place<'file>,
}

pub enum Place<'file> {
    Plain { storage: &'file dyn Storage, offset: u64 },
    Zipped(npz::Member<'file>),
}

impl<'file> Tensor<'file> {
    /// The tensors of which it is a stack, or else itself.
    pub fn into_parts(self) -> Vec<Tensor<'file>> {
        let part =
            |array: Array<'file>| Tensor { shape: array.layout.shape.clone(), arrays: vec![array] };
        self.arrays.into_iter().map(part).collect()
    }

    /// Whether every number that the file's type has keeps its value as a `float`.
    pub fn fits(&self, float: Float) -> bool {
        self.arrays.iter().all(|array| array.layout.encoding.element.fits(float))
    }

    /// The smallest type that it [fits](Self::fits), preferring the file's own.
    pub fn narrowest(&self) -> Float {
        let narrow = [Float::BF16, Float::F16, Float::F32];
        narrow.into_iter().find(|&float| self.fits(float)).unwrap_or(Float::F64)
    }

    /// Where in the file it lies, if it is there just as [`read`](Self::read) would give it.
    pub fn native_offset(&self, float: Float) -> Option<u64> {
        match &self.arrays[..] {
            [Array { layout, place: Place::Plain { offset, .. } }] => {
                layout.is_native(float).then_some(*offset)
            }
            _ => None,
        }
    }

    /// Fills `target`, which has just the room, in C order and this machine's byte order.
    pub fn read(&self, float: Float, target: &mut [u8], parallel: Parallel) -> Result<()> {
        if !self.fits(float) {
            return Err(Error::new(format!(
                "the program was compiled for {} data, which cannot hold the file's numbers; \
                 compile it again",
                float.name()
            )));
        }
        if let [array] = &self.arrays[..] {
            return array.read(float, target, parallel);
        }
        let failure = OnceLock::new();
        in_chunks(target, target.len() / self.arrays.len(), parallel, |index, layer| {
            if let Err(error) = self.arrays[index].read(float, layer, &serially) {
                _ = failure.set(error);
            }
        });
        failure.into_inner().map_or(Ok(()), Err)
    }

    /// The numbers in C order.
    pub fn to_vec(&self) -> Result<Vec<f64>> {
        let mut bytes = zeroed(self.shape.iter().product::<u64>() * size_of::<f64>() as u64)?;
        self.read(Float::F64, &mut bytes, &serially)?;
        Ok(bytes.as_chunks().0.iter().map(|&number| f64::from_ne_bytes(number)).collect())
    }
}

impl Array<'_> {
    fn read(&self, float: Float, target: &mut [u8], parallel: Parallel) -> Result<()> {
        let is_native = self.layout.is_native(float);
        match &self.place {
            Place::Plain { storage, offset } => {
                let source = storage.bytes(*offset, addressable(self.layout.byte_count())?)?;
                self.layout.convert(&source, float, target, parallel);
            }
            Place::Zipped(member) if is_native => member.read(target)?,
            Place::Zipped(member) => {
                let mut source = zeroed(self.layout.byte_count())?;
                member.read(&mut source)?;
                self.layout.convert(&source, float, target, parallel);
            }
        }
        Ok(())
    }
}

fn addressable(bytes: u64) -> io::Result<usize> {
    bytes.try_into().map_err(|_| io::ErrorKind::OutOfMemory.into())
}

fn zeroed(bytes: u64) -> io::Result<Vec<u8>> {
    let mut buffer = Vec::new();
    buffer.try_reserve_exact(addressable(bytes)?)?;
    buffer.resize(bytes as usize, 0);
    Ok(buffer)
}
