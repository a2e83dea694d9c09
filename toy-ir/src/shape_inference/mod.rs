//! Works out shapes, and the values that shapes depend on, in one forward walk.
//!
//! `check-shapes` runs first and changes nothing. It follows calls, so it finds every mismatch
//! before folding or dead code removal can hide one, and knows the calls that led there.
//! `toy-shape-inference` runs after inlining, and writes what it finds into the IR.

mod analysis;
mod control;
mod loads;
mod rules;
mod seen;
mod settle;
mod values;

use ir_core::CallGraph;
use ir_core::builtin::Module;
use ir_core::passes::Pass;
use toy_source::Problems;

use self::analysis::Analysis;
pub use self::seen::{MAX_SHAPES, Seen, see_shapes};
use crate::dialect::FUNC;
use crate::files::files_of;

pub static CHECK_SHAPES: Pass = Pass::check(
    "check-shapes",
    "CheckShapes",
    "follows calls, and refuses shapes that do not fit",
    check,
);

pub static INFER_SHAPES: Pass = Pass::new(
    "toy-shape-inference",
    "ShapeInferencePass",
    "writes shapes into the types, and makes constants of the values that they depend on",
    infer,
);

fn check(module: &mut Module) -> Result<(), Problems> {
    let graph = CallGraph::of(module)?;
    graph.check_inlined_size(&module.ir)?;
    let files = files_of(module);
    let mut analysis = Analysis::new(&mut module.ir, &*files);
    analysis.all_functions(&graph);
    analysis.problems.into_result()
}

fn infer(module: &mut Module) -> Result<(), Problems> {
    let functions = module.ops_of(&FUNC);
    let files = files_of(module);
    let mut analysis = Analysis::new(&mut module.ir, &*files);
    for function in functions {
        analysis.findings = Some(Vec::new());
        analysis.root(function, None);
        if !analysis.problems.has_errors() {
            analysis.settle(function);
        }
    }
    analysis.problems.into_result()
}
