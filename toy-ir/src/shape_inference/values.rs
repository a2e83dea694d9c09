//! The values that are known when compiling. Few are ever asked for, so the walk only notes how
//! each could be computed.

use std::cell::{Cell, OnceCell};
use std::ops::Range;

use ir_core::{Attribute, Ir, Numbers, Op, OpDef};
use toy_source::wording::grouped;
use toy_source::{Span, limits};

use crate::dialect::{
    self, CAST, CONCAT, FLOOR, INDEX, OPERATORS, RANGE, RESHAPE, STACK, TRANSPOSE, UPDATE, ZEROS,
};
use crate::interpreter::{Tensor, evaluate, of_attribute};

/// What is known of a tensor's elements.
#[derive(Clone, Copy)]
pub enum Contents {
    /// A dense attribute.
    Literal(Attribute),
    /// An index into [`Recipes`].
    Recipe(u32),
    /// They depend on the counter of this loop.
    Counter(Op),
    /// They depend on what this loop or branch assigns.
    Assigned(Op),
    /// They depend on this op, which the compiler does not run.
    Computed(Op),
    /// They depend on the result of this op, which has too many elements.
    TooLarge(Op),
    /// They depend on an argument of a function that is being checked without a call, or on a
    /// mistake that has been reported.
    Open,
}

#[derive(Default)]
pub struct Recipes {
    recipes: Vec<Recipe>,
    ingredients: Vec<Contents>,
    elements_computed: Cell<u64>,
}

struct Recipe {
    op: Op,
    /// Those of the operands.
    ingredients: Range<u32>,
    /// Boxed, since nearly all stay empty.
    result: OnceCell<Box<Tensor>>,
}

impl Recipes {
    /// For the result of `op`, which has `count` elements.
    pub fn derive(
        &mut self,
        ir: &Ir,
        op: Op,
        count: u64,
        operands: impl Iterator<Item = Contents> + Clone,
    ) -> Contents {
        let is_known = |each: &Contents| matches!(each, Contents::Literal(_) | Contents::Recipe(_));
        if !is_run_when_compiling(ir.def(op)) {
            return Contents::Computed(op);
        }
        if let Some(unknown) = operands.clone().find(|each| !is_known(each)) {
            return unknown;
        }
        if count > limits::KNOWN_ELEMENTS {
            return Contents::TooLarge(op);
        }
        let first = self.ingredients.len() as u32;
        self.ingredients.extend(operands);
        let ingredients = first..self.ingredients.len() as u32;
        self.recipes.push(Recipe { op, ingredients, result: OnceCell::new() });
        Contents::Recipe(self.recipes.len() as u32 - 1)
    }

    pub fn numbers(&self, ir: &Ir, contents: Contents) -> Option<Numbers> {
        // A chain of recipes may be as long as the program.
        let mut pending = vec![contents];
        while let Some(&next) = pending.last() {
            let Some(recipe) = self.uncomputed(next) else {
                pending.pop();
                continue;
            };
            let Range { start, end } = recipe.ingredients;
            let ingredients = &self.ingredients[start as usize..end as usize];
            let waiting = pending.len();
            pending.extend(ingredients.iter().filter(|&&each| self.uncomputed(each).is_some()));
            if self.elements_computed.get() > limits::KNOWN_ELEMENTS_IN_ALL {
                return None;
            }
            if pending.len() == waiting {
                let inputs =
                    ingredients.iter().map(|&each| self.tensor(ir, each)).collect::<Option<_>>()?;
                let result = evaluate(ir, recipe.op, inputs).ok()?;
                self.elements_computed.update(|count| count + result.len() as u64);
                recipe.result.get_or_init(|| Box::new(result));
            }
        }
        Some(self.tensor(ir, contents)?.iter().copied().collect())
    }

    fn uncomputed(&self, contents: Contents) -> Option<&Recipe> {
        let Contents::Recipe(index) = contents else { return None };
        Some(&self.recipes[index as usize]).filter(|recipe| recipe.result.get().is_none())
    }

    fn tensor(&self, ir: &Ir, contents: Contents) -> Option<Tensor> {
        match contents {
            Contents::Literal(value) => of_attribute(ir, value).ok(),
            Contents::Recipe(index) => {
                self.recipes[index as usize].result.get().map(|it| (**it).clone())
            }
            _ => None,
        }
    }
}

impl Contents {
    /// Completes "it must be known, but ...", with the place that is meant. `None` if it may well
    /// be known.
    pub fn reason(self, ir: &Ir) -> Option<(String, Option<Span>)> {
        let (cause, op) = match self {
            Contents::Open => return None,
            Contents::Literal(_) | Contents::Recipe(_) => {
                let limit = grouped(limits::KNOWN_ELEMENTS_IN_ALL);
                return Some((
                    format!("the limit of {limit} elements to work out is used up"),
                    None,
                ));
            }
            Contents::Counter(op) => ("a loop's variable".to_owned(), op),
            Contents::Assigned(op) => {
                (format!("a variable that this `{}` assigns", dialect::spelling(ir.def(op))), op)
            }
            Contents::Computed(op) if ir.is(op, &dialect::LOAD) => {
                ("the numbers in a file".to_owned(), op)
            }
            Contents::Computed(op) => (
                format!(
                    "`{}`, which only the running program computes",
                    dialect::spelling(ir.def(op))
                ),
                op,
            ),
            Contents::TooLarge(op) => {
                (format!("a tensor of over {} elements", grouped(limits::KNOWN_ELEMENTS)), op)
            }
        };
        Some((format!("it depends on {cause}"), Some(ir.span(op))))
    }
}

/// These are exact, so the compiler gets the very numbers that the program would.
fn is_run_when_compiling(def: &OpDef) -> bool {
    OPERATORS.contains(&def)
        || [&CAST, &RESHAPE, &TRANSPOSE, &FLOOR, &STACK, &CONCAT, &INDEX, &UPDATE, &RANGE, &ZEROS]
            .contains(&def)
}
