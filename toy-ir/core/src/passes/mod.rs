//! Passes that work on any dialect.

mod canonicalize;
mod cse;
mod dce;
mod inline;
mod options;

use toy_source::Problems;

pub use self::canonicalize::{CANONICALIZE, Pattern, Rewriter, Rewritten};
pub use self::cse::CSE;
pub use self::dce::{DCE, erase_dead_code};
pub use self::inline::INLINE;
pub use self::options::{PassOption, PassOptions};
use crate::builtin::Module;

/// A step that takes a verified module to a verified module, or refuses it.
///
/// ```
/// # use ir_core::Source;
/// # use ir_core::text::{ParseOptions, parse_module};
/// use ir_core::passes::Pass;
///
/// static STRIP: Pass = Pass::new("strip", "Strip", "drops each `debug.trace`", |module| {
///     let ir = &mut module.ir;
///     let traces = ir.walk(module.op).filter(|&op| ir.name(op) == "debug.trace");
///     for trace in traces.collect::<Vec<_>>() {
///         if ir.results(trace).any(|result| ir.is_used(result)) {
///             return Err(ir.error(trace, "this trace's result is used").into());
///         }
///         ir.erase(trace);
///     }
///     Ok(())
/// });
///
/// let source = Source::decode("input.mlir", br#""debug.trace"() : () -> ()"#);
/// let mut module = parse_module(&source, ParseOptions::ANY_DIALECT).unwrap();
/// (STRIP.run)(&mut module).unwrap();
/// assert_eq!(module.ir.body_ops(module.op).count(), 0);
/// ```
pub struct Pass {
    /// As on the command line.
    pub name: &'static str,
    /// As in the headers of dumps.
    pub title: &'static str,
    /// What it does, for `--list-passes` and the reference.
    pub summary: &'static str,
    /// Whether it changes nothing, so that there is no new IR to show after it.
    pub only_checks: bool,
    /// Those that it reads from [`Module::options`].
    pub options: &'static [PassOption],
    pub run: Run,
}

type Run = fn(&mut Module) -> Result<(), Problems>;

impl Pass {
    pub const fn new(
        name: &'static str,
        title: &'static str,
        summary: &'static str,
        run: Run,
    ) -> Pass {
        Pass { name, title, summary, only_checks: false, options: &[], run }
    }

    pub const fn check(
        name: &'static str,
        title: &'static str,
        summary: &'static str,
        run: Run,
    ) -> Pass {
        Pass { name, title, summary, only_checks: true, options: &[], run }
    }

    pub const fn with_options(self, options: &'static [PassOption]) -> Pass {
        Pass { options, ..self }
    }
}
