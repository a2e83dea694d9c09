//! The comments of `-mlir-print-value-users`. An op without results is known by a number of its own.

use itertools::Itertools;

use super::Printer;
use crate::{Block, Op, Value};

impl Printer<'_> {
    /// A line for each argument.
    pub(super) fn users_of_arguments(&mut self, block: Block) {
        if !self.options.value_users {
            return;
        }
        for argument in self.ir.arguments(block) {
            self.start_line().text("// ").value(argument);
            self.text(if self.ir.is_used(argument) { " is used by " } else { " is " });
            self.users(argument).end_line();
        }
    }

    /// The end of the op's line.
    pub(super) fn users_of_results(&mut self, op: Op) {
        let ir = self.ir;
        if !self.options.value_users {
            return;
        }
        let results = ir.results(op);
        if results.is_empty() {
            if ir.operands(op).len() > 0 {
                self.text(" // id: ").op_name(op);
            }
            return;
        }
        match results.flat_map(|result| ir.users(result)).unique().at_most_one() {
            Ok(None) => {
                self.text(" // unused");
                return;
            }
            Ok(Some(user)) if results.len() == 1 && ir.results(user).len() <= 1 => {
                self.text(" // user: ")
            }
            _ => self.text(" // users: "),
        };
        let (open, close) = if results.len() > 1 { ("(", ")") } else { ("", "") };
        self.list(results, |printer, result| _ = printer.text(open).users(result).text(close));
    }

    fn users(&mut self, value: Value) -> &mut Self {
        let ir = self.ir;
        self.text(if ir.is_used(value) { "" } else { "unused" });
        self.list(ir.users(value).unique(), Self::op_name)
    }

    fn op_name(&mut self, op: Op) {
        match self.ir.results(op) {
            results if results.is_empty() => {
                let number = self.names.op_number(op);
                self.text("%").display(number)
            }
            results => self.values(results),
        };
    }
}
