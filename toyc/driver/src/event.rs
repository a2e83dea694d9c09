//! What a compiler tells its observer. Timing, dumps of the IR and the explorer are all observers.

use ir_core::builtin::Module;
use ir_core::passes::Pass;
use toy_ast::ast;
use toy_source::Diagnostic;

#[derive(Clone, Copy)]
pub enum Event<'a> {
    /// A step that is worth timing begins. Steps do not nest.
    StepBegins,
    /// That step, which has this name, has ended.
    StepEnds(&'static str),
    /// The source has no syntax error, and this is its tree.
    Parsed(&'a ast::Module<'a>),
    /// Compiling goes on in spite of these.
    Warnings(&'a [Diagnostic]),
    /// The IR before any pass.
    FirstIr(&'a Module),
    BeforePass(&'static Pass, &'a Module),
    AfterPass(&'static Pass, &'a Module),
    /// The module is as the pass left it, so it may not verify.
    FailedPass(&'static Pass, &'a Module),
}
