//! Shapes through loops and branches. A loop must keep the shapes that it starts with, so one
//! look at its body is enough.

use ir_core::{Block, Op, Value};
use toy_source::wording::spell_shape;
use toy_source::{Diagnostic, Span};

use super::analysis::{Analysis, Finding, Known, KnownTensor};
use super::values::Contents;
use crate::dialect::{For, If, VARIABLE, While, known};

impl Analysis<'_> {
    pub fn control(&mut self, op: Op) {
        if let Some(For { lower, upper, inits, body }) = self.ir.view(op) {
            self.check_bound(op, lower);
            self.check_bound(op, upper);
            let counter = self.ir.arguments(body).at(0);
            let (ty, origin) = (self.ir.type_of(counter), self.ir.span(op));
            let known = KnownTensor { ty, origin, contents: Contents::Counter(op) };
            // After `for x in 10`, which has been reported, `x` is no second mistake.
            self.known[counter] =
                self.tensor(upper).map_or(Known::Nothing, |_| Known::Tensor(known));
            self.repeat(op, &inits, body);
        } else if let Some(While { inits, before, after }) = self.ir.view(op) {
            self.carry(op, &inits, self.ir.arguments(before));
            let condition = self.block(before);
            self.check_condition(op, self.ir.operand(condition, 0));
            self.repeat(op, &inits, after);
        } else if let Some(If { condition, then, otherwise }) = self.ir.view(op) {
            self.check_condition(op, condition);
            self.merge(op, then, otherwise);
        }
    }

    // ANCHOR: repeat
    fn repeat(&mut self, op: Op, inits: &[Value], body: Block) {
        let arguments = self.ir.arguments(body);
        let carried = arguments.skip(arguments.len() - inits.len());
        self.carry(op, inits, carried.clone());
        let terminator = self.block(body);
        for (index, argument) in carried.enumerate() {
            let yielded = self.ir.operand(terminator, index);
            if let Some((before, after)) = self.differing(argument, yielded) {
                self.report(op, self.changed_in_loop(terminator, yielded, before, after));
            }
        }
        self.carry(op, inits, self.ir.results(op));
    }
    // ANCHOR_END: repeat

    fn merge(&mut self, op: Op, then: Block, otherwise: Block) {
        let [then, otherwise] = [then, otherwise].map(|block| self.block(block));
        for (index, result) in self.ir.results(op).enumerate() {
            let [first, second] = [then, otherwise].map(|end| self.ir.operand(end, index));
            if let Some((a, b)) = self.differing(first, second) {
                let error = match self.assignment(second) {
                    Some(_) => self.branches_disagree(otherwise, second, b, a),
                    None => self.branches_disagree(then, first, a, b),
                };
                self.known[result] = self.report(op, error);
            } else {
                self.carry(op, &[first], [result].into_iter());
            }
        }
    }

    /// Gives the values `to` the shapes of those `from`, but not their elements.
    fn carry(&mut self, op: Op, from: &[Value], to: impl Iterator<Item = Value>) {
        for (&from, to) in from.iter().zip(to) {
            let carried =
                |tensor| Known::Tensor(KnownTensor { contents: Contents::Assigned(op), ..tensor });
            self.learn(op, to, self.tensor(from).map_or(Known::Nothing, carried));
        }
    }

    fn differing(&self, a: Value, b: Value) -> Option<(KnownTensor, KnownTensor)> {
        self.tensor(a).zip(self.tensor(b)).filter(|(a, b)| a.ty != b.ty)
    }

    fn check_bound(&mut self, op: Op, bound: Value) {
        let Some(tensor) = self.tensor(bound) else { return };
        let checked = known::one_element(self.shape(tensor), known::BOUND).and_then(|()| {
            let numbers = self.recipes.numbers(self.ir, tensor.contents);
            numbers.map(|numbers| known::bound(numbers[0]).map(|_| numbers)).transpose()
        });
        match checked {
            Ok(Some(numbers)) => self.note(Finding::Operand(op, bound, numbers)),
            Ok(None) => {}
            Err(mismatch) => {
                let error = self.ir.error(op, mismatch.message).maybe_help(mismatch.help);
                self.report(op, error.here("for this loop").label(tensor.origin, "the bound"));
            }
        }
    }

    fn check_condition(&mut self, op: Op, condition: Value) {
        let Some(tensor) = self.tensor(condition) else { return };
        if let Err(mismatch) = known::one_element(self.shape(tensor), "a condition") {
            let help = "`min(c)` asks if all hold and `max(c)` if any does; \
                        `where(c, a, b)` chooses for each element";
            let error = self.ir.error(op, mismatch.message).here("needs one element").help(help);
            self.report(op, error.label(tensor.origin, "the condition gets its shape here"));
        }
    }

    fn changed_in_loop(
        &self,
        end: Op,
        value: Value,
        before: KnownTensor,
        after: KnownTensor,
    ) -> Diagnostic {
        let (name, span) = self.assignment(value).unwrap_or(("a value".into(), self.ir.span(end)));
        let [old, new] = [before, after].map(|tensor| spell_shape(self.shape(tensor)));
        Diagnostic::error(
            span,
            format!("{name} has shape {old} before this loop, but {new} after a trip"),
        )
        .here(format!("this gives it shape {new}"))
        .label(before.origin, format!("it gets shape {old} here"))
        .help("start it in its full shape, as with `zeros([2, 3])`, and assign to its parts")
    }

    fn branches_disagree(
        &self,
        end: Op,
        value: Value,
        this: KnownTensor,
        other: KnownTensor,
    ) -> Diagnostic {
        let (name, span) = self.assignment(value).unwrap_or(("a value".into(), self.ir.span(end)));
        let [here, there] = [this, other].map(|tensor| spell_shape(self.shape(tensor)));
        let message = format!("{name} has shape {here} after this branch, but {there} otherwise");
        Diagnostic::error(span, message)
            .here(format!("this gives it shape {here}"))
            .label(other.origin, format!("it gets shape {there} here"))
            .help("shapes are fixed when compiling, so they cannot depend on the branch taken")
    }

    /// The variable that `value` was assigned to, and where.
    fn assignment(&self, value: Value) -> Option<(String, Span)> {
        let op = self.ir.defining_op(value)?;
        Some((format!("`{}`", self.ir.text_property(op, VARIABLE.name)?), self.ir.span(op)))
    }
}
