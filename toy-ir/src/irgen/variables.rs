//! The variables that are in scope.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use toy_ast::ast::Name;
use toy_source::{Diagnostic, Span};

use super::held::Held;
use super::kind::Kind;

#[derive(Default)]
pub struct Variables<'a> {
    /// In the order of definition, so that those of a block can be dropped on leaving it.
    in_scope: IndexMap<&'a str, Variable, FxBuildHasher>,
    /// How many of them are from outside the current block.
    outer: usize,
    /// Where those of blocks that have ended were defined.
    ended: FxHashMap<&'a str, Span>,
}

pub struct Variable {
    /// `None` if its fault has been reported.
    pub contents: Option<(Kind, Held)>,
    /// `None` for a name that is only excused.
    definition: Option<Span>,
}

/// What [`Variables::leave`] needs.
pub struct Scope(usize);

impl<'a> Variables<'a> {
    pub fn get(&mut self, name: &str) -> Option<&mut Variable> {
        self.in_scope.get_mut(name)
    }

    pub fn contains(&self, name: &str) -> bool {
        self.in_scope.contains_key(name)
    }

    pub fn names(&self) -> impl Iterator<Item = &'a str> {
        self.in_scope.keys().copied()
    }

    /// Where `name` was defined, in a block that has ended.
    pub fn ended(&self, name: &str) -> Option<Span> {
        self.ended.get(name).copied()
    }

    pub fn define(
        &mut self,
        what: &str,
        name: Name<'a>,
        contents: Option<(Kind, Held)>,
    ) -> Result<(), Diagnostic> {
        let entry = self.in_scope.entry(name.text);
        let is_outer = entry.index() < self.outer;
        let variable = entry.or_insert(Variable { contents: None, definition: None });
        let Some(first) = variable.definition else {
            if !is_outer {
                *variable = Variable { contents, definition: Some(name.span) };
            }
            return Ok(());
        };
        if !is_outer {
            // Which of the two a later use means is anyone's guess.
            variable.contents = None;
        }
        let help = match what {
            "variable" => {
                format!("choose another name, or assign to it with `{} = ...;`", name.text)
            }
            _ => "give this one another name".to_owned(),
        };
        Err(Diagnostic::redefinition(what, name.text, name.span, first).help(help))
    }

    /// Lets `name` be used without a further error.
    pub fn excuse(&mut self, name: &'a str) {
        self.in_scope.entry(name).or_insert(Variable { contents: None, definition: None });
    }

    pub fn enter(&mut self) -> Scope {
        Scope(std::mem::replace(&mut self.outer, self.in_scope.len()))
    }

    pub fn leave(&mut self, Scope(outer): Scope) {
        let local = self.in_scope.drain(std::mem::replace(&mut self.outer, outer)..);
        self.ended.extend(local.filter_map(|(name, variable)| Some((name, variable.definition?))));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_hides_no_name_and_takes_its_own_with_it() {
        let name = |text, start| Name { text, span: Span::from(start..start + 1) };
        let mut variables = Variables::default();
        variables.define("variable", name("a", 0), None).unwrap();
        let scope = variables.enter();
        assert!(variables.define("variable", name("a", 1), None).is_err());
        variables.define("variable", name("b", 2), None).unwrap();
        variables.leave(scope);

        assert!(variables.names().eq(["a"]));
        assert_eq!(variables.ended("b"), Some(Span::from(2..3)));
        variables.define("variable", name("b", 3), None).unwrap();
    }
}
