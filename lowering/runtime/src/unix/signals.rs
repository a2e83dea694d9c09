//! What a signal does to a run.
//!
//! A handler may not take a lock or flush a stream, so it only tells a thread that does nothing else.

use std::ffi::{c_int, c_void};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering};
use std::{mem, ptr};

use libc::{SIG_DFL, SIG_IGN, SIGALRM, SIGHUP, SIGINT, SIGIO, SIGPIPE, SIGTERM, SIGXFSZ};

use super::stdio;
use crate::scratch;

const STOPS: [c_int; 5] = [SIGINT, SIGTERM, SIGHUP, libc::SIGQUIT, libc::SIGXCPU];

/// A bit for each signal that the watcher has yet to act on.
static PENDING: AtomicU32 = AtomicU32::new(0);
static ON_LEASE_BREAK: OnceLock<fn()> = OnceLock::new();

/// With status 0: the reader has all that it wants, as with `| head`.
pub(crate) fn exit_on_broken_pipe(exits: bool) {
    extern "C" fn exit_quietly(_: c_int) {
        // SAFETY: ending the process is always safe.
        unsafe { libc::_exit(0) }
    }
    if exits { handle(SIGPIPE, exit_quietly) } else { set(SIGPIPE, SIG_IGN) }
}

/// Makes a write past `ulimit -f` an error, where it would kill the process.
pub fn survive_file_size_limit() {
    set(SIGXFSZ, SIG_IGN);
}

/// From now on, a signal that stops the process first removes its scratch files and flushes its
/// output. Gives false if the system refuses the thread for that.
pub fn watch() -> bool {
    static IS_WATCHING: OnceLock<bool> = OnceLock::new();
    *IS_WATCHING.get_or_init(|| {
        survive_file_size_limit();
        // A thread of Rust's would allocate, and so make glibc set up a second heap.
        // SAFETY: `watcher` ignores its argument, and null asks for the default attributes.
        let has_started = unsafe {
            libc::pthread_create(&mut mem::zeroed(), ptr::null(), watcher, ptr::null_mut()) == 0
        };
        // `nohup` and a shell's `&` mean to keep these from us.
        for signal in STOPS.into_iter().filter(|&signal| has_started && !is_ignored(signal)) {
            handle(signal, tell_watcher);
        }
        has_started
    })
}

/// Has `action` called when another process wants to write a file on which this one holds a lease.
/// Gives false if it would not be.
#[cfg(target_os = "linux")]
pub(crate) fn on_lease_break(action: fn()) -> bool {
    // A process that was suspended may have lost its lease, and find the file shorter. The watcher
    // has been told of that, and needs a moment to say so.
    extern "C" fn wait_for_watcher(_: c_int) {
        // SAFETY: it takes no pointer.
        unsafe { libc::sleep(1) };
        set(libc::SIGBUS, SIG_DFL);
    }
    if ON_LEASE_BREAK.set(action).is_ok() {
        handle(libc::SIGBUS, wait_for_watcher);
    }
    handle(SIGIO, tell_watcher);
    watch()
}

extern "C" fn tell_watcher(signal: c_int) {
    PENDING.fetch_or(1 << signal, Ordering::SeqCst);
    // Unlike a condition variable, this takes no lock.
    atomic_wait::wake_all(&PENDING);
}

extern "C" fn watcher(_: *mut c_void) -> *mut c_void {
    // SAFETY: zeros are an empty set. A parent may have left these signals blocked.
    unsafe {
        let mut needed = mem::zeroed();
        libc::sigaddset(&mut needed, SIGIO);
        libc::sigaddset(&mut needed, SIGALRM);
        libc::pthread_sigmask(libc::SIG_UNBLOCK, &needed, ptr::null_mut());
    }
    loop {
        atomic_wait::wait(&PENDING, 0);
        let pending = PENDING.swap(0, Ordering::SeqCst);
        if let Some(signal) = STOPS.into_iter().find(|signal| pending & 1 << signal != 0) {
            stop(signal);
        }
        if let Some(action) = ON_LEASE_BREAK.get().filter(|_| pending & 1 << SIGIO != 0) {
            action();
        }
    }
}

/// The process dies of the signal itself, which is how a shell knows to stop its script too.
fn stop(signal: c_int) {
    static CAUSE: AtomicU32 = AtomicU32::new(0);
    extern "C" fn die(_: c_int) {
        let signal = CAUSE.load(Ordering::SeqCst) as c_int;
        set(signal, SIG_DFL);
        // SAFETY: neither takes a pointer. A container's first process cannot signal itself to death.
        unsafe {
            libc::raise(signal);
            libc::_exit(128 + signal);
        }
    }
    scratch::remove_all();
    CAUSE.store(signal as u32, Ordering::SeqCst);
    // Flushing would wait for ever on a pipe that nobody reads.
    handle(SIGALRM, die);
    // SAFETY: it takes no pointer.
    unsafe { libc::alarm(1) };
    stdio::flush_for_good();
    die(signal);
}

fn handle(signal: c_int, handler: extern "C" fn(c_int)) {
    set(signal, handler as libc::sighandler_t);
}

/// The `signal` of glibc, musl and macOS restarts the system calls that a handler interrupts.
fn set(signal: c_int, action: libc::sighandler_t) {
    // SAFETY: each handler here makes only async-signal-safe calls.
    unsafe { libc::signal(signal, action) };
}

fn is_ignored(signal: c_int) -> bool {
    // SAFETY: with a null action, this only fills in `current`.
    unsafe {
        let mut current: libc::sigaction = mem::zeroed();
        libc::sigaction(signal, ptr::null(), &mut current);
        current.sa_sigaction == SIG_IGN
    }
}
