//! Runs the innermost loop on vectors. Unlike LLVM's vectorizer, this knows that the buffers do not
//! overlap and that a sum may be reordered, and it takes no time.

use ir_core::passes::Pass;

use super::{LANES, for_each_hot_nest};

pub static VECTORIZE_LOOPS: Pass = Pass::new(
    "vectorize-loops",
    "VectorizeLoops",
    "marks the innermost loop of a hot nest to run on vectors",
    |module| {
        // LLVM splits a vector over several registers, whose work the processor can overlap.
        let lanes = (2 * module.processor.lanes).max(8);
        for_each_hot_nest(module, |ir, nest| {
            let level = nest.innermost();
            if nest.stores().all(|store| store.strides[level] <= 1) {
                LANES.set(ir, &nest.loops[level], lanes);
            }
        })
    },
);
