//! A number that threads can wait on.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};

/// Longer than the serial work between a program's loops mostly is, and too short to notice as load.
const SPIN_TIME: Duration = Duration::from_micros(500);
const SPINS_IN_A_ROUND: u32 = 256;

#[repr(align(128))]
pub struct Counter {
    value: AtomicU32,
    sleepers: AtomicU32,
}

impl Counter {
    pub const fn new() -> Counter {
        Counter { value: AtomicU32::new(0), sleepers: AtomicU32::new(0) }
    }

    pub fn get(&self) -> u32 {
        self.value.load(SeqCst)
    }

    /// It wraps round, and makes a system call only if a thread is asleep.
    pub fn add(&self, amount: u32) {
        self.value.fetch_add(amount, SeqCst);
        if self.sleepers.load(SeqCst) > 0 {
            atomic_wait::wake_all(&self.value);
        }
    }

    /// Spins, calling `between_rounds` now and then, and at last sleeps. Gives the value.
    pub fn wait_until(&self, is_ready: impl Fn(u32) -> bool, between_rounds: impl Fn()) -> u32 {
        let mut started = None;
        loop {
            for _ in 0..SPINS_IN_A_ROUND {
                let value = self.get();
                if is_ready(value) {
                    return value;
                }
                std::hint::spin_loop();
            }
            if started.get_or_insert_with(Instant::now).elapsed() < SPIN_TIME {
                between_rounds();
                continue;
            }
            self.sleepers.fetch_add(1, SeqCst);
            let value = self.get();
            if !is_ready(value) {
                atomic_wait::wait(&self.value, value);
            }
            self.sleepers.fetch_sub(1, SeqCst);
        }
    }
}
