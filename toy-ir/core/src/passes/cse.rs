//! Common subexpression elimination: a pure op that repeats an earlier one is replaced by it.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::Pass;
use crate::builtin::UNREGISTERED;
use crate::{Attribute, Block, Ir, Op, OpDef, Traits, Type, Value};

pub static CSE: Pass = Pass::new("cse", "CSE", "shares repeated computations", |module| {
    let body = module.body();
    eliminate(&mut module.ir, body, &mut Available::default());
    Ok(())
});

/// All that determines the result of a pure op.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Computation {
    def: &'static OpDef,
    operands: SmallVec<Value, 4>,
    properties: Attribute,
    attributes: Attribute,
    result: Type,
}

/// In the order they were computed, so that those of a block can be dropped on leaving it.
type Available = IndexMap<Computation, Op, FxBuildHasher>;

impl Computation {
    pub fn of(ir: &Ir, op: Op) -> Option<Computation> {
        (ir.has(op, Traits::PURE) && ir.results(op).len() == 1).then(|| Computation {
            def: ir.def(op),
            operands: ir.operands(op).collect(),
            properties: ir.properties(op),
            attributes: ir.attributes(op),
            result: ir.result_type(op),
        })
    }
}

fn eliminate(ir: &mut Ir, block: Block, available: &mut Available) {
    let outer = available.len();
    for op in ir.ops(block).collect::<Vec<_>>() {
        if let Some(computation) = Computation::of(ir, op) {
            let earlier = *available.entry(computation).or_insert(op);
            if earlier != op {
                ir.merge_into(op, earlier);
            }
        }
        for inner in ir.nested_blocks(op).collect::<Vec<_>>() {
            if ir.has(op, Traits::ISOLATED) || ir.is(op, &UNREGISTERED) {
                eliminate(ir, inner, &mut Available::default());
            } else {
                eliminate(ir, inner, available);
            }
        }
    }
    available.truncate(outer);
}
