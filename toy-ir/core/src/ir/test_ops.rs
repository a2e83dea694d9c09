//! Ops for the unit tests of the data structures, which need no valid IR.

use crate::builtin::UNREGISTERED;
use crate::{Block, Ir, Location, NewOp, Op, Place, Type, Value};

impl Ir {
    pub(super) fn test_block(&mut self) -> Block {
        self.new_body(&[], Location::UNKNOWN).1
    }

    /// An op with one result, at the end of `block`.
    pub(super) fn test_op(&mut self, block: Block, operands: &[Value]) -> Op {
        self.append(block, NewOp::new(&UNREGISTERED).operands(operands.iter().copied()))
    }

    /// As `test_op`, with a body that has one argument.
    pub(super) fn test_op_with_body(&mut self, block: Block) -> (Op, Block) {
        let (region, body) = self.new_body(&[Type::I32], Location::UNKNOWN);
        (self.append(block, NewOp::new(&UNREGISTERED).region(region)), body)
    }

    fn append(&mut self, block: Block, new: NewOp) -> Op {
        let op = self.new_op(new.result(Type::I32), Location::UNKNOWN);
        self.move_op(op, Place::End(block));
        op
    }
}
