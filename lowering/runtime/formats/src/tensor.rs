//! A tensor that has been found in a file, and whose numbers are yet to be read.

use std::io;
use std::sync::OnceLock;

use crate::convert::{Layout, Parallel, in_chunks, serially};
use crate::element::Float;
use crate::error::{Error, Result};
use crate::npz;
use crate::storage::Storage;

/// What one task reads: a huge page, so that two threads seldom wait for the same fault.
const READ_BYTES: usize = 2 << 20;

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
    pub(crate) fn of(array: Array<'file>) -> Self {
        Tensor { shape: array.layout.shape.clone(), arrays: vec![array] }
    }

    /// The tensors of which it is a stack, or else itself.
    pub fn into_parts(self) -> Vec<Tensor<'file>> {
        self.arrays.into_iter().map(Tensor::of).collect()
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
        let layer_bytes = target.len() / self.arrays.len();
        // The threads share each layer if they can, since there may be more threads than layers.
        let is_plain = matches!(self.arrays[0].place, Place::Plain { .. });
        if self.arrays.len() == 1 || is_plain && layer_bytes > READ_BYTES {
            let mut layers = self.arrays.iter().zip(target.chunks_mut(layer_bytes));
            return layers.try_for_each(|(array, layer)| array.read(float, layer, parallel));
        }
        try_in_chunks(target, layer_bytes, parallel, |index, layer| {
            self.arrays[index].read(float, layer, &serially)
        })
    }

    /// The numbers in C order.
    pub fn to_vec(&self) -> Result<Vec<f64>> {
        let mut numbers = zeroed(self.shape.iter().product())?;
        self.read(Float::F64, bytemuck::cast_slice_mut(&mut numbers), &serially)?;
        Ok(numbers)
    }
}

impl Array<'_> {
    fn read(&self, float: Float, target: &mut [u8], parallel: Parallel) -> Result<()> {
        let is_native = self.layout.is_native(float);
        match &self.place {
            Place::Plain { storage, offset } if is_native => {
                read_in_parallel(*storage, *offset, target, parallel)?
            }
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

fn zeroed<T: bytemuck::Zeroable>(count: u64) -> io::Result<Vec<T>> {
    bytemuck::try_zeroed_vec(addressable(count)?).map_err(|()| io::ErrorKind::OutOfMemory.into())
}

/// Fills `target` straight from the storage, with no copy between.
pub fn read_in_parallel(
    storage: &dyn Storage,
    offset: u64,
    target: &mut [u8],
    parallel: Parallel,
) -> io::Result<()> {
    try_in_chunks(target, READ_BYTES, parallel, |index, part| {
        storage.read_at(offset + (index * READ_BYTES) as u64, part)
    })
}

fn try_in_chunks<E: Send + Sync>(
    target: &mut [u8],
    chunk_bytes: usize,
    parallel: Parallel,
    task: impl Fn(usize, &mut [u8]) -> std::result::Result<(), E> + Sync,
) -> std::result::Result<(), E> {
    let failure = OnceLock::new();
    in_chunks(target, chunk_bytes, parallel, |index, chunk| {
        if let Err(error) = task(index, chunk) {
            _ = failure.set(error);
        }
    });
    failure.into_inner().map_or(Ok(()), Err)
}
