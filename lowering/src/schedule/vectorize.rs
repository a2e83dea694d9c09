//! Runs the innermost loop on vectors. Unlike LLVM's vectorizer, this knows that the buffers do not
//! overlap and that a sum may be reordered, and it takes no time.

use ir_core::Ir;
use ir_core::passes::Pass;

use super::{LANES, for_each_hot_nest};
use crate::nest::Nest;

pub static VECTORIZE_LOOPS: Pass = Pass::new(
    "vectorize-loops",
    "VectorizeLoops",
    "marks the innermost loop of a hot nest to run on vectors",
    |module| {
        let in_a_register = module.processor.lanes;
        for_each_hot_nest(module, |ir, nest| vectorize(ir, nest, in_a_register))
    },
);

/// A body of this cost is a long chain of steps, each of which waits for the one before.
const LEAST_COST_OF_A_CHAIN: u64 = 24;

fn vectorize(ir: &mut Ir, nest: Nest, in_a_register: u64) {
    if nest.stores().all(|store| store.strides[nest.innermost_level()] <= 1) {
        // LLVM splits a vector over several registers, whose work the processor can overlap.
        let narrow = (2 * in_a_register).max(8);
        let wide = 4 * in_a_register;
        let innermost = nest.innermost_loop();
        let is_wide = nest.cost >= LEAST_COST_OF_A_CHAIN && innermost.trips >= 4 * wide;
        LANES.set(ir, innermost, if is_wide { wide } else { narrow });
    }
}
