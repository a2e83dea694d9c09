//! Tasks that all the cores take from one queue. Threads are started for each batch, which costs
//! little beside a batch that is worth them.

use ir_core::function::Signature;
use ir_core::{NewOp, Type};

use super::{fail_if, libc};
use crate::dialects::func::Temperature;
use crate::dialects::llvm;
use crate::emit::{C, Emitter, Expr, Routine, Var, args, load, select};

pub const MOST_THREADS: u64 = 256;

/// Runs `task` for each number below `count`, and waits for all. The task is in another function,
/// so it can use only the `captured` values, of which it is given copies.
pub fn in_parallel(
    e: &mut Emitter,
    count: Var,
    captured: &[Var],
    task: impl FnOnce(&mut Emitter, Var, &[Var]),
) {
    // The first word is the number of the next task.
    let shared = [&[e.eval(0), count], captured].concat();
    let (context, threads) = (e.local(shared.len() as u64), e.local(MOST_THREADS));
    let mut fields = Vec::new();
    for (index, &value) in (0..).zip(&shared) {
        e.store(context.at(index), value);
        fields.push((index, e.type_of(value)));
    }
    let name = define_worker(e, &fields[1..], task);
    let worker = e.address_of_name(&name);
    let started = e.eval(START_THREADS.call(args![worker, context, count, threads]));
    let callee = e.builder.symbol_attribute(&name);
    e.call(NewOp::new(&llvm::CALL).property("callee", callee), &[context], Some(e.pointer));
    e.run(&JOIN_THREADS, args![threads, started]);
}

/// How many threads to use: `TOY_THREADS`, or else one for each core that the process may run on.
pub static THREAD_COUNT: Routine = Routine {
    name: "toy_thread_count",
    inputs: &[],
    result: Some(C::Long),
    body: Some(thread_count),
};

/// Gives how many threads there are now, the caller's included. If the system refuses some, the
/// others do their share.
static START_THREADS: Routine = Routine {
    name: "toy_start_threads",
    inputs: &[C::Pointer, C::Pointer, C::Long, C::Pointer],
    result: Some(C::Long),
    body: Some(start_threads),
};

static JOIN_THREADS: Routine = Routine {
    name: "toy_join_threads",
    inputs: &[C::Pointer, C::Long],
    result: None,
    body: Some(join_threads),
};

/// `fields` say where in the context the count of tasks and the captured values are.
fn define_worker(
    e: &mut Emitter,
    fields: &[(u64, Type)],
    task: impl FnOnce(&mut Emitter, Var, &[Var]),
) -> String {
    let name = e.symbols.fresh_name("worker");
    let signature =
        Signature { inputs: vec![e.pointer], results: vec![e.pointer], is_variadic: false };
    let (mut e, parameters) = e.helper(&name, &signature);
    e.set_linkage("internal");
    e.set_temperature(Temperature::Hot);
    let context = parameters[0];
    let shared: Vec<Var> =
        fields.iter().map(|&(index, ty)| e.eval(load(ty, context.at(index)))).collect();
    e.repeat(&[], |e, _| {
        let one = e.eval(1);
        let take = NewOp::new(&llvm::ATOMIC_ADD).operands([context.0, one.0]).result(Type::I64);
        let number = Var(e.builder.value(take));
        let is_left = e.eval(number.below(shared[0]));
        e.when(is_left, |e| task(e, number, &shared[1..]));
        (is_left.into(), Vec::new())
    });
    e.finish(&[context]);
    name
}

fn thread_count(e: &mut Emitter, _: &[Var]) {
    const MASK_WORDS: u64 = 128;
    let setting = e.eval(libc::GETENV.call(args!["TOY_THREADS"]));
    let setting = e.eval(select(setting.equals(0), "", setting));
    e.when(load(Type::I8, setting).differs(0), |e| {
        let end = e.local(1);
        let count = e.eval(libc::STRTOLL.call(args![setting, end, 10]));
        let is_bad = count.below(1) | load(Type::I8, load(e.pointer, end)).differs(0);
        fail_if(
            e,
            is_bad,
            "TOY_THREADS must be a whole number from 1 up, not `%s`",
            args![setting],
        );
        let count = e.eval(count.min(MOST_THREADS));
        e.finish(&[count]);
    });
    let (mask, [zero, one]) = (e.local(MASK_WORDS), [0, 1].map(|n| e.eval(n)));
    let failed = libc::SCHED_GETAFFINITY.call(args![0, MASK_WORDS * 8, mask]).differs(0);
    e.when(failed, |e| e.finish(&[one]));
    let cores = e.fold(0..MASK_WORDS, 1, &[zero], |e, word, cores| {
        vec![e.eval(cores[0] + Expr::Intrinsic("ctpop", args![load(Type::I64, mask.at(word))]))]
    });
    let count = e.eval(cores[0].min(MOST_THREADS));
    e.finish(&[count]);
}

fn start_threads(e: &mut Emitter, parameters: &[Var]) {
    let &[worker, context, tasks, threads] = parameters else { unreachable!() };
    let (wanted, one) = (e.eval(THREAD_COUNT.call(args![]).min(tasks)), e.eval(1));
    e.when(wanted.above(1), |e| {
        e.for_each(one..wanted, 1, |e, count| {
            let status = libc::PTHREAD_CREATE.call(args![threads.at(count), 0, worker, context]);
            e.when(status.differs(0), |e| e.finish(&[count]));
        });
    });
    e.finish(&[wanted]);
}

fn join_threads(e: &mut Emitter, parameters: &[Var]) {
    let (&[threads, count], one) = (parameters, e.eval(1)) else { unreachable!() };
    e.when(count.above(1), |e| {
        e.for_each(one..count, 1, |e, index| {
            e.run(&libc::PTHREAD_JOIN, args![load(Type::I64, threads.at(index)), 0]);
        });
    });
    e.finish(&[]);
}
