//! Which buffer holds which tensor, in one function.

use ir_core::{
    AffineExpr, Attribute, Block, Builder, Elements, Ir, NewOp, Op, Place, Type, Value, ValueMap,
};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::liveness::{Liveness, enclosing};
use crate::buffers::{is_allocation, is_view};
use crate::dialects::affine::Element;
use crate::dialects::layout::{Layout, subscripts_of};
use crate::dialects::{arith, linalg, memref, tensor};
use crate::symbol_names::SymbolNames;

/// Marks a constant that is to be global data. Any other is stored number by number, as in the
/// tutorial.
pub const IN_GLOBAL: &str = "toy.global";

pub struct Assignment<'a> {
    pub liveness: Liveness,
    function: Op,
    names: &'a mut SymbolNames,
    buffers: ValueMap,
    globals: FxHashMap<(Elements, Type), Attribute>,
    to_free: Vec<Value>,
    /// The ops on tensors stay until the end, since liveness is known in their terms.
    retired: Vec<Op>,
}

impl<'a> Assignment<'a> {
    pub fn new(ir: &Ir, function: Op, names: &'a mut SymbolNames) -> Self {
        Assignment {
            liveness: Liveness::of(ir, function),
            function,
            names,
            buffers: ValueMap::default(),
            globals: FxHashMap::default(),
            to_free: Vec::new(),
            retired: Vec::new(),
        }
    }

    pub fn assign(&mut self, tensor: Value, buffer: Value) {
        self.buffers.insert(tensor, buffer);
    }

    pub fn retire(&mut self, op: Op) {
        self.retired.push(op);
    }

    /// A buffer that holds `tensor`. A fill gets one at its first use, or before the loop around that.
    pub fn readable(&mut self, builder: &mut Builder, tensor: Value) -> Value {
        if let (Place::Before(user), true) = (builder.place, self.buffers.get(tensor) == tensor) {
            let (outermost, _) =
                enclosing(builder, user, tensor).last().expect("the user is in a block");
            let location = builder.value_location(tensor);
            let buffer =
                self.copy(&mut Builder::new(builder, Place::Before(outermost), location), tensor);
            self.assign(tensor, buffer);
        }
        self.buffers.get(tensor)
    }

    /// The same, in row-major order. A buffer stands for itself.
    pub fn contiguous(&mut self, builder: &mut Builder, array: Value) -> Value {
        let buffer =
            if tensor::is_tensor(builder, array) { self.readable(builder, array) } else { array };
        if Layout::of(builder, buffer).strided.is_some() {
            self.duplicate(builder, buffer)
        } else {
            buffer
        }
    }

    // ANCHOR: writable
    /// A buffer that holds `tensor`, and that `op` may change.
    pub fn writable(&mut self, builder: &mut Builder, op: Op, tensor: Value) -> Value {
        if self.owns_buffer(builder, tensor) && self.liveness.is_consumed_by(builder, op, tensor) {
            return self.buffers.get(tensor);
        }
        self.copy(builder, tensor)
    }
    // ANCHOR_END: writable

    /// Whether `tensor` has an allocation to itself, and not a file, a global or a view.
    pub fn owns_buffer(&self, ir: &Ir, tensor: Value) -> bool {
        let is_shared = ir.defining_op(tensor).is_some_and(|op| is_view(ir, op))
            && !self.liveness.is_copied(tensor);
        !is_shared && is_allocation(ir, self.buffers.get(tensor)) && !is_implicit(ir, tensor)
    }

    pub fn copy_to(&mut self, builder: &mut Builder, tensor: Value, target: Value) {
        if let Some(number) = arith::as_splat(builder, tensor) {
            let number = arith::float(builder, number);
            linalg::fill(builder, number, target);
        } else if !is_implicit(builder, tensor) {
            linalg::copy(builder, self.buffers.get(tensor), target);
        }
    }

    /// A new buffer with the content of `buffer`.
    pub fn duplicate(&mut self, builder: &mut Builder, buffer: Value) -> Value {
        let new = self.allocate(builder, buffer);
        linalg::copy(builder, buffer, new);
        new
    }

    /// A new buffer with the shape and the element type of `model`.
    pub fn allocate(&mut self, builder: &mut Builder, model: Value) -> Value {
        let Layout { shape, element, .. } = Layout::of(builder, model);
        // With the line of its tensor, a debugger would stop here before the lines above had run.
        let block = current_block(builder);
        let location = builder.location(builder.block_owner(block).unwrap_or(self.function));
        let buffer = memref::alloc(
            &mut Builder::new(builder, Place::Start(block), location),
            &shape,
            element,
        );
        self.to_free.push(buffer);
        buffer
    }

    pub fn free_at_end(&mut self, buffer: Value) {
        self.to_free.push(buffer);
    }

    /// The buffer of a constant whose elements differ.
    pub fn literal(&mut self, builder: &mut Builder, op: Op) -> Value {
        let value = builder.property(op, "value").expect("a verified constant has a value");
        let (tensor, elements) = builder.as_dense(value).expect("it is a tensor of f64");
        let shape = Layout::of(builder, builder.result(op)).shape;
        if builder.annotation(op, IN_GLOBAL).is_some() {
            let ty = builder.memref_type(&shape, Type::F64);
            let name = *self.globals.entry((elements, tensor)).or_insert_with(|| {
                memref::global(
                    &mut builder.at(Place::Before(self.function)),
                    &self.names.fresh("constant"),
                    ty,
                    value,
                )
            });
            return builder
                .value(NewOp::new(&memref::GET_GLOBAL).property("name", name).result(ty));
        }
        let buffer = self.allocate(builder, builder.result(op));
        for (index, number) in (0..).zip(builder.numbers(elements).collect_vec()) {
            let subscripts = subscripts_of(&shape, index)
                .into_iter()
                .map(|each| AffineExpr::Constant(each as i64));
            let number = arith::float(builder, number);
            Element::new(buffer, &[], subscripts).store(builder, number);
        }
        buffer
    }

    /// Frees the buffers, and erases the ops on tensors.
    pub fn finish(self, ir: &mut Ir) {
        self.retired.into_iter().rev().for_each(|op| ir.erase(op));
        for buffer in self.to_free {
            let end = ir
                .defining_block(buffer)
                .and_then(|block| ir.last_op(block))
                .expect("a block has a terminator");
            let location = ir.value_location(buffer);
            memref::dealloc(&mut Builder::new(ir, Place::Before(end), location), buffer);
        }
    }

    fn copy(&mut self, builder: &mut Builder, tensor: Value) -> Value {
        let buffer = self.allocate(builder, tensor);
        self.copy_to(builder, tensor, buffer);
        buffer
    }
}

/// Whether `tensor` can be written out without reading a buffer.
pub fn is_implicit(ir: &Ir, tensor: Value) -> bool {
    arith::as_splat(ir, tensor).is_some()
        || ir.defining_op(tensor).is_some_and(|op| ir.is(op, &tensor::EMPTY))
}

fn current_block(builder: &Builder) -> Block {
    match builder.place {
        Place::Start(block) | Place::End(block) => block,
        Place::Before(op) | Place::After(op) => builder.parent_block(op).expect("it is in a block"),
    }
}
