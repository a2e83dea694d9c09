//! Loops, conditions and returns.

use std::ops::Range;

use ir_core::{Block, NewOp, Place, Traits};

use super::{Emitter, Expr, Var, with_operands};
use crate::dialects::llvm;

impl Emitter<'_> {
    /// `body` may end the function or the program.
    pub fn when(&mut self, condition: impl Into<Expr>, body: impl FnOnce(&mut Self)) {
        let condition = self.eval(condition);
        let (then, rest) = (self.new_block(&[]), self.new_block(&[]));
        self.branch(&[condition], &[then, rest]);
        self.enter(then);
        body(self);
        let Place::End(block) = self.builder.place else {
            unreachable!("ops are added at the end")
        };
        if self.builder.last_op(block).is_none_or(|op| !self.builder.has(op, Traits::TERMINATOR)) {
            self.branch(&[], &[rest]);
        }
        self.enter(rest);
    }

    /// Runs `body` at least once. It takes the loop's variables, and gives whether to go on and
    /// their next values. The last of those are the result.
    pub fn repeat(
        &mut self,
        first: &[Var],
        body: impl FnOnce(&mut Self, &[Var]) -> (Expr, Vec<Var>),
    ) -> Vec<Var> {
        let location = self.builder.location;
        let (head, exit) = (self.new_block(first), self.new_block(&[]));
        self.branch(first, &[head]);
        let variables = self.enter(head);
        let (goes_on, next) = body(self, &variables);
        self.builder.location = location;
        let goes_on = self.eval(goes_on);
        self.branch(&[&[goes_on], &next[..]].concat(), &[head, exit]);
        self.enter(exit);
        next
    }

    /// As `Iterator::fold`, over a range that must not be empty.
    pub fn fold<Bound: Into<Expr>>(
        &mut self,
        range: Range<Bound>,
        step: impl Into<Expr>,
        first: &[Var],
        body: impl FnOnce(&mut Self, Var, &[Var]) -> Vec<Var>,
    ) -> Vec<Var> {
        let bounds = [range.start.into(), range.end.into(), step.into()];
        if let [Expr::Integer(start), Expr::Integer(end), Expr::Integer(step)] = bounds
            && start.saturating_add(step) >= end
        {
            let only = self.eval(start);
            return body(self, only, first);
        }
        let [start, end, step] = bounds.map(|bound| self.eval(bound));
        let last = self.repeat(&[&[start], first].concat(), |e, variables| {
            let location = e.builder.location;
            let mut next = body(e, variables[0], &variables[1..]);
            e.builder.location = location;
            next.insert(0, e.eval(variables[0] + step));
            (next[0].below(end), next)
        });
        last[1..].to_vec()
    }

    /// Over a range that must not be empty.
    pub fn for_each<Bound: Into<Expr>>(
        &mut self,
        range: Range<Bound>,
        step: impl Into<Expr>,
        body: impl FnOnce(&mut Self, Var),
    ) {
        self.fold(range, step, &[], |e, counter, _| {
            body(e, counter);
            Vec::new()
        });
    }

    /// From 0 up to `count`, which is at least 1.
    pub fn times(&mut self, count: impl Into<Expr>, body: impl FnOnce(&mut Self, Var)) {
        self.for_each(0.into()..count.into(), 1, body);
    }

    /// Goes on in a new block.
    pub fn split_block(&mut self) {
        let next = self.new_block(&[]);
        self.branch(&[], &[next]);
        self.enter(next);
    }

    /// Returns from the function.
    pub fn finish(&mut self, results: &[Var]) {
        self.builder.insert(with_operands(NewOp::new(&llvm::RETURN), results));
    }

    /// After a call that does not return.
    pub fn unreachable(&mut self) {
        self.builder.insert(NewOp::new(&llvm::UNREACHABLE));
    }

    fn branch(&mut self, operands: &[Var], targets: &[Block]) {
        let op = NewOp::new(if targets.len() == 1 { &llvm::BR } else { &llvm::COND_BR });
        self.builder.insert(with_operands(op, operands).successors(targets.iter().copied()));
    }
}
