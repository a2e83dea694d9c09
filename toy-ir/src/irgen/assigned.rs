//! Finds what a loop or a branch assigns, before its blocks are generated. Each statement is
//! looked at once, however deep it lies.

use std::cell::Cell;
use std::rc::Rc;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use toy_ast::ast::{Assignment, Statement, Step};

/// A variable's name, and then those of the fields that lead to a part of it.
pub type Target<'a> = Rc<[&'a str]>;

/// In the order of their first assignments.
pub type Targets<'a> = IndexSet<Target<'a>, FxBuildHasher>;

/// The targets of the inner statements that have been looked at, by where those start.
#[derive(Default)]
pub struct Assigned<'a>(FxHashMap<u32, Targets<'a>>);

impl<'a> Assigned<'a> {
    /// The outer variables and fields that the blocks of `statement` assign. Each takes one from
    /// `allowance`, and the answer is `None` when that runs out.
    pub fn of(
        &mut self,
        statement: &Statement<'a>,
        allowance: &Cell<usize>,
    ) -> Option<Targets<'a>> {
        let start = statement.head()?.start;
        self.0.remove(&start).or_else(|| self.find(statement, allowance))
    }

    fn find(&mut self, statement: &Statement<'a>, allowance: &Cell<usize>) -> Option<Targets<'a>> {
        let mut blocks = Vec::new();
        statement.for_each_block(|block| blocks.push(block));
        let mut targets = Targets::default();
        for block in blocks {
            let mut local = FxHashSet::default();
            local.extend(if let Statement::For(repeat) = statement {
                Some(repeat.variable.text)
            } else {
                None
            });
            for inner in &block.statements {
                let is_outer = |target: &Target| !local.contains(target[0]);
                match inner {
                    Statement::Variable(binding, _) => _ = local.insert(binding.name.text),
                    Statement::Assignment(assignment) => {
                        targets.extend(Some(target(assignment)).filter(is_outer));
                    }
                    Statement::For(_) | Statement::While(_) | Statement::If(_) => {
                        let found = self.find(inner, allowance)?;
                        targets.extend(found.iter().filter(|it| is_outer(it)).cloned());
                        self.0.insert(inner.head()?.start, found);
                    }
                    _ => {}
                }
            }
        }
        allowance.set(allowance.get().checked_sub(targets.len())?);
        Some(targets)
    }
}

fn target<'a>(assignment: &Assignment<'a>) -> Target<'a> {
    let fields = assignment.steps.iter().map_while(|step| match step {
        Step::Field(field) => Some(field.text),
        Step::Subscripts(..) => None,
    });
    std::iter::once(assignment.variable.text).chain(fields).collect()
}
