//! Brings an array from the form that a file has into C order and a program's type.

use std::sync::Mutex;

use crate::element::{Encoding, Float};

/// Calls a task with each number below a count, in any order, and returns when all are done.
pub type Parallel<'a> = &'a dyn Fn(usize, &(dyn Fn(usize) + Sync));

/// The [`Parallel`] that needs no threads.
pub fn serially(count: usize, task: &(dyn Fn(usize) + Sync)) {
    (0..count).for_each(task);
}

const TASK_ELEMENTS: usize = 1 << 16;
/// Of the squares in which Fortran order is turned round, so that each cache line is read once.
const TILE_SIDE: usize = 64;

/// How the numbers of one array lie in a file.
#[derive(Clone, Debug)]
pub struct Layout {
    pub encoding: Encoding,
    pub shape: Vec<u64>,
    is_fortran: bool,
}

impl Layout {
    pub fn new(encoding: Encoding, shape: Vec<u64>, is_fortran: bool) -> Layout {
        // The two orders are the same for a single row or column.
        let is_fortran = is_fortran && shape.iter().filter(|&&extent| extent > 1).count() > 1;
        Layout { encoding, shape, is_fortran }
    }

    /// For a shape that is within the limits.
    pub fn byte_count(&self) -> u64 {
        self.shape.iter().product::<u64>() * self.encoding.element.size() as u64
    }

    /// Whether a program can use the bytes as they are.
    pub fn is_native(&self, float: Float) -> bool {
        self.encoding.is_native(float) && !self.is_fortran
    }

    pub fn convert(&self, source: &[u8], float: Float, target: &mut [u8], parallel: Parallel) {
        let size = self.encoding.element.size();
        if !self.is_fortran {
            return in_chunks(target, TASK_ELEMENTS * float.size(), parallel, |index, target| {
                let source = &source[index * TASK_ELEMENTS * size..];
                self.encoding.convert(&source[..target.len() / float.size() * size], float, target);
            });
        }
        let convert_band = match size {
            1 => Self::convert_band::<1>,
            2 => Self::convert_band::<2>,
            4 => Self::convert_band::<4>,
            _ => Self::convert_band::<8>,
        };
        let rows = (TASK_ELEMENTS / self.columns()).max(TILE_SIDE);
        let band_bytes = rows.saturating_mul(self.columns() * float.size());
        in_chunks(target, band_bytes, parallel, |index, band| {
            convert_band(self, source, index * rows, float, band);
        });
    }

    fn columns(&self) -> usize {
        self.shape.last().map_or(1, |&extent| extent as usize)
    }

    /// Fills `band`, which is some whole rows, from an array in Fortran order.
    fn convert_band<const SIZE: usize>(
        &self,
        source: &[u8],
        first_row: usize,
        float: Float,
        band: &mut [u8],
    ) {
        let source = source.as_chunks::<SIZE>().0;
        let columns = self.columns();
        let row_bytes = columns * float.size();
        // The elements of a row lie as far apart as there are rows.
        let stride = source.len() / columns;
        let starts: Vec<usize> =
            (first_row..).take(band.len() / row_bytes).map(|row| self.start_of_row(row)).collect();
        let mut gathered = [[0; SIZE]; TILE_SIDE];
        for left in (0..columns).step_by(TILE_SIDE) {
            let gathered = &mut gathered[..TILE_SIDE.min(columns - left)];
            for (start, row) in starts.iter().zip(band.chunks_mut(row_bytes)) {
                for (column, element) in (left..).zip(&mut *gathered) {
                    *element = source[start + column * stride];
                }
                let target = &mut row[left * float.size()..][..gathered.len() * float.size()];
                self.encoding.convert(gathered.as_flattened(), float, target);
            }
        }
    }

    /// The row's subscripts, from its last to its first, are the digits of where it starts.
    fn start_of_row(&self, mut row: usize) -> usize {
        self.shape.iter().rev().skip(1).fold(0, |start, &extent| {
            let subscript = row % extent as usize;
            row /= extent as usize;
            start * extent as usize + subscript
        })
    }
}

/// Runs `task` on each chunk of `target`, with its number.
pub fn in_chunks(
    target: &mut [u8],
    chunk_bytes: usize,
    parallel: Parallel,
    task: impl Fn(usize, &mut [u8]) + Sync,
) {
    let chunks: Vec<_> = target.chunks_mut(chunk_bytes).map(Mutex::new).collect();
    parallel(chunks.len(), &|index| {
        task(index, &mut chunks[index].lock().expect("each chunk has one task"));
    });
}
