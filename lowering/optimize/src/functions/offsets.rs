//! A best-fit allocator of offsets, which merges neighbouring gaps.

use std::collections::{BTreeMap, BTreeSet};

#[derive(Default)]
pub struct Offsets {
    pub size: u64,
    /// The same gaps twice: the size at each offset, and each size with its offset.
    gaps: BTreeMap<u64, u64>,
    gaps_by_size: BTreeSet<(u64, u64)>,
}

impl Offsets {
    pub fn take(&mut self, size: u64) -> u64 {
        let best_fit = self.gaps_by_size.range((size, 0)..).next().map(|&(_, offset)| offset);
        let offset = best_fit.or_else(|| self.gap_ending_at(self.size)).unwrap_or(self.size);
        let available = self.close_gap(offset);
        if available > size {
            self.open_gap(offset + size, available - size);
        }
        self.size = self.size.max(offset + size);
        offset
    }

    pub fn release(&mut self, offset: u64, size: u64) {
        let start = self.gap_ending_at(offset).unwrap_or(offset);
        let merged = self.close_gap(start) + size + self.close_gap(offset + size);
        self.open_gap(start, merged);
    }

    fn gap_ending_at(&self, end: u64) -> Option<u64> {
        let (&offset, &size) = self.gaps.range(..end).next_back()?;
        (offset + size == end).then_some(offset)
    }

    fn open_gap(&mut self, offset: u64, size: u64) {
        self.gaps.insert(offset, size);
        self.gaps_by_size.insert((size, offset));
    }

    /// Returns its size, which is 0 if no gap starts there.
    fn close_gap(&mut self, offset: u64) -> u64 {
        let size = self.gaps.remove(&offset).unwrap_or(0);
        self.gaps_by_size.remove(&(size, offset));
        size
    }
}

#[cfg(test)]
mod tests {
    use super::Offsets;

    #[test]
    fn neighbouring_gaps_merge_and_are_used_again() {
        let mut offsets = Offsets::default();
        let [a, b, c] = [10, 20, 30].map(|size| offsets.take(size));
        offsets.release(a, 10);
        offsets.release(b, 20);
        assert_eq!((offsets.take(25), c, offsets.size), (0, 30, 60));
    }

    #[test]
    fn a_gap_at_the_end_grows() {
        let mut offsets = Offsets::default();
        let [_, last] = [10, 10].map(|size| offsets.take(size));
        offsets.release(last, 10);
        assert_eq!((offsets.take(15), offsets.size), (10, 25));
    }
}
