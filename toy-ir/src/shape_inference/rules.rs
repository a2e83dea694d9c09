//! Applies an op's shape rule to what is known of its operands.

use std::cell::RefCell;

use ir_core::{Mismatch, Op, Operands, Shape};
use smallvec::SmallVec;
use toy_source::Diagnostic;

use super::analysis::{Analysis, Finding, Known, KnownTensor};
use super::values::Contents;
use crate::dialect::{self, INDEX, UPDATE, ZEROS, shapes};

impl Analysis<'_> {
    pub fn apply_rule(&mut self, op: Op) -> Known {
        let operands = self.ir.operands(op).map(|operand| self.tensor(operand));
        let Some(operands) = operands.collect::<Option<SmallVec<_, 2>>>() else {
            return Known::Nothing;
        };
        let (shape, findings) = match self.infer(op, &operands) {
            Ok(inferred) => inferred,
            Err(mismatch) => {
                let error = self.explain(op, &operands, mismatch);
                return error.map_or(Known::Nothing, |error| self.report(op, error));
            }
        };
        self.note(findings);
        let ty = self.ir.tensor_type(&shape);
        let contents =
            if let Some(numbers) = dialect::measure(self.ir.def(op), self.shape(operands[0])) {
                self.note([Finding::Result(op, numbers[..].into())]);
                Contents::Literal(self.ir.dense_attribute(ty, &numbers))
            } else {
                self.note(self.ir.is(op, &ZEROS).then(|| Finding::Result(op, [0.0].into())));
                let contents = operands.iter().map(|operand| operand.contents);
                self.recipes.derive(self.ir, op, shape.iter().product(), contents)
            };
        Known::Tensor(KnownTensor { ty, origin: self.ir.span(op), contents })
    }

    /// Gives the result's shape, and the operands whose values the rule has read.
    fn infer(&self, op: Op, operands: &[KnownTensor]) -> Result<(Shape, Vec<Finding>), Mismatch> {
        let ir = &*self.ir;
        let read = RefCell::new(Vec::new());
        let numbers = |position: usize| {
            let numbers = self.recipes.numbers(ir, operands[position].contents)?;
            // Indices are read only to be checked, and a `range` is better left as it is.
            if numbers.len() == 1 || !ir.is(op, &INDEX) && !ir.is(op, &UPDATE) {
                read.borrow_mut().push(Finding::Operand(
                    op,
                    ir.operand(op, position),
                    numbers.clone(),
                ));
            }
            Some(numbers)
        };
        let shapes: SmallVec<_, 2> = operands.iter().map(|&operand| self.shape(operand)).collect();
        let shape = shapes::infer(ir, op, &Operands { shapes: &shapes, numbers: &numbers })?;
        Ok((shape, read.take()))
    }

    /// `None` if the mismatch may be none.
    fn explain(&self, op: Op, operands: &[KnownTensor], mismatch: Mismatch) -> Option<Diagnostic> {
        let Some(unknown) = mismatch.unknown else {
            let operand =
                |position: usize| (self.shape(operands[position]), operands[position].origin);
            return Some(shapes::explain(self.ir, op, mismatch, operand));
        };
        let (reason, cause) = operands[unknown].contents.reason(self.ir)?;
        let help = "literals, `shape`, `size`, numbers from the command line, and arithmetic on \
                    those are known";
        let error = self.ir.error(op, format!("{}, but {reason}", mismatch.message));
        let error = error.here("needed here").maybe_help(mismatch.help).help(help);
        Some(
            cause
                .into_iter()
                .fold(error, |error, cause| error.label(cause, "not known because of this")),
        )
    }
}
