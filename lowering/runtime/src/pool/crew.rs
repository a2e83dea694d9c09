//! The workers, and the cores that they run on.

use std::mem;
use std::os::unix::thread::JoinHandleExt;
use std::thread::{self, JoinHandle};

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
        self.avoid_this_core();
        self.workers.len().min(wanted)
    }

    /// Linux often starts or wakes a thread on the core of the one that asked, and takes milliseconds
    /// to move it. Where setting the affinity is denied, the workers just stay where they are put.
    fn avoid_this_core(&mut self) {
        // SAFETY: it takes nothing.
        let core = usize::try_from(unsafe { libc::sched_getcpu() }).ok();
        let core = core.filter(|&core| core < libc::CPU_SETSIZE as usize);
        let Some(core) = core.filter(|_| mem::replace(&mut self.avoided_core, core) != core) else {
            return;
        };
        // SAFETY: zeros are an empty set, whose size is given with it and which has room for `core`.
        // The workers never end.
        unsafe {
            let mut cores: libc::cpu_set_t = mem::zeroed();
            libc::sched_getaffinity(0, size_of_val(&cores), &mut cores);
            libc::CPU_CLR(core, &mut cores);
            for worker in &self.workers {
                libc::pthread_setaffinity_np(worker.as_pthread_t(), size_of_val(&cores), &cores);
            }
        }
    }
}
