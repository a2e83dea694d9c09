//! Cuts one loop of a `linalg.generic` into tiles: a loop around a smaller op on slices, and one more
//! such op for what is left. So every shape stays static.

use ir_core::{Builder, OpDef, Value};
use lowering::dialects::linalg::{self, Access, Generic, Linear, Nest};
use lowering::dialects::views::{Offset, Range, Slice};
use lowering::dialects::{arith, scf};

#[derive(Clone, Copy)]
pub struct Tile {
    /// Counted from 0.
    pub number: Value,
    pub start: Value,
    pub size: u64,
}

/// `def` is the kind of the loop, which is left out if it would run once.
pub fn for_each_tile(
    builder: &mut Builder,
    def: &'static OpDef,
    extent: u64,
    size: u64,
    mut body: impl FnMut(&mut Builder, Tile),
) {
    let (whole, rest) = (extent / size, extent % size);
    let mut tile = |builder: &mut Builder, number, own_size| {
        let start = (Linear::counter(0) * size as i64).evaluate(builder, |_, _| number);
        body(builder, Tile { number, start, size: own_size });
    };
    if whole > 1 {
        let bounds = scf::up_to(builder, whole, 1);
        scf::counted_loop(builder, def, bounds, &[], |inner, number, _| {
            tile(inner, number, size);
            Vec::new()
        });
    }
    for (number, size) in [(whole == 1).then_some((0, size)), (rest > 0).then_some((whole, rest))]
        .into_iter()
        .flatten()
    {
        let number = arith::index(builder, number as i64);
        tile(builder, number, size);
    }
}

/// Inserts the op for one tile of the loop at `level`. `own` may give an array that is just the tile's.
pub fn cut(
    builder: &mut Builder,
    generic: &Generic,
    level: usize,
    tile: Tile,
    mut own: impl FnMut(&mut Builder, Value) -> Option<Value>,
) -> Generic {
    let mut nest = generic.nest.clone();
    nest.loops[level].extent = tile.size;
    let (extents, mut slices) = (nest.extents(), rustc_hash::FxHashMap::default());
    for access in nest.accesses_mut() {
        let mut narrowed = || match own(builder, access.array) {
            Some(array) => Access { array, ..access.clone() },
            None => narrow(builder, access, &extents, level, tile.start),
        };
        *access = slices.entry(access.clone()).or_insert_with(&mut narrowed).clone();
    }
    rebuild(builder, generic, &nest, |inner, each| {
        let counter = linalg::index(inner, each);
        if each == level {
            arith::apply(inner, &arith::ADDI, &[counter, tile.start])
        } else {
            counter
        }
    })
}

/// Inserts an op with a copy of the body. `counter` makes each of the old counters.
pub fn rebuild(
    builder: &mut Builder,
    generic: &Generic,
    nest: &Nest,
    counter: impl FnMut(&mut Builder, usize) -> Value,
) -> Generic {
    let op = nest.build(builder, |inner, elements| generic.evaluate(inner, elements, counter));
    builder.view(op).expect("it has just been built")
}

/// A size near `wanted` that is a multiple of `granule`. It is the one with which two cores finish
/// first, given that what is left over runs alone, in code of its own.
pub fn even_size(extent: u64, wanted: u64, granule: u64) -> u64 {
    let middle = (wanted.min(extent) / granule).max(1);
    let reach = (middle / 3).min(128);
    let sizes = (middle - reach..=middle + reach)
        .map(|count| count * granule)
        .filter(|&size| size <= extent);
    let time = |&size: &u64| {
        let rest = extent % size;
        (
            (extent / size).div_ceil(2) * size + 2 * rest + if rest > 0 { extent / 16 } else { 0 },
            size.abs_diff(wanted),
        )
    };
    sizes.min_by_key(time).unwrap_or(extent)
}

/// The same access, of the slice that a tile from `start` on touches.
fn narrow(
    builder: &mut Builder,
    access: &Access,
    extents: &[u64],
    level: usize,
    start: Value,
) -> Access {
    let (mut slice, mut subscripts) =
        (Slice::all(builder, access.array), access.subscripts.clone());
    for (range, subscript) in
        slice.ranges.iter_mut().zip(&mut subscripts).filter(|(_, each)| each.factor(level) != 0)
    {
        let [least, greatest] = subscript.extremes(|each| extents[each]);
        let offset =
            (Linear::counter(0) * subscript.factor(level) + least).evaluate(builder, |_, _| start);
        let offset =
            arith::as_integer(builder, offset).map_or(Offset::Dynamic(offset), Offset::Static);
        *range = Range::at(offset, (greatest - least + 1) as u64);
        subscript.constant -= least;
    }
    Access { array: slice.take(builder, &slice.sizes()), subscripts }
}

#[cfg(test)]
mod tests {
    use super::even_size;

    #[test]
    fn a_size_divides_the_extent_if_one_is_near() {
        assert_eq!(even_size(1000, 96, 1), 100);
        assert_eq!(even_size(64, 32, 4), 32);
    }

    #[test]
    fn a_size_is_never_0_or_too_large() {
        for (extent, wanted, granule) in [(1, 1, 8), (7, 100, 1), (1009, 1, 32)] {
            assert!((1..=extent).contains(&even_size(extent, wanted, granule)));
        }
    }
}
