//! Buffers. One is the address of its first element, since its strides are in its type.

use ir_core::{NewOp, Op, Type, Value};
use toy_ir::dialect as toy;

use super::emitter::Emitter;
use crate::buffers::root;
use crate::dialects::lanes::lane_type;
use crate::dialects::layout::Layout;
use crate::dialects::views::{Offset, Range, Slice};
use crate::dialects::{llvm, memref};

/// Linux's number for the advice.
const MADV_HUGEPAGE: i32 = 14;

impl Emitter<'_> {
    // ANCHOR: address
    /// `buffer` is a value of the old code, and `subscripts` are of the new.
    pub fn address(&mut self, buffer: Value, subscripts: &[Value]) -> Value {
        let layout = Layout::of(self, buffer);
        let mut index = self.integer(0);
        for (&subscript, stride) in subscripts.iter().zip(layout.strides()) {
            let distance = self.times(subscript, stride);
            index = self.plus(index, distance);
        }
        let (base, element) = (self.get(buffer), llvm::type_for(self, layout.element));
        self.offset(base, element, index)
    }
    // ANCHOR_END: address

    pub fn subview(&mut self, Slice { whole, ranges }: Slice) -> Value {
        let offset = |range: &Range| match range.offset {
            Offset::Static(offset) => self.integer(offset),
            Offset::Dynamic(offset) => self.get(offset),
        };
        let offsets: Vec<Value> = ranges.iter().map(offset).collect();
        self.address(whole, &offsets)
    }

    pub fn load(&mut self, ty: Type, address: Value) -> Value {
        let load = self.aligned(NewOp::new(&llvm::LOAD), ty);
        self.value(load.operands([address]).result(ty))
    }

    pub fn store(&mut self, value: Value, address: Value) {
        let store = self.aligned(NewOp::new(&llvm::STORE), self.type_of(value));
        self.insert(store.operands([value, address]));
    }

    /// A `memref.alloc` or a `memref.alloca`.
    pub fn allocate(&mut self, op: Op) -> Value {
        let bytes = Layout::of(self, self.result(op)).bytes(self);
        let alignment = self.property(op, memref::ALIGNMENT);
        if self.is(op, &memref::ALLOCA) {
            return self.local(Type::I64, bytes.div_ceil(8), alignment);
        }
        let alignment = alignment.and_then(|bytes| self.as_integer(bytes));
        let size = self.integer(bytes.next_multiple_of(alignment.unwrap_or(1) as u64) as i64);
        let (function, arguments) = match alignment {
            Some(alignment) => ("aligned_alloc", vec![self.integer(alignment), size]),
            None => ("malloc", vec![size]),
        };
        let call = self.call_outside(function, &arguments, Some(self.pointer));
        let (memory, null) = (self.result(call), self.zero(self.pointer));
        let exists = self.compare("ne", [memory, null]);
        self.unless(exists, |e| {
            let bytes = e.integer(bytes as i64);
            e.fail("toyrt_fail_memory", &[null, bytes]);
        });
        if self.annotation(op, memref::HUGE_PAGES).is_some() {
            let advice = self.c_int(MADV_HUGEPAGE);
            self.call_outside("madvise", &[memory, size, advice], Some(Type::I32));
        }
        memory
    }

    pub fn free(&mut self, buffer: Value) {
        let is_file =
            self.defining_op(root(self, buffer)).is_some_and(|source| self.is(source, &toy::LOAD));
        let memory = self.get(buffer);
        self.call_outside(if is_file { "toyrt_release" } else { "free" }, &[memory], None);
    }

    /// A vector in a buffer is aligned only as its elements are.
    fn aligned(&mut self, access: NewOp, ty: Type) -> NewOp {
        let lane = lane_type(self, ty);
        match self.scalar(lane).filter(|_| lane != ty) {
            Some(lane) => {
                access.property("alignment", self.integer_attribute(lane.bytes() as i64, Type::I64))
            }
            None => access,
        }
    }
}
