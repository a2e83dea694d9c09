//! Cuts a long function into parts, so that LLVM's time and memory grow only linearly with the
//! program. Equal parts are shared, which is what an inlined tree of calls mostly consists of.
//!
//! A part must stand alone. It makes its own copies of the constants and views it needs, and gets
//! the numbers of earlier parts through a scratch buffer.

use ir_core::builtin::Module;
use ir_core::passes::{Pass, erase_dead_code};
use ir_core::{Block, Builder, Ir, Op, Place, Subscript, Traits, Type, Value, ValueMap};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use toy_source::Problems;

use super::extract::Extractor;
use super::straight_line_functions;
use crate::dialects::affine::Element;
use crate::dialects::memref;
use crate::symbol_names::SymbolNames;

pub static SPLIT_FUNCTIONS: Pass = Pass::new("split-functions", "SplitFunctions", run);

const OPS_IN_A_PART: usize = 256;
/// This leaves room for a part's copies, so that a part is not split again.
const MOST_OPS_UNSPLIT: usize = 16 * OPS_IN_A_PART;

fn run(module: &mut Module) -> Result<(), Problems> {
    let mut extractor = Extractor::new(SymbolNames::new(module, "part"));
    for (function, body) in straight_line_functions(module) {
        let ir = &mut module.ir;
        if ir.ops(body).nth(MOST_OPS_UNSPLIT).is_none() {
            continue;
        }
        for ops in Splitter::new(ir, function, body).split(ir, body) {
            extractor.extract(ir, function, &ops, |_, _| false);
        }
        erase_dead_code(ir, function);
    }
    Ok(())
}

struct Splitter {
    /// The last one is being filled.
    parts: Vec<Vec<Op>>,
    /// How many of the last part's ops are not copies.
    filled: usize,
    /// The part that computes each number.
    homes: FxHashMap<Value, usize>,
    /// What stands for an outside value in the last part.
    local: FxHashMap<Value, Value>,
    scratch: Value,
    slots: FxHashMap<Value, i64>,
    copies: ValueMap,
}

impl Splitter {
    fn new(ir: &mut Ir, function: Op, body: Block) -> Self {
        let (ty, location) = (ir.memref_type(&[1], Type::F64), ir.location(function));
        let scratch = memref::alloc(&mut Builder::new(ir, Place::Start(body), location), ty);
        let (homes, local, slots, copies) = Default::default();
        Splitter { parts: vec![Vec::new()], filled: 0, homes, local, scratch, slots, copies }
    }

    fn split(mut self, ir: &mut Ir, body: Block) -> Vec<Vec<Op>> {
        for op in ir.ops(body).filter(|&op| !is_cheap_to_copy(ir, op)).collect::<Vec<_>>() {
            let stays = ir.has(op, Traits::TERMINATOR)
                || ir.is(op, &memref::DEALLOC)
                || ir.result_types(op).any(|ty| ty != Type::F64);
            if stays { self.leave_in_place(ir, op) } else { self.add(ir, op) }
        }
        if let Some(terminator) = ir.last_op(body).filter(|_| !self.slots.is_empty()) {
            let ty = ir.memref_type(&[self.slots.len() as u64], Type::F64);
            ir.set_type(self.scratch, ty);
            memref::dealloc(&mut Builder::before(ir, terminator), self.scratch);
        }
        self.parts.retain(|part| !part.is_empty());
        self.parts
    }

    fn start_part(&mut self) {
        self.parts.push(Vec::new());
        self.local.clear();
        self.filled = 0;
    }

    fn add(&mut self, ir: &mut Ir, op: Op) {
        if self.filled == OPS_IN_A_PART {
            self.start_part();
        }
        self.localize_operands(ir, op);
        self.push(op);
        self.filled += 1;
        self.homes.extend(ir.results(op).map(|result| (result, self.parts.len() - 1)));
    }

    /// Such an op ends a part. The copies and loads that it needs stay with it.
    fn leave_in_place(&mut self, ir: &mut Ir, op: Op) {
        self.start_part();
        self.localize_operands(ir, op);
        self.parts.pop();
        self.start_part();
    }

    fn localize_operands(&mut self, ir: &mut Ir, op: Op) {
        for inner in ir.walk(op).collect::<SmallVec<[_; 1]>>() {
            ir.map_operands(inner, |ir, value| self.localize(ir, value, op));
        }
    }

    /// Makes `value` available in the last part, before `user`.
    fn localize(&mut self, ir: &mut Ir, value: Value, user: Op) -> Value {
        if let Some(&local) = self.local.get(&value) {
            return local;
        }
        let is_beside_user = |&op: &Op| ir.parent_block(op) == ir.parent_block(user);
        let Some(definition) = ir.defining_op(value).filter(is_beside_user) else { return value };
        let local = match self.homes.get(&value) {
            Some(&home) if home + 1 < self.parts.len() => {
                self.spill(ir, value, home).load(&mut Builder::before(ir, user))
            }
            None if is_cheap_to_copy(ir, definition) => {
                for operand in ir.operands(definition).collect::<Vec<_>>() {
                    let local = self.localize(ir, operand, user);
                    self.copies.insert(operand, local);
                }
                let location = ir.location(definition);
                let copy = ir.copy_op(definition, Place::Before(user), location, &mut self.copies);
                ir.result(copy)
            }
            _ => return value,
        };
        self.push(ir.defining_op(local).expect("it has just been made"));
        self.local.insert(value, local);
        local
    }

    /// The slot that `value` is stored in at the end of its part.
    fn spill(&mut self, ir: &mut Ir, value: Value, home: usize) -> Element {
        let next = self.slots.len() as i64;
        let slot = *self.slots.entry(value).or_insert(next);
        let element =
            Element { memref: self.scratch, subscripts: [Subscript::Constant(slot)][..].into() };
        if let Some(&last) = self.parts[home].last().filter(|_| slot == next) {
            let location = ir.value_location(value);
            let mut builder = Builder::new(ir, Place::After(last), location);
            self.parts[home].push(element.store(&mut builder, value));
        }
        element
    }

    fn push(&mut self, op: Op) {
        self.parts.last_mut().expect("there is always a part being filled").push(op);
    }
}

/// Constants and views, except those at the end of a chain that would have to be copied too.
fn is_cheap_to_copy(ir: &Ir, op: Op) -> bool {
    let is_cast = |op| ir.is(op, &memref::REINTERPRET_CAST);
    ir.has(op, Traits::CONSTANT)
        || ir.is(op, &memref::GET_GLOBAL)
        || memref::is_view(ir, op) && !ir.defining_op(ir.operand(op, 0)).is_some_and(is_cast)
}
