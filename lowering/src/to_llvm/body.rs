//! The rule for each op inside a function.

use ir_core::{Block, Ir, Op, Traits, Type, Value};
use itertools::Itertools;
use toy_ir::dialect as toy;

use super::emitter::Emitter;
use crate::buffers::is_view;
use crate::dialects::affine::{self, Element};
use crate::dialects::layout::Layout;
use crate::dialects::{arith, llvm, memref, rows, scf, vector};

impl Emitter<'_> {
    /// Converts the ops of `block`, and gives what its terminator hands on.
    pub fn convert(&mut self, block: Block, arguments: &[Value]) -> Vec<Value> {
        let old = self.arguments(block);
        self.values.extend(old.zip(arguments.iter().copied()));
        for op in self.ops(block).collect_vec() {
            self.location = self.location(op);
            if self.has(op, Traits::TERMINATOR) {
                return self.get_all(self.operands(op).collect_vec());
            }
            let (old, new) = (self.results(op), self.convert_op(op));
            self.values.extend(old.zip(new));
        }
        Vec::new()
    }

    /// Gives what stands for the op's results.
    fn convert_op(&mut self, op: Op) -> Vec<Value> {
        if self.is(op, &arith::CONSTANT) {
            return Vec::new();
        }
        let (old, def) = (self.operands(op).collect_vec(), self.def(op));
        let operands = self.get_all(old.iter().copied());
        if !self.regions(op).is_empty() {
            return self.convert_regions(op, &operands);
        }
        let Some(ty) = self.result_types(op).next() else {
            self.convert_effect(op, &old, &operands);
            return Vec::new();
        };
        let ty = llvm::type_for(self, ty);
        vec![match def {
            _ if let Some(value) = self.arithmetic(op, &operands) => value,
            _ if let Some(address) = self.accessed_address(op, &operands) => self.load(ty, address),
            _ if self.has(op, Traits::ALLOCATES) => self.allocate(op),
            _ if *def == memref::GET_GLOBAL => {
                let name = self.property(op, "name").expect("a verified op has its properties");
                self.address_of(name)
            }
            _ if *def == memref::VIEW => self.offset(operands[0], Type::I8, operands[1]),
            _ if let Some(slice) = self.view(op) => self.subview(slice),
            _ if is_view(self, op) => operands[0],
            _ if let Some(map) = self.view(op) => self.evaluate_one(
                &map,
                if *def == affine::MAX { &arith::MAXSI } else { &arith::MINSI },
            ),
            _ if let Some(check) = self.view(op) => self.check_integer(op, check),
            _ if *def == toy::LOAD => self.load_file(op, &Layout::of(self, self.result(op))),
            _ if let Some(value) = self.move_lanes(op, &operands) => value,
            _ => {
                let call = self.call(&callee(self, op), &operands, Some(ty));
                self.result(call)
            }
        }]
    }

    /// For an op without results.
    fn convert_effect(&mut self, op: Op, old: &[Value], operands: &[Value]) {
        match self.def(op) {
            _ if let Some(address) = self.accessed_address(op, operands) => {
                self.store(operands[0], address)
            }
            def if *def == memref::PREFETCH => self.prefetch(operands[0], old[0], &operands[1..]),
            def if *def == memref::DEALLOC => self.free(old[0]),
            def if *def == toy::PRINT => {
                self.print(op, operands[0], &Layout::of(self, old[0]).shape)
            }
            def if *def == toy::SAVE => {
                self.save_file(op, operands[0], &Layout::of(self, old[0]).shape)
            }
            _ if let Some(line) = self.view(op) => self.print_line(line),
            _ if let Some(blocks) = self.view(op) => self.call_on_rows(op, &blocks, operands),
            _ => _ = self.call(&callee(self, op), operands, None),
        }
    }

    fn convert_regions(&mut self, op: Op, operands: &[Value]) -> Vec<Value> {
        let blocks = self.nested_blocks(op).collect_vec();
        let body = |e: &mut Emitter, counter, carried: &[Value]| {
            e.convert(blocks[0], &[&[counter], carried].concat())
        };
        match self.def(op) {
            _ if let Some(affine::For { lower, upper, step, .. }) = self.view(op) => {
                let bounds = [
                    self.evaluate_one(&lower, &arith::MAXSI),
                    self.evaluate_one(&upper, &arith::MINSI),
                    self.integer(step),
                ];
                self.counted_loop(bounds, &[], body)
            }
            def if *def == scf::FOR => {
                self.counted_loop([operands[0], operands[1], operands[2]], &operands[3..], body)
            }
            def if *def == scf::PARALLEL => {
                self.in_parallel(op, [operands[0], operands[1], operands[2]], |e, counter| {
                    drop(body(e, counter, &[]))
                });
                Vec::new()
            }
            def if *def == scf::IF => self.choose(operands[0], |e, holds| {
                blocks.get(usize::from(!holds)).map_or_default(|&block| e.convert(block, &[]))
            }),
            _ => {
                let head = self.block_for(operands);
                self.jump(head, operands);
                let carried = self.enter(head);
                let tested = self.convert(blocks[0], &carried);
                let (after, exit) = (self.block_for(&[]), self.block_for(&[]));
                self.branch(tested[0], [(after, &[]), (exit, &[])]);
                self.enter(after);
                let next = self.convert(blocks[1], &tested[1..]);
                self.jump(head, &next);
                self.enter(exit);
                tested[1..].to_vec()
            }
        }
    }

    /// `None` unless `op` is a load or a store.
    fn accessed_address(&mut self, op: Op, operands: &[Value]) -> Option<Value> {
        if let Some(Element { memref, subscripts }) = self.view(op) {
            let subscripts = self.evaluate(&subscripts);
            let base = self.get(memref);
            return Some(self.address(base, memref, &subscripts));
        }
        let is_access =
            [&memref::LOAD, &memref::STORE, &vector::LOAD, &vector::STORE].contains(&self.def(op));
        let first = is_access.then(|| self.def(op).operands.len())?;
        Some(self.address(operands[first - 1], self.operand(op, first - 1), &operands[first..]))
    }

    /// The last block ends where the buffers do, and may repeat some rows.
    fn call_on_rows(&mut self, op: Op, blocks: &rows::Blocks, operands: &[Value]) {
        let callee = callee(self, op);
        self.repeat(blocks.count(), |e, block| {
            let starts = [
                e.times(block, blocks.rows as i64),
                e.integer((blocks.all_rows - blocks.rows) as i64),
            ];
            let row = e.compute(&arith::MINSI, &starts);
            let moved = |(&operand, &stride): (&Value, &u64)| {
                let index = if stride == 0 { e.integer(0) } else { e.times(row, stride as i64) };
                e.offset(operand, Type::F64, index)
            };
            let arguments = operands.iter().zip(&blocks.strides).map(moved).collect_vec();
            e.call(&callee, &arguments, None);
        });
    }
}

fn callee(ir: &Ir, call: Op) -> String {
    ir.used_symbol(call).expect("every other op has a rule, or has been refused").to_owned()
}
