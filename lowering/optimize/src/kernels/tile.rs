//! Cuts a hot op into tiles where it would else lose what it has fetched before it comes back to it.

use ir_core::passes::Pass;
use ir_core::{Builder, Ir};
use lowering::dialects::linalg::Generic;
use lowering::dialects::scf;

use super::hot::each_hot_op;
use crate::cost::{footprint, largest};
use crate::tiling::{cut, even_size, for_each_tile};
use crate::tuning::{LANES, REGISTERS, STREAMS, TILE_DEPTH, TILE_SIDE, Tuning};

pub static TILE_LOOPS: Pass =
    Pass::new("tile-loops", "TileLoops", "cuts a hot op into tiles that fit the cache", |module| {
        each_hot_op(module, |builder, generic, tuning| {
            let mut sizes = tile_sizes(builder, generic, tuning);
            sizes.retain(|&(level, size)| generic.loops[level].extent > size);
            !sizes.is_empty() && tile(builder, generic, &sizes)
        })
    })
    .with_options(&[TILE_SIDE, TILE_DEPTH, STREAMS, LANES, REGISTERS]);

/// The levels to cut, outermost first, each with the size that it should get.
fn tile_sizes(ir: &Ir, generic: &Generic, tuning: &Tuning) -> Vec<(usize, u64)> {
    let Some(innermost) = generic.loops.len().checked_sub(1) else { return Vec::new() };
    let (main, columns) = (largest(generic), generic.loops[innermost]);
    match generic.loops.iter().rposition(|each| each.is_reduction).filter(|_| !columns.is_reduction)
    {
        // A product comes back to its operands, as long as they are still in the cache.
        Some(depth) if footprint(generic, main) < generic.iterations() => {
            vec![(depth, tuning.tile_depth)]
        }
        // A sum down long rows would else hop from row to row, which no prefetcher follows.
        Some(depth) if columns.extent > 4 * tuning.panel_width() => vec![(depth, tuning.streams)],
        Some(_) => Vec::new(),
        // A transposed read uses one number of each cache line, and the next when an outer loop moves on.
        None => {
            let mut across = generic
                .accesses()
                .filter(|access| access.stride(ir, innermost).abs() > tuning.lanes as i64);
            let along = across.find_map(|access| {
                (0..innermost).find(|&level| access.stride(ir, level).abs() == 1)
            });
            along.map_or_default(|along| {
                vec![(along, tuning.tile_side), (innermost, tuning.tile_side)]
            })
        }
    }
}

/// Gives whether the op has been replaced.
fn tile(builder: &mut Builder, generic: &Generic, sizes: &[(usize, u64)]) -> bool {
    let Some((&(level, wanted), inner_sizes)) = sizes.split_first() else { return false };
    let extent = generic.loops[level].extent;
    let size = if level + 1 == generic.loops.len() { wanted } else { even_size(extent, wanted, 1) };
    for_each_tile(builder, &scf::FOR, extent, size, |inner, each| {
        let part = cut(inner, generic, level, each, |_, _| None);
        if tile(inner, &part, inner_sizes) {
            inner.erase(part.op);
        }
    });
    true
}
