//! Tasks that all the cores share. Threads are started for each batch, which costs little beside a
//! batch that is worth them.
//!
//! Each thread has a range of the tasks, and then helps with the others'. Taking them in turn would
//! make all the threads wait for the same new page of memory.

use ir_core::function::Signature;
use ir_core::{Attribute, NewOp, Type};

use super::{fail_if, libc, memory};
use crate::dialects::func::Temperature;
use crate::dialects::llvm;
use crate::emit::{C, Emitter, Expr, Routine, Var, args, load, select, unpack};

const MOST_THREADS: u64 = 256;
/// Of a set of cores, with a bit for each.
const MASK_WORDS: u64 = 128;

// A batch is an array of words, which all its threads share. These are the indices.
/// How many tasks there are.
const TASKS: u64 = 0;
/// How many ranges they are cut into.
const RANGES: u64 = 1;
/// A counter that gives each thread the range to start with.
const TICKETS: u64 = 2;
/// How many threads are running, with the one that started the others.
const STARTED: u64 = 3;
/// From here on, the next task of each range.
const NEXT: u64 = 4;
/// From here on, the handle of each thread.
const HANDLES: u64 = NEXT + MOST_THREADS;
const BATCH_WORDS: u64 = HANDLES + MOST_THREADS;

/// Runs `task` for each number below `count`, and waits for all. The task is in another function,
/// so it can use only the `captured` values, of which it is given copies.
pub fn in_parallel(
    e: &mut Emitter,
    temperature: Temperature,
    count: Var,
    captured: &[Var],
    task: impl FnOnce(&mut Emitter, Var, &[Var]),
) {
    // The first word will be the address of the batch.
    let context = e.local(1 + captured.len() as u64);
    for (index, &value) in (1..).zip(captured) {
        e.store(context.at(index), value);
    }
    let worker = define_worker(e, temperature, captured, task);
    let address = e.address_of(worker);
    e.run(&START_THREADS, args![address, context, count]);
    // This thread works too.
    e.call(worker, &[context], Some(e.pointer));
    e.run(&JOIN_THREADS, args![load(e.pointer, context)]);
}

/// How many threads to use for so many tasks: at most `TOY_THREADS`, or else one for each core that
/// the process may run on.
pub static THREAD_COUNT: Routine = Routine {
    name: "toy_thread_count",
    inputs: &[C::Long],
    result: Some(C::Long),
    body: Some(thread_count),
};

/// If the system refuses some threads, the others do their share.
static START_THREADS: Routine = Routine {
    name: "toy_start_threads",
    inputs: &[C::Pointer, C::Pointer, C::Long],
    result: None,
    body: Some(start_threads),
};

/// Takes the batch and the thread's ticket. Gives -1 if no task is left.
static NEXT_TASK: Routine = Routine {
    name: "toy_next_task",
    inputs: &[C::Pointer, C::Long],
    result: Some(C::Long),
    body: Some(next_task),
};

static JOIN_THREADS: Routine = Routine {
    name: "toy_join_threads",
    inputs: &[C::Pointer],
    result: None,
    body: Some(join_threads),
};

/// Gives a reference to a function that takes tasks until none is left.
fn define_worker(
    e: &mut Emitter,
    temperature: Temperature,
    captured: &[Var],
    task: impl FnOnce(&mut Emitter, Var, &[Var]),
) -> Attribute {
    let name = e.symbols.fresh_name("worker");
    let signature =
        Signature { inputs: vec![e.pointer], results: vec![e.pointer], is_variadic: false };
    let (mut e, parameters) = e.helper(&name, &signature);
    e.set_linkage("internal");
    e.set_temperature(temperature);
    let context = parameters[0];
    let batch = e.eval(load(e.pointer, context));
    let ticket = take_number(&mut e, batch.at(TICKETS));
    e.repeat(&[], |e, _| {
        let number = e.eval(NEXT_TASK.call(args![batch, ticket]));
        let is_left = e.eval(number.above(-1));
        e.when(is_left, |e| {
            let mut copies = Vec::new();
            for (index, &value) in (1..).zip(captured) {
                copies.push(e.eval(load(e.type_of(value), context.at(index))));
            }
            task(e, number, &copies);
        });
        (is_left.into(), Vec::new())
    });
    e.finish(&[context]);
    e.builder.symbol_attribute(&name)
}

