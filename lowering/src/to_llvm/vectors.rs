//! The ops that move numbers between lanes.

use std::ops::Range;

use ir_core::{NewOp, Op, OpDef, Value};

use super::emitter::Emitter;
use crate::dialects::lanes::{lane_type, lanes};
use crate::dialects::{llvm, vector};

impl Emitter<'_> {
    /// `None` for another op.
    pub fn move_lanes(&mut self, op: Op, operands: &[Value]) -> Option<Value> {
        let ty = self.result_types(op).next()?;
        let ty = llvm::type_for(self, ty);
        Some(match self.def(op) {
            def if *def == vector::FROM_ELEMENTS => self.vector_of(ty, operands),
            def if *def == vector::EXTRACT => self.lane(operands[0], vector::lane(self, op)?),
            def if *def == vector::REDUCTION => {
                self.reduce(vector::combiner(self, op)?, operands[0])
            }
            def if *def == vector::BROADCAST => {
                let first = self.vector_of(ty, operands);
                self.shuffle(first, &vec![0; lanes(self, ty)? as usize])
            }
            _ => return None,
        })
    }

    /// Combines the two halves until one lane is left. An odd lane joins at the end.
    fn reduce(&mut self, combiner: &OpDef, vector: Value) -> Value {
        let count = lanes(self, self.type_of(vector)).unwrap_or(1);
        if count == 1 {
            return self.lane(vector, 0);
        }
        let half = count / 2;
        let halves = [0..half, half..2 * half]
            .map(|part: Range<u64>| self.shuffle(vector, &Vec::from_iter(part)));
        let pairs = self.compute(combiner, &halves);
        let total = self.reduce(combiner, pairs);
        if count.is_multiple_of(2) {
            return total;
        }
        let odd = self.lane(vector, count - 1);
        self.compute(combiner, &[total, odd])
    }

    fn shuffle(&mut self, vector: Value, picked: &[u64]) -> Value {
        let lane = lane_type(self, self.type_of(vector));
        let op =
            NewOp::new(&llvm::SHUFFLE_VECTOR).result(self.vector_type(picked.len() as u64, lane));
        let op = op.operands([vector, vector]).property("mask", llvm::mask_attribute(self, picked));
        self.value(op)
    }
}
