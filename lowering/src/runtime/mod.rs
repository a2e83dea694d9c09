//! The run-time support. It is generated into the module that needs it, so the JIT, `lli` and an
//! executable all run the same code, and need only the C library of Linux.

mod libc;
pub mod load;
pub mod memory;
pub mod print;
pub mod product;
pub mod save;
pub mod stdout;
pub mod threads;
pub mod vector_math;

use crate::emit::{Emitter, Expr, args};

/// Ends the program with status 1 if `condition` holds. `message` is a format for `printf`, in
/// which `%m` is the reason that the last call failed.
fn fail_if(e: &mut Emitter, condition: Expr, message: &str, arguments: Vec<Expr>) {
    e.when(condition, |e| fail(e, message, arguments));
}

fn fail(e: &mut Emitter, message: &str, arguments: Vec<Expr>) {
    let format = format!("error: {message}\n");
    e.run(&libc::DPRINTF, [args![libc::STDERR, &*format], arguments].concat());
    e.run(&libc::EXIT, args![1]);
    e.unreachable();
}
