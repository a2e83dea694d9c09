//! Lets a nest write its result over an input that is not needed afterwards. That takes half the
//! memory, and the lines that it writes are already in the cache.

use indexmap::IndexMap;
use ir_core::passes::Pass;
use ir_core::{Block, Ir, Value, ValueMap};
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::buffers::{Buffer, Buffers};
use super::for_functions_with_large_nests;
use crate::dialects::memref;
use crate::nest::{Access, Nest};

pub static UPDATE_IN_PLACE: Pass = Pass::new(
    "update-in-place",
    "UpdateInPlace",
    "writes the result of a large nest over an input that is not needed afterwards",
    |module| for_functions_with_large_nests(module, update_in_place),
);

fn update_in_place(ir: &mut Ir, buffers: &Buffers, body: Block, nests: Vec<(usize, Nest)>) {
    let lifetimes = buffers.lifetimes(ir, body);
    // The output that takes over each input.
    let mut heirs = IndexMap::<Value, Value, FxBuildHasher>::default();
    for (position, nest) in &nests {
        // How the nest uses a buffer, if that is an allocation with only its own element touched.
        let uses = |buffer: Value| {
            let uses = nest.accesses.iter().enumerate();
            let uses = uses
                .filter(|(_, each)| buffers.buffer(each.element.memref) == Buffer::Local(buffer));
            let is_own =
                |each: &Access| each.element.memref == buffer && nest.is_own(&each.element);
            let is_simple =
                memref::is_allocation(ir, buffer) && uses.clone().all(|(_, each)| is_own(each));
            Some((
                lifetimes.get(&buffer).filter(|_| is_simple)?,
                uses.map(|(index, _)| index).collect_vec(),
            ))
        };
        for output in nest.stores().map(|store| store.element.memref) {
            let Some((_, writes)) =
                uses(output).filter(|(life, writes)| life.first == *position && writes.len() == 1)
            else {
                continue;
            };
            let can_be_overwritten = |&input: &Value| {
                let Some((life, reads)) = uses(input) else { return false };
                (life.first < *position && life.last == *position && !heirs.contains_key(&input))
                    && ir.type_of(input) == ir.type_of(output)
                    && reads.iter().all(|&read| read < writes[0])
            };
            if let Some(input) =
                nest.accesses.iter().map(|each| each.element.memref).find(can_be_overwritten)
            {
                heirs.insert(input, output);
            }
        }
    }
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
