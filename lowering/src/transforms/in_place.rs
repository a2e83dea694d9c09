//! Lets a nest write its result over an input that is not needed afterwards. That takes half the
//! memory, and the lines that it writes are already in the cache.

use indexmap::IndexMap;
use ir_core::passes::Pass;
use ir_core::{Block, Ir, Value, ValueMap};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::buffers::{Buffer, Buffers};
use super::for_functions_with_large_nests;
use crate::dialects::memref;
use crate::nest::Nest;

pub static UPDATE_IN_PLACE: Pass = Pass::new(
    "update-in-place",
    "UpdateInPlace",
    "writes the result of a large nest over an input that is not needed afterwards",
    |module| for_functions_with_large_nests(module, update_in_place),
);

/// Each input that is to be overwritten, and the output that takes it over.
type Heirs = IndexMap<Value, Value, FxBuildHasher>;

fn update_in_place(ir: &mut Ir, buffers: &Buffers, body: Block, nests: Vec<(usize, Nest)>) {
    let heirs = find_heirs(ir, buffers, body, &nests);
    // These are looked up first: along a chain of heirs, one buffer comes to have them all.
    let deallocs: FxHashMap<_, _> =
        heirs.keys().map(|&input| (input, memref::deallocs(ir, input))).collect();
    let mut originals = ValueMap::default();
    for (input, output) in heirs {
        let original = originals.get(input);
        originals.insert(output, original);
        // The output's `dealloc` is then the one that counts.
        deallocs[&input].iter().for_each(|&dealloc| ir.erase(dealloc));
        ir.replace(ir.defining_op(output).expect("it is an allocation"), original);
    }
}

fn find_heirs(ir: &Ir, buffers: &Buffers, body: Block, nests: &[(usize, Nest)]) -> Heirs {
    let lifetimes = buffers.lifetimes(ir, body);
    let mut heirs = Heirs::default();
    for &(position, ref nest) in nests {
        let starts_here =
            |buffer| lifetimes.get(&buffer).is_some_and(|life| life.first == position);
        let ends_here = |buffer| lifetimes.get(&buffer).is_some_and(|life| life.last == position);
        for output in nest.stores().map(|store| store.element.memref) {
            let Some(&[write]) = own_accesses(ir, buffers, nest, output).as_deref() else {
                continue;
            };
            if !starts_here(output) {
                continue;
            }
            let can_be_overwritten = |&input: &Value| {
                ends_here(input)
                    && !starts_here(input)
                    && !heirs.contains_key(&input)
                    && ir.type_of(input) == ir.type_of(output)
                    && own_accesses(ir, buffers, nest, input)
                        .is_some_and(|reads| reads.iter().all(|&read| read < write))
            };
            let mut inputs = nest.accesses.iter().map(|access| access.element.memref);
            if let Some(input) = inputs.find(can_be_overwritten) {
                heirs.insert(input, output);
            }
        }
    }
    heirs
}

/// Which of the nest's accesses touch `buffer`. `None` unless that is an allocation, of which each
/// iteration touches only its own element.
fn own_accesses(ir: &Ir, buffers: &Buffers, nest: &Nest, buffer: Value) -> Option<Vec<usize>> {
    let mut indices = Vec::new();
    for (index, access) in nest.accesses.iter().enumerate() {
        if buffers.buffer(access.element.memref) == Buffer::Local(buffer) {
            if access.element.memref != buffer || !nest.is_own(&access.element) {
                return None;
            }
            indices.push(index);
        }
    }
    memref::is_allocation(ir, buffer).then_some(indices)
}
