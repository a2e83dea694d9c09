//! Writes the blocks of one `llvm.func`.

use std::ops::Range;

use ir_core::{Attribute, Block, Builder, Ir, NewOp, Op, OpDef, Place, Region, Type, Value};
use rustc_hash::FxHashMap;

use super::libc::{Function, Libc, Text};
use crate::dialects::llvm;

pub struct Emitter<'a> {
    /// At the end of the current block.
    pub builder: Builder<'a>,
    pub pointer: Type,
    libc: &'a mut Libc,
    region: Region,
    /// Constants go in the entry block, where all other blocks can see them.
    next_constant: Place,
    constants: FxHashMap<Attribute, Value>,
    /// Takes the size that was asked for.
    out_of_memory: Option<Block>,
}

impl<'a> Emitter<'a> {
    pub fn new(ir: &'a mut Ir, function: Op, entry: Block, libc: &'a mut Libc) -> Self {
        let (region, location) = (ir.regions(function)[0], ir.location(function));
        Emitter {
            pointer: llvm::pointer_type(ir),
            builder: Builder::new(ir, Place::End(entry), location),
            libc,
            region,
            next_constant: Place::Start(entry),
            constants: FxHashMap::default(),
            out_of_memory: None,
        }
    }

    /// `value` is a float or an integer.
    pub fn constant(&mut self, value: Attribute) -> Value {
        *self.constants.entry(value).or_insert_with(|| {
            let ty = self.builder.type_of_attribute(value);
            let op = NewOp::new(&llvm::CONSTANT).property("value", value).results(ty);
            let op = self.builder.at(self.next_constant).insert(op);
            self.next_constant = Place::After(op);
            self.builder.result(op)
        })
    }

    pub fn integer(&mut self, value: i64, ty: Type) -> Value {
        let value = self.builder.integer_attribute(value, ty);
        self.constant(value)
    }

    /// An op whose result has the type of its last operand.
    pub fn arithmetic(&mut self, def: &'static OpDef, operands: &[Value]) -> Value {
        let ty = operands.last().map(|&operand| self.builder.type_of(operand));
        self.builder.value(NewOp::new(def).operands(operands.iter().copied()).results(ty))
    }

    pub fn compare(&mut self, def: &'static OpDef, predicate: &str, operands: [Value; 2]) -> Value {
        let number = llvm::predicates(def).iter().position(|&name| name == predicate);
        let number = self.builder.integer_attribute(number.expect("a predicate") as i64, Type::I64);
        let op = NewOp::new(def).property("predicate", number).operands(operands);
        self.builder.value(op.result(Type::I1))
    }

    pub fn offset(&mut self, base: Value, element: Type, index: Value) -> Value {
        let element = self.builder.type_attribute(element);
        let op = NewOp::new(&llvm::GET_ELEMENT_PTR).property("elem_type", element);
        self.builder.value(op.operands([base, index]).result(self.pointer))
    }

    /// The address of a number in a row-major buffer.
    pub fn element_address(&mut self, base: Value, shape: &[u64], subscripts: &[Value]) -> Value {
        let Some((&first, rest)) = subscripts.split_first() else { return base };
        let index = rest.iter().zip(&shape[1..]).fold(first, |index, (&subscript, &extent)| {
            let extent = self.integer(extent as i64, Type::I64);
            let row = self.arithmetic(&llvm::MUL, &[index, extent]);
            self.arithmetic(&llvm::ADD, &[row, subscript])
        });
        self.offset(base, Type::F64, index)
    }

    pub fn load(&mut self, address: Value) -> Value {
        self.builder.value(NewOp::new(&llvm::LOAD).operands([address]).result(Type::F64))
    }

    /// `global` is a symbol reference.
    pub fn address_of(&mut self, global: Attribute) -> Value {
        let op = NewOp::new(&llvm::ADDRESS_OF).property("global_name", global);
        self.builder.value(op.result(self.pointer))
    }

    pub fn text(&mut self, text: Text) -> Value {
        let name = self.libc.use_text(&mut self.builder, text);
        self.address_of(name)
    }

    pub fn call_libc(&mut self, function: Function, arguments: &[Value]) -> Op {
        let call = self.libc.call(&mut self.builder, function);
        self.builder.insert(call.operands(arguments.iter().copied()))
    }

    /// The test comes after the body, since the range is known not to be empty.
    pub fn counted_loop<T>(
        &mut self,
        range: Range<i64>,
        body: impl FnOnce(&mut Self, Value) -> T,
    ) -> T {
        let location = self.builder.location;
        let [start, end, one] = [range.start, range.end, 1].map(|n| self.integer(n, Type::I64));
        let (head, exit) = (self.new_block(&[Type::I64]), self.new_block(&[]));
        self.builder.insert(NewOp::new(&llvm::BR).operands([start]).successors([head]));

        self.enter(head);
        let counter = self.builder.arguments(head).at(0);
        let result = body(self, counter);
        self.builder.location = location;
        let next = self.arithmetic(&llvm::ADD, &[counter, one]);
        let goes_on = self.compare(&llvm::ICMP, "slt", [next, end]);
        self.builder
            .insert(NewOp::new(&llvm::COND_BR).operands([goes_on, next]).successors([head, exit]));
        self.enter(exit);
        result
    }

    /// Ends the program if there is no such memory.
    pub fn allocate(&mut self, bytes: u64) -> Value {
        let bytes = self.integer(bytes as i64, Type::I64);
        let call = self.call_libc(Function::Malloc, &[bytes]);
        let memory = self.builder.result(call);
        let null = self.builder.value(NewOp::new(&llvm::ZERO).result(self.pointer));
        let has_failed = self.compare(&llvm::ICMP, "eq", [memory, null]);

        let failure = self.out_of_memory.unwrap_or_else(|| self.new_block(&[Type::I64]));
        self.out_of_memory = Some(failure);
        let success = self.new_block(&[]);
        let branch = NewOp::new(&llvm::COND_BR).operands([has_failed, bytes]);
        self.builder.insert(branch.successors([failure, success]));
        self.enter(success);
        memory
    }

    pub fn finish(mut self) {
        let Some(failure) = self.out_of_memory else { return };
        self.enter(failure);
        let (bytes, message) =
            (self.builder.arguments(failure).at(0), self.text(Text::OutOfMemory));
        let [standard_error, status] = [2, 1].map(|n| self.integer(n, Type::I32));
        self.call_libc(Function::Dprintf, &[standard_error, message, bytes]);
        self.call_libc(Function::Exit, &[status]);
        self.builder.insert(NewOp::new(&llvm::UNREACHABLE));
    }

    fn new_block(&mut self, arguments: &[Type]) -> Block {
        let location = self.builder.location;
        self.builder.new_block(arguments.iter().map(|&ty| (ty, location)))
    }

    fn enter(&mut self, block: Block) {
        self.builder.append_block(self.region, block);
        self.builder.place = Place::End(block);
    }
}
