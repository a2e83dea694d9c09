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
        let mut operands = SmallVec::<_, 2>::new();
        for operand in self.ir.operands(op) {
            let Some(tensor) = self.tensor(operand) else { return Known::Nothing };
            operands.push(tensor);
        }
        let shape = match self.infer(op, &operands) {
            Ok(shape) => shape,
            Err(mismatch) => {
                let error = self.explain(op, &operands, mismatch);
                return error.map_or(Known::Nothing, |error| self.report(op, error));
            }
        };
        // Most results have their first operand's type, which saves looking it up.
        let keeps_shape = shape.iter().eq(self.shape(operands[0]));
        let ty = if keeps_shape { operands[0].ty } else { self.ir.tensor_type(&shape) };

        let def = self.ir.def(op);
        if *def == ZEROS {
            self.note(Finding::Result(op, [0.0].into()));
        } else if *def == UPDATE {
            self.note(Finding::Update(op));
        }
        let contents = match dialect::measure(def, self.shape(operands[0])) {
            Some(numbers) => {
                self.note(Finding::Result(op, numbers[..].into()));
                Contents::Literal(self.ir.dense_attribute(ty, &numbers))
            }
            None => {
                let contents = operands.iter().map(|operand| operand.contents);
                self.recipes.derive(self.ir, op, shape.iter().product(), contents)
            }
        };
        Known::Tensor(KnownTensor { ty, origin: self.ir.span(op), contents })
    }

    /// Gives the result's shape, and notes the operands whose values the rule has read.
    fn infer(&mut self, op: Op, operands: &[KnownTensor]) -> Result<Shape, Mismatch> {
        let ir = &*self.ir;
        let findings = RefCell::new(self.findings.as_mut());
        let numbers = |position: usize| {
            let numbers = self.recipes.numbers(ir, operands[position].contents)?;
            // Indices are read only to be checked, and a `range` is better left as it is.
            if let Some(findings) = &mut *findings.borrow_mut()
                && (numbers.len() == 1 || !ir.is(op, &INDEX) && !ir.is(op, &UPDATE))
            {
                findings.push(Finding::Operand(op, ir.operand(op, position), numbers.clone()));
            }
            Some(numbers)
        };
        let shape = |operand: &KnownTensor| ir.shape(operand.ty).unwrap_or_default();
        let shapes: SmallVec<_, 2> = operands.iter().map(shape).collect();
        shapes::infer(ir, op, &Operands { shapes: &shapes, numbers: &numbers })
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
