//! Moves a loop nest into the first nest that reads its result, in one sweep.
//!
//! It does so only where iteration `i, j` of the one writes element `i, j`, and iteration `i, j`
//! of the other reads just that. The store stays: scalar replacement forwards it, and removes it
//! if nothing else reads the buffer.

use ir_core::builtin::Module;
use ir_core::passes::Pass;
use ir_core::{Block, Ir, Place, Value};
use itertools::Itertools;
use rustc_hash::FxHashMap;
use toy_source::Problems;

use super::buffers::{Buffer, Buffers, Effect, Lifetimes};
use super::{LEAST_LARGE_NEST, MOST_COST_OF_A_NEST, large_nest, straight_line_functions};
use crate::dialects::memref;
use crate::nest::Nest;

pub static FUSE_LOOPS: Pass = Pass::new(
    "affine-loop-fusion",
    "AffineLoopFusion",
    "merges a loop nest into the one that reads its result",
    run,
);

/// Bounds the time of each step.
const MOST_ACCESSES_IN_A_NEST: usize = 1024;

/// A nest that moves down keeps its inputs alive. Along a running sum, that would be all the terms.
const MOST_INPUTS_KEPT_ALIVE: usize = 2;

fn run(module: &mut Module) -> Result<(), Problems> {
    let buffers = Buffers::of(module);
    for (_, body) in straight_line_functions(module) {
        let ir = &mut module.ir;
        let mut sweep = Sweep { large: large_buffers(ir, &buffers, body), ..Sweep::default() };
        for (position, op) in ir.ops(body).enumerate().collect_vec() {
            match ir.view(op) {
                Some(nest) => sweep.visit_nest(ir, &buffers, position, nest),
                None => {
                    buffers.effects(ir, op, |buffer, effect| sweep.note(position, buffer, effect))
                }
            }
        }
    }
    Ok(())
}

fn large_buffers(ir: &Ir, buffers: &Buffers, body: Block) -> Lifetimes {
    if ir.ops(body).all(|op| large_nest(ir, op).is_none()) {
        return Lifetimes::default();
    }
    let mut lifetimes = buffers.lifetimes(ir, body);
    lifetimes.retain(|&buffer, _| memref::element_count(ir, buffer) >= Some(LEAST_LARGE_NEST));
    lifetimes
}

/// A nest, with those that it has absorbed.
struct Fused {
    nest: Nest,
    cost: u64,
    accesses: usize,
    uses: FxHashMap<Buffer, Use>,
}

#[derive(Clone, Copy)]
struct Use {
    effect: Effect,
    /// The memref through which every iteration touches its own element and no other, if so.
    own_element_of: Option<Value>,
}

#[derive(Default)]
struct Sweep {
    /// By position in the function.
    nests: FxHashMap<usize, Fused>,
    last_write: FxHashMap<Buffer, usize>,
    last_use: FxHashMap<Buffer, usize>,
    /// Of the large buffers, before any nest has moved.
    large: Lifetimes,
}

impl Sweep {
    fn visit_nest(&mut self, ir: &mut Ir, buffers: &Buffers, position: usize, nest: Nest) {
        let inputs = nest.loads().map(|load| buffers.buffer(load.element.memref)).collect_vec();
        let mut consumer = Fused::of(buffers, nest);
        for input in inputs.into_iter().filter(|&input| input != Buffer::Outside) {
            if let Some(&written_at) = self.last_write.get(&input)
                && self.can_fuse(written_at, &consumer)
                && self.kept_alive(written_at, position) <= MOST_INPUTS_KEPT_ALIVE
                && let Some(producer) = self.nests.remove(&written_at)
            {
                consumer.absorb(ir, producer);
            }
        }
        for (&buffer, used) in &consumer.uses {
            self.note(position, buffer, used.effect);
        }
        self.nests.insert(position, consumer);
    }

    fn note(&mut self, position: usize, buffer: Buffer, effect: Effect) {
        self.last_use.insert(buffer, position);
        if effect == Effect::Write {
            self.last_write.insert(buffer, position);
        }
    }

    /// How many large inputs would have to live longer, if a nest moved down.
    fn kept_alive(&self, from: usize, to: usize) -> usize {
        let is_kept = |(buffer, used): &(&Buffer, &Use)| match (buffer, used.effect) {
            (Buffer::Local(input), Effect::Read) => {
                self.large.get(input).is_some_and(|life| life.last < to)
            }
            _ => false,
        };
        self.nests[&from].uses.iter().filter(is_kept).count()
    }

    // ANCHOR: can-fuse
    fn can_fuse(&self, position: usize, consumer: &Fused) -> bool {
        let Some(producer) = self.nests.get(&position) else { return false };
        let allows = |(buffer, produced): (&Buffer, &Use)| {
            let conflicts = match produced.effect {
                Effect::Write => &self.last_use,
                Effect::Read => &self.last_write,
            };
            let can_move_down = conflicts.get(buffer).is_none_or(|&last| last <= position);
            let can_interleave =
                consumer.uses.get(buffer).is_none_or(|&used| produced.and(used).is_independent());
            can_move_down && can_interleave
        };
        producer.nest.has_same_ranges_as(&consumer.nest)
            && producer.cost + consumer.cost <= MOST_COST_OF_A_NEST
            && producer.accesses + consumer.accesses <= MOST_ACCESSES_IN_A_NEST
            && producer.uses.iter().all(allows)
    }
    // ANCHOR_END: can-fuse
}

impl Fused {
    fn of(buffers: &Buffers, nest: Nest) -> Fused {
        let mut uses = FxHashMap::default();
        for access in &nest.accesses {
            let memref = access.element.memref;
            let effect = if access.is_store { Effect::Write } else { Effect::Read };
            let own_element_of = nest.is_own(&access.element).then_some(memref);
            Use { effect, own_element_of }.add_to(&mut uses, buffers.buffer(memref));
        }
        Fused { cost: nest.cost, accesses: nest.accesses.len(), nest, uses }
    }

    /// Puts the producer's body at the start of this one's.
    fn absorb(&mut self, ir: &mut Ir, producer: Fused) {
        while let Some(op) = ir.last_op(producer.nest.body).and_then(|end| ir.previous_op(end)) {
            ir.move_op(op, Place::Start(self.nest.body));
        }
        for (old, new) in producer.nest.loops.iter().zip(&self.nest.loops) {
            ir.replace_uses(old.counter, new.counter);
        }
        ir.erase(producer.nest.outermost());
        self.cost += producer.cost;
        self.accesses += producer.accesses;
        for (buffer, used) in producer.uses {
            used.add_to(&mut self.uses, buffer);
        }
    }
}

impl Use {
    fn add_to(self, uses: &mut FxHashMap<Buffer, Use>, buffer: Buffer) {
        uses.entry(buffer).and_modify(|old| *old = old.and(self)).or_insert(self);
    }

    fn and(self, other: Use) -> Use {
        let effect = if self.effect == other.effect { self.effect } else { Effect::Write };
        let is_same_element = self.own_element_of == other.own_element_of;
        Use { effect, own_element_of: self.own_element_of.filter(|_| is_same_element) }
    }

    /// Whether no iteration can see what another does to the buffer.
    fn is_independent(self) -> bool {
        self.effect == Effect::Read || self.own_element_of.is_some()
    }
}
