//! Linux often starts or wakes a thread on the core of the one that asked, and takes milliseconds to
//! move it. So the workers are kept off that core.

use std::mem;
use std::os::unix::thread::JoinHandleExt;
use std::thread::JoinHandle;

pub fn current_core() -> Option<usize> {
    // SAFETY: it takes nothing.
    usize::try_from(unsafe { libc::sched_getcpu() }).ok()
}

/// Where setting the affinity is denied, the workers just stay where they are put.
pub fn keep_off_core(core: usize, workers: &[JoinHandle<()>]) {
    if core >= libc::CPU_SETSIZE as usize {
        return;
    }
    // SAFETY: zeros are an empty set, whose size is given with it and which has room for `core`.
    // The workers have not been joined.
    unsafe {
        let mut cores: libc::cpu_set_t = mem::zeroed();
        libc::sched_getaffinity(0, size_of_val(&cores), &mut cores);
        libc::CPU_CLR(core, &mut cores);
        for worker in workers {
            libc::pthread_setaffinity_np(worker.as_pthread_t() as _, size_of_val(&cores), &cores);
        }
    }
}
