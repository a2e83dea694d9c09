//! The workers, and the cores that they run on.

use std::thread::{self, JoinHandle};

use crate::speedups::{current_core, keep_off_core};

/// What a main thread has, which generated code and LLVM both expect.
const STACK_BYTES: usize = 8 << 20;

pub struct Crew {
    workers: Vec<JoinHandle<()>>,
    /// The system has refused a thread, and is not asked again.
    is_full: bool,
    avoided_core: Option<usize>,
}

impl Crew {
    pub const fn new() -> Crew {
        Crew { workers: Vec::new(), is_full: false, avoided_core: None }
    }

    /// Starts `work` with the numbers from 1 to `wanted`, where it is not yet running. Gives how many
    /// of those there are.
    pub fn muster(&mut self, wanted: usize, work: fn(usize)) -> usize {
        while self.workers.len() < wanted && !self.is_full {
            let number = self.workers.len() + 1;
            match thread::Builder::new().stack_size(STACK_BYTES).spawn(move || work(number)) {
                Ok(worker) => self.workers.push(worker),
                Err(_) => self.is_full = true,
            }
            self.avoided_core = None;
        }
        if let Some(core) = current_core()
            && self.avoided_core.replace(core) != Some(core)
        {
            keep_off_core(core, &self.workers);
        }
        self.workers.len().min(wanted)
    }
}
