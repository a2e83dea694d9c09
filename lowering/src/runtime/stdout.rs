//! The program's standard output, whose reader may stop early.

use ir_core::Type;

use super::{fail_if, libc};
use crate::emit::{Emitter, Var, args, load};

/// libc's `stdout`.
pub fn stream(e: &mut Emitter) -> Var {
    let variable = e.symbols.standard_output(&mut e.builder);
    let address = e.address_of(variable);
    e.eval(load(e.pointer, address))
}

/// For a program that saves files, and so must run to its end even under `| head`.
pub fn outlive_the_reader(e: &mut Emitter) {
    e.run(&libc::SIGNAL, args![libc::SIGPIPE, libc::SIG_IGN]);
}

/// Printing does not check for errors, so `main` does before it returns.
pub fn check(e: &mut Emitter) {
    let stream = stream(e);
    let failed = libc::FFLUSH.call(args![stream]) | libc::FERROR.call(args![stream]);
    e.when(failed.differs(0), |e| {
        // A pipe has an error to show only if its reader has had enough.
        let question = e.local(1);
        e.store(question, libc::STDOUT);
        e.run(&libc::POLL, args![question, 1, 0]);
        let answer = load(Type::I8, question.at_byte(libc::POLL_ANSWER_OFFSET)) & libc::POLLERR;
        fail_if(e, answer.equals(0), "cannot write the program's output: %m", args![]);
    });
}
