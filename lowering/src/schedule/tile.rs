//! A transposed read uses one number of each cache line that it fetches, and wants the next only
//! when an outer loop moves on. Working in square tiles keeps the lines until then.

use ir_core::Ir;
use ir_core::passes::Pass;

use super::{TILE, for_each_hot_nest};
use crate::nest::Nest;

pub static TILE_LOOPS: Pass = Pass::new(
    "tile-loops",
    "TileLoops",
    "marks a hot nest that reads across rows to work in tiles that fit the cache",
    |module| for_each_hot_nest(module, tile),
);

const SIDE: u64 = 64;

// ANCHOR: tile
fn tile(ir: &mut Ir, nest: Nest) {
    let innermost = nest.innermost_level();
    for across in nest.accesses.iter().filter(|access| access.strides[innermost] > 1) {
        if let Some(along) = across.strides.iter().position(|&stride| stride == 1) {
            TILE.set(ir, &nest.loops[along], SIDE);
            TILE.set(ir, &nest.loops[innermost], SIDE);
        }
    }
}
// ANCHOR_END: tile