fn thread_count(e: &mut Emitter, parameters: &[Var]) {
    let most = e.eval(parameters[0].min(MOST_THREADS));
    e.when(most.equals(1), |e| e.finish(&[most]));
    let setting = e.eval(libc::GETENV.call(args!["TOY_THREADS"]));
    let setting = e.eval(select(setting.equals(0), "", setting));
    e.when(load(Type::I8, setting).differs(0), |e| {
        let end = e.local(1);
        let count = e.eval(libc::STRTOLL.call(args![setting, end, 10]));
        let is_bad = count.below(1) | load(Type::I8, load(e.pointer, end)).differs(0);
        let message = "TOY_THREADS must be a whole number from 1 up, not `%s`";
        fail_if(e, is_bad, message, args![setting]);
        let count = e.eval(count.min(most));
        e.finish(&[count]);
    });
    let cores = count_cores(e);
    let count = e.eval(select(cores.equals(0), 1, cores.min(most)));
    e.finish(&[count]);
}

fn count_cores(e: &mut Emitter) -> Var {
    let mask = allowed_cores(e);
    let zero = e.eval(0);
    let total = e.fold(0..MASK_WORDS, 1, &[zero], |e, word, total| {
        let in_word = Expr::Intrinsic("ctpop", args![load(Type::I64, mask.at(word))]);
        vec![e.eval(total[0] + in_word)]
    });
    total[0]
}

fn start_threads(e: &mut Emitter, parameters: &[Var]) {
    let [worker, context, tasks] = unpack(parameters);
    let batch = memory::allocate(e, BATCH_WORDS * 8);
    let one = e.eval(1);
    let ranges = e.eval(THREAD_COUNT.call(args![tasks]));
    e.store(context, batch);
    for (field, value) in [(TASKS, tasks), (RANGES, ranges), (TICKETS, one), (STARTED, one)] {
        e.store(batch.at(field), value);
    }
    e.times(ranges, |e, range| e.store(batch.at(range + NEXT), range * tasks / ranges));
    e.when(ranges.equals(1), |e| e.finish(&[]));

    let attributes = avoiding_this_core(e);
    e.times(ranges - 1, |e, _| {
        let started = e.eval(load(Type::I64, batch.at(STARTED)));
        let handle = batch.at(started + HANDLES);
        let status = libc::PTHREAD_CREATE.call(args![handle, attributes, worker, context]);
        e.when(status.equals(0), |e| e.store(batch.at(STARTED), started + 1));
    });
    e.run(&libc::PTHREAD_ATTR_DESTROY, args![attributes]);
    e.finish(&[]);
}

/// Linux often starts a thread on its parent's core, and takes milliseconds to move it.
fn avoiding_this_core(e: &mut Emitter) -> Var {
    let attributes = e.local(libc::PTHREAD_ATTR_WORDS);
    let mask = allowed_cores(e);
    let core = e.eval(libc::SCHED_GETCPU.call(args![]).cast(&llvm::ZEXT, Type::I64));
    let word = e.eval(mask.at(core / 64 % MASK_WORDS));
    let bits = e.eval(load(Type::I64, word));
    e.store(word, bits - (bits & (Expr::from(1) << (core % 64))));
    e.run(&libc::PTHREAD_ATTR_INIT, args![attributes]);
    e.run(&libc::PTHREAD_ATTR_SETAFFINITY, args![attributes, MASK_WORDS * 8, mask]);
    attributes
}

/// A bit for each core, or none if the system will not say.
fn allowed_cores(e: &mut Emitter) -> Var {
    let mask = e.local(MASK_WORDS);
    e.times(MASK_WORDS, |e, word| e.store(mask.at(word), 0));
    e.run(&libc::SCHED_GETAFFINITY, args![0, MASK_WORDS * 8, mask]);
    mask
}

fn next_task(e: &mut Emitter, parameters: &[Var]) {
    let [batch, ticket] = unpack(parameters);
    let [tasks, ranges] = [TASKS, RANGES].map(|field| e.eval(load(Type::I64, batch.at(field))));
    e.times(ranges, |e, step| {
        let range = e.eval((ticket + step) % ranges);
        let task = take_number(e, batch.at(range + NEXT));
        e.when(task.below((range + 1) * tasks / ranges), |e| e.finish(&[task]));
    });
    let none = e.eval(-1);
    e.finish(&[none]);
}

fn join_threads(e: &mut Emitter, parameters: &[Var]) {
    let [batch] = unpack(parameters);
    let one = e.eval(1);
    let started = e.eval(load(Type::I64, batch.at(STARTED)));
    e.when(started.above(1), |e| {
        e.for_each(one..started, 1, |e, thread| {
            e.run(&libc::PTHREAD_JOIN, args![load(Type::I64, batch.at(thread + HANDLES)), 0]);
        });
    });
    memory::free(e, batch);
    e.finish(&[]);
}

/// Adds 1 to a counter that other threads use too, and gives what it was.
fn take_number(e: &mut Emitter, counter: Expr) -> Var {
    let operands = [e.eval(counter).0, e.eval(1).0];
    Var(e.builder.value(NewOp::new(&llvm::ATOMIC_ADD).operands(operands).result(Type::I64)))
}
