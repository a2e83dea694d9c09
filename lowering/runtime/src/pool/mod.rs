//! Threads that share out the tasks of a loop, and stay for the next.
//!
//! Each thread has a range of the tasks, the same for the same count, so that it finds its data in
//! its cache. It then takes what is left of the others'. The caller waits for tasks and never for
//! threads, so a worker that is asleep or has lost its core holds nothing up.

mod counter;
mod crew;
mod range;

use std::sync::atomic::{AtomicPtr, AtomicUsize, Ordering};
use std::sync::{LazyLock, Mutex};
use std::{env, ptr, thread};

use self::counter::Counter;
use self::crew::Crew;
use self::range::TaskRange;
use crate::exit::fail;

const MAX_THREADS: usize = 256;

type Task<'a> = &'a (dyn Fn(usize) + Sync);

/// Whoever holds it is the one caller, and thread 0.
static CREW: Mutex<Crew> = Mutex::new(Crew::new());
/// Valid from when a task has been taken until it is counted as finished.
static TASK: AtomicPtr<Task<'static>> = AtomicPtr::new(ptr::null_mut());
static RANGES: [TaskRange; MAX_THREADS] = [const { TaskRange::empty() }; MAX_THREADS];
static RANGES_IN_USE: AtomicUsize = AtomicUsize::new(0);
static LOOPS_STARTED: Counter = Counter::new();
static TASKS_FINISHED: Counter = Counter::new();

/// `TOY_THREADS`, or else as many as the affinity mask and a container's CPU quota allow.
pub fn threads() -> usize {
    static THREADS: LazyLock<usize> = LazyLock::new(|| {
        let Some(setting) = env::var_os("TOY_THREADS").filter(|setting| !setting.is_empty()) else {
            return thread::available_parallelism().map_or(1, usize::from);
        };
        let count = setting.to_str().and_then(|text| text.trim().parse().ok());
        count.filter(|&count| count > 0).unwrap_or_else(|| {
            let setting = setting.display();
            fail(format_args!("TOY_THREADS must be a whole number from 1 up, not `{setting}`"))
        })
    });
    THREADS.min(MAX_THREADS)
}

/// Calls `task` with each number below `count`, and returns when all are done. While the pool is busy,
/// as it is for a call from a task, this thread does them all.
pub fn run(count: usize, task: Task) {
    let crew = (count > 1 && threads() > 1).then(|| CREW.try_lock().ok()).flatten();
    let Some(mut crew) = crew else { return (0..count).for_each(task) };
    let threads = 1 + crew.muster(threads().min(count) - 1, work);
    match u32::try_from(count) {
        Ok(count) => share(count, threads, task),
        Err(_) => {
            let each = count.div_ceil(u32::MAX as usize);
            share(u32::MAX, threads, &|group| (group * each..count).take(each).for_each(task));
        }
    }
}

/// The results are in the order of the items.
pub fn map<T: Send, U: Send>(items: Vec<T>, function: impl Fn(T) -> U + Sync) -> Vec<U> {
    let slots: Vec<_> = items.into_iter().map(|item| Mutex::new((Some(item), None))).collect();
    run(slots.len(), &|index| {
        let (item, result) = &mut *slots[index].lock().expect("each slot has one task");
        *result = item.take().map(&function);
    });
    slots.into_iter().filter_map(|slot| slot.into_inner().ok()?.1).collect()
}

fn share(count: u32, threads: usize, task: Task) {
    let finish_line = TASKS_FINISHED.get().wrapping_add(count);
    TASK.store(ptr::from_ref(&task).cast_mut().cast(), Ordering::Relaxed);
    RANGES_IN_USE.store(threads, Ordering::Relaxed);
    let boundary = |thread: usize| (u64::from(count) * thread as u64 / threads as u64) as u32;
    for (thread, range) in RANGES[..threads].iter().enumerate() {
        range.fill(boundary(thread)..boundary(thread + 1));
    }
    LOOPS_STARTED.add(1);
    do_tasks(0);
    TASKS_FINISHED.wait_until(|finished| finished == finish_line, || ());
}

fn work(thread: usize) {
    let mut seen = LOOPS_STARTED.get();
    loop {
        do_tasks(thread);
        // Yielding lets another process have a core that is only being kept warm.
        seen = LOOPS_STARTED.wait_until(|started| started != seen, thread::yield_now);
    }
}

fn do_tasks(thread: usize) {
    // Unwinding would free the task under the other threads. It aborts at a C function.
    extern "C" fn call(index: u32) {
        // SAFETY: `share` does not return until this task has been counted as finished.
        unsafe { (*TASK.load(Ordering::Relaxed))(index as usize) }
    }
    let ranges = &RANGES[..RANGES_IN_USE.load(Ordering::Relaxed)];
    let Some(own) = ranges.get(thread) else { return };
    let others = ranges[thread + 1..].iter().chain(&ranges[..thread]);
    let stolen = others.flat_map(|range| std::iter::from_fn(|| range.take_last()));
    let mut finished = 0;
    for index in std::iter::from_fn(|| own.take_first()).chain(stolen) {
        call(index);
        finished += 1;
    }
    if finished > 0 {
        TASKS_FINISHED.add(finished);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_task_runs_once_in_every_loop() {
        let runs: Vec<AtomicUsize> = Vec::from_fn(40, |_| AtomicUsize::new(0));
        for round in 0..20_000 {
            let count = round % runs.len();
            run(count, &|index| _ = runs[index].fetch_add(1, Ordering::Relaxed));
            for (index, runs) in runs.iter().enumerate() {
                assert_eq!(runs.swap(0, Ordering::Relaxed), usize::from(index < count));
            }
        }
    }

    #[test]
    fn a_task_can_have_a_loop_of_its_own() {
        let sums =
            map((0..9).collect(), |last| map((0..=last).collect(), |x: u32| x).iter().sum::<u32>());
        assert_eq!(sums, [0, 1, 3, 6, 10, 15, 21, 28, 36]);
    }
}
