//! Buffers. One is the address of its first element, since its strides are in its type.

use ir_core::{NewOp, Op, Type, Value};
use toy_ir::dialect as toy;

use super::emitter::Emitter;
use crate::buffers::root;
use crate::dialects::lanes::lane_type;
use crate::dialects::layout::Layout;
use crate::dialects::views::{Offset, Range, Slice};
use crate::dialects::{arith, llvm, memref};

impl Emitter<'_> {
    // ANCHOR: address
    /// `buffer` is a value of the old code, and `base` and `subscripts` are of the new.
    pub fn address(&mut self, base: Value, buffer: Value, subscripts: &[Value]) -> Value {
        let layout = Layout::of(self, buffer);
        let (index, element) =
            (self.flat_index(&layout, subscripts), llvm::type_for(self, layout.element));
        self.offset(base, element, index)
    }

    fn flat_index(&mut self, layout: &Layout, subscripts: &[Value]) -> Value {
        subscripts.iter().zip(layout.strides()).fold(
            self.integer(0),
            |index, (&subscript, stride)| {
                let distance = self.times(subscript, stride);
                self.plus(index, distance)
            },
        )
    }
    // ANCHOR_END: address

    /// The address may lie outside the buffer, so it is not one for `getelementptr inbounds` to make.
    pub fn prefetch(&mut self, base: Value, buffer: Value, subscripts: &[Value]) {
        let layout = Layout::of(self, buffer);
        let (start, index) = (
            arith::convert(self, &llvm::PTRTOINT, base, Type::I64),
            self.flat_index(&layout, subscripts),
        );
        let bytes = layout.element_bytes(self);
        let distance = self.times(index, bytes as i64);
        let (address, pointer) = (self.plus(start, distance), self.pointer);
        let address = arith::convert(self, &llvm::INTTOPTR, address, pointer);
        let [for_reading, keeping, as_data] = [0, 2, 1].map(|flag| self.c_int(flag));
        self.call_outside("llvm.prefetch.p0", &[address, for_reading, keeping, as_data], None);
    }

    pub fn subview(&mut self, Slice { whole, ranges }: Slice) -> Value {
        let offset = |range: &Range| match range.offset {
            Offset::Static(offset) => self.integer(offset),
            Offset::Dynamic(offset) => self.get(offset),
        };
        let mut offsets: Vec<Value> = ranges.iter().map(offset).collect();
        let mut base = self.get(whole);
        if self.symbols.layered.contains(whole) {
            let entry = self.offset(base, Type::I64, offsets[0]);
            (base, offsets[0]) = (self.load(self.pointer, entry), self.integer(0));
        }
        self.address(base, whole, &offsets)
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
            self.call_library("toyrt_advise_huge_pages", &[memory, size], None, |_| Vec::new());
        }
        memory
    }

    pub fn free(&mut self, buffer: Value) {
        let is_file =
            self.defining_op(root(self, buffer)).is_some_and(|source| self.is(source, &toy::LOAD));
        let memory = self.get(buffer);
        self.call_outside(if is_file { "toyrt_release" } else { "free" }, &[memory], None);
    }

    /// A vector is aligned only as its elements are, and a file's narrow floats not at all.
    fn aligned(&mut self, access: NewOp, ty: Type) -> NewOp {
        let bytes = match lane_type(self, ty) {
            lane if lane == ty && [Type::F64, Type::I64, self.pointer].contains(&ty) => {
                return access;
            }
            Type::F64 | Type::I64 => 8,
            _ => 1,
        };
        access.property("alignment", self.integer_attribute(bytes, Type::I64))
    }
}
