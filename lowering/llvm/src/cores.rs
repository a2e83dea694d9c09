//! Shares work among the cores.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

/// LLVM recurses deeply, and expects what a main thread has.
const STACK_BYTES: usize = 8 << 20;

pub fn count() -> usize {
    thread::available_parallelism().map_or(1, usize::from)
}

/// The items are started in order. If the system refuses a thread, the others do its share.
pub fn map<T: Sync, U: Send>(
    items: &[T],
    cores: usize,
    function: impl Fn(&T) -> U + Sync,
) -> Vec<U> {
    let (next, home) = (AtomicUsize::new(0), current());
    let work = || {
        let taken = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        taken.map_while(|index| Some((index, function(items.get(index)?)))).collect::<Vec<_>>()
    };
    let help = || {
        leave(home);
        work()
    };
    let mut results = thread::scope(|scope| {
        let spawn = |_| {
            let helper = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, help);
            thread::yield_now();
            helper.ok()
        };
        let helpers: Vec<_> = (1..cores.min(items.len())).filter_map(spawn).collect();
        let mut results = work();
        results
            .extend(helpers.into_iter().flat_map(|each| each.join().expect("it does not panic")));
        results
    });
    results.sort_by_key(|&(index, _)| index);
    results.into_iter().map(|(_, result)| result).collect()
}

fn current() -> Option<usize> {
    // SAFETY: it takes nothing.
    unsafe { libc::sched_getcpu() }
        .try_into()
        .ok()
        .filter(|&core| core < libc::CPU_SETSIZE as usize)
}

/// Linux often starts a thread on its parent's core, and takes milliseconds to move it.
fn leave(core: Option<usize>) {
    // SAFETY: zeros are an empty set, whose size is given with it and which has room for `core`.
    unsafe {
        let mut cores: libc::cpu_set_t = std::mem::zeroed();
        libc::sched_getaffinity(0, size_of_val(&cores), &mut cores);
        core.inspect(|&core| libc::CPU_CLR(core, &mut cores));
        libc::sched_setaffinity(0, size_of_val(&cores), &cores);
    }
}
