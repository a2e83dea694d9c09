//! The tasks that one thread starts with.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

/// Both ends are in one word, so that taking a task is one atomic step. It is aligned to keep each
/// thread's out of the others' cache lines.
#[repr(align(128))]
pub struct TaskRange(AtomicU64);

impl TaskRange {
    pub const fn empty() -> TaskRange {
        TaskRange(AtomicU64::new(0))
    }

    /// A thread that takes one of the tasks sees all that was written before this.
    pub fn fill(&self, tasks: Range<u32>) {
        self.0.store(pack(tasks), Ordering::Release);
    }

    /// For the owner.
    pub fn take_first(&self) -> Option<u32> {
        self.take(Range::next)
    }

    /// For the others, who then work on memory that is far from the owner's.
    pub fn take_last(&self) -> Option<u32> {
        self.take(Range::next_back)
    }

    fn take(&self, pick: impl Fn(&mut Range<u32>) -> Option<u32>) -> Option<u32> {
        let mut taken = None;
        _ = self.0.try_update(Ordering::AcqRel, Ordering::Acquire, |word| {
            let mut tasks = word as u32..(word >> 32) as u32;
            taken = pick(&mut tasks);
            taken.map(|_| pack(tasks))
        });
        taken
    }
}

fn pack(tasks: Range<u32>) -> u64 {
    u64::from(tasks.end) << 32 | u64::from(tasks.start)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_ends_meet() {
        let range = TaskRange::empty();
        range.fill(u32::MAX - 3..u32::MAX);
        let taken = [range.take_last(), range.take_first(), range.take_last(), range.take_first()];
        assert_eq!(
            taken.map(|task| task.map(|task| u32::MAX - task)),
            [Some(1), Some(3), Some(2), None]
        );
    }
}
