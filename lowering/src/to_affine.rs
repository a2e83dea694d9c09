//! Makes loops of each `linalg.generic`. This one function serves every op of the language.
//!
//! ```text
//! linalg.generic {indexing_maps = [(i, j) -> (j, i), (i, j) -> (i, j)], ...} ins(%a) outs(%b) { ... }
//! ```
//! becomes
//! ```text
//! affine.for %i = 0 to 3 {
//!   affine.for %j = 0 to 2 {
//!     %0 = affine.load %a[%j, %i]
//!     affine.store %0, %b[%i, %j]
//! ```

use ir_core::builtin::Module;
use ir_core::passes::{CANONICALIZE, Pass};
use ir_core::{Builder, Ir, Value};
use itertools::Itertools;
use toy_source::Problems;

use crate::bufferize::BUFFERIZE;
use crate::dialects::affine::{Element, loop_nest};
use crate::dialects::linalg::{self, Access, Generic, Linear};
use crate::errors::cannot_lower;
use crate::to_linalg::TOY_TO_LINALG;

pub static TOY_TO_AFFINE: Pass = Pass::new(
    "toy-to-affine",
    "ToyToAffineLoweringPass",
    "makes loops of each `linalg.generic`, after `toy-to-linalg` and `bufferize` if those have not run",
    run,
);

fn run(module: &mut Module) -> Result<(), Problems> {
    (TOY_TO_LINALG.run)(module)?;
    (BUFFERIZE.run)(module)?;
    let ir = &mut module.ir;
    for op in ir.walk(module.op).filter(|&op| ir.is(op, &linalg::GENERIC)).collect_vec() {
        let generic = ir.view(op).filter(|_| ir.results(op).is_empty());
        let generic = generic.ok_or_else(|| cannot_lower(ir, op, "loops"))?;
        make_loops(ir, &generic);
        ir.erase(op);
    }
    // That gathers the constants at the top, and drops the views that nothing needs now.
    (CANONICALIZE.run)(module)
}

// ANCHOR: loops
fn make_loops(ir: &mut Ir, generic: &Generic) {
    loop_nest(&mut Builder::before(ir, generic.op), &generic.extents(), |builder, counters| {
        let element = |access: &Access| {
            Element::new(access.array, counters, access.subscripts.iter().map(Linear::to_affine))
        };
        let load = |(access, &argument): (&Access, &Value)| match builder.is_used(argument) {
            true => element(access).load(builder),
            false => argument,
        };
        let numbers = generic.accesses().zip(&generic.elements).map(load).collect_vec();
        let results = generic.evaluate(builder, &numbers, |_, level| counters[level]);
        for (output, result) in generic.outputs.iter().zip(results) {
            element(output).store(builder, result);
        }
    });
}
// ANCHOR_END: loops
