//! Writes what the walk has found into the IR, so that no later pass has to work anything out.

use ir_core::{Block, Builder, IdRange, NewOp, Op, Shape, Value};

use super::analysis::{Analysis, Finding};
use crate::dialect::{CONSTANT, Constant, Indexing, LOAD, RESHAPE, STORED, is_control};

impl Analysis<'_> {
    pub fn settle(&mut self, function: Op) {
        self.write_types_in(self.ir.body(function).expect("a verified `toy.func` has a body"));
        // Backwards, so that the values which a finding names have not been replaced yet.
        for finding in self.findings.take().into_iter().flatten().rev() {
            self.apply(finding);
        }
    }

    fn write_types_in(&mut self, block: Block) {
        let mut cursor = self.ir.first_op(block);
        while let Some(op) = cursor {
            cursor = self.ir.next_op(op);
            let def = self.ir.def(op);
            if is_control(def) {
                for inner in self.ir.nested_blocks(op).collect::<Vec<_>>() {
                    self.write_types(self.ir.arguments(inner));
                    self.write_types_in(inner);
                }
            }
            // The type of a call or a field must stay as the function or the struct declares it.
            if def.infer_shape.is_some() || *def == CONSTANT || *def == LOAD || is_control(def) {
                self.write_types(self.ir.results(op));
            }
        }
    }

    fn write_types(&mut self, values: IdRange<Value>) {
        for value in values {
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
            Finding::Update(op) => _ = self.drop_extra_dimensions(op),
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
        let shapes = operands.iter().map(|&operand| Some(self.shape(self.tensor(operand)?)));
        let shapes: Vec<_> = shapes.collect::<Option<_>>()?;
        let (&value, shape) = operands.last().zip(shapes.last())?;
        let rank = Indexing::part_rank(self.ir, op, &shapes);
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
