//! Writes what the walk has found into the IR, so that no later pass has to work anything out.

use ir_core::{Builder, NewOp, Op, Shape, Value};

use super::analysis::{Analysis, Finding};
use crate::dialect::{CONSTANT, Constant, FOR, IF, Indexing, LOAD, RESHAPE, STORED, UPDATE, WHILE};

impl Analysis<'_> {
    pub fn settle(&mut self, function: Op) {
        let ops: Vec<Op> = self.ir.walk(function).skip(1).collect();
        ops.iter().for_each(|&op| self.write_types(op));
        // Backwards, so that the values which a finding names have not been replaced yet.
        for finding in self.findings.take().into_iter().flatten().rev() {
            self.apply(finding);
        }
        for op in ops {
            if self.ir.is(op, &UPDATE) {
                self.drop_extra_dimensions(op);
            }
        }
    }

    fn write_types(&mut self, op: Op) {
        // The type of a call or a field must stay as the function or the struct declares it.
        let def = self.ir.def(op);
        if def.infer_shape.is_none() && ![&CONSTANT, &LOAD, &FOR, &WHILE, &IF].contains(&def) {
            return;
        }
        let blocks: Vec<_> =
            self.ir.nested_blocks(op).map(|block| self.ir.arguments(block)).collect();
        for value in self.ir.results(op).chain(blocks.into_iter().flatten()) {
            if let Some(tensor) = self.tensor(value) {
                self.ir.set_type(value, tensor.ty);
            }
        }
    }

    fn apply(&mut self, finding: Finding) {
        match finding {
            Finding::Operand(op, value, numbers) => {
                // The op may have become a constant itself, or have been through here already.
                let is_wanted = self.ir.parent_block(op).is_some()
                    && self.ir.operands(op).any(|it| it == value);
                if is_wanted && self.ir.producer::<Constant>(value).is_none() {
                    let constant = self.constant_like(value, op, &numbers);
                    self.ir.map_operands(
                        op,
                        |_, operand| if operand == value { constant } else { operand },
                    );
                }
            }
            Finding::Result(op, numbers) => {
                let constant = self.constant_like(self.ir.result(op), op, &numbers);
                self.ir.replace(op, constant);
            }
            Finding::Stored(op, stored) => {
                let ty = stored.ty(self.ir);
                let ty = self.ir.type_attribute(ty);
                self.ir.annotate(op, STORED.name, ty);
            }
        }
    }

    /// A constant before `op`, with the shape of `value`.
    fn constant_like(&mut self, value: Value, op: Op, numbers: &[f64]) -> Value {
        let shape =
            Shape::from(self.tensor(value).map(|tensor| self.shape(tensor)).unwrap_or_default());
        let constant = Constant::of_numbers(self.ir, &shape, numbers);
        Builder::before(self.ir, op).value(constant)
    }

    /// `a[0] = [[1, 2]]` becomes `a[0] = [1, 2]`.
    fn drop_extra_dimensions(&mut self, op: Op) -> Option<()> {
        let operands: Vec<Value> = self.ir.operands(op).collect();
        let shape_of = |value| {
            self.ir.shape(self.ir.type_of(value)).or_else(|| Some(self.shape(self.tensor(value)?)))
        };
        let (&value, others) = operands.split_last()?;
        let shape = shape_of(value)?;
        let rank = Indexing::part_rank(
            self.ir,
            op,
            &others.iter().map(|&it| shape_of(it)).collect::<Option<Vec<_>>>()?,
        );
        let kept = Shape::from(&shape[shape.len().checked_sub(rank).filter(|&extra| extra > 0)?..]);
        let ty = self.ir.tensor_type(&kept);
        let reshaped =
            Builder::before(self.ir, op).value(NewOp::new(&RESHAPE).operands([value]).result(ty));
        let mut position = 0;
        self.ir.map_operands(op, |_, operand| {
            position += 1;
            if position == operands.len() { reshaped } else { operand }
        });
        Some(())
    }
}
