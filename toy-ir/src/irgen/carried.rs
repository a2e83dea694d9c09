//! Passes the tensors that a block assigns into it and out of it.

use ir_core::{Builder, NewOp, Type, Value};
use rustc_hash::FxHashSet;
use toy_ast::ast::Statement;
use toy_source::wording::grouped;
use toy_source::{Diagnostic, Span, limits};

use super::assigned::Target;
use super::body::Body;
use super::held::{Held, Leaf};
use crate::dialect::{CAST, VARIABLE};

/// A variable, or a field of one, that is not inside another such.
pub struct Carried<'a> {
    target: Target<'a>,
    path: Vec<usize>,
}

impl<'a> Body<'a, '_> {
    /// What the blocks of `statement`, which starts at `keyword`, must carry.
    pub fn carried_by(
        &mut self,
        statement: &Statement<'a>,
        keyword: Span,
    ) -> Option<Vec<Carried<'a>>> {
        let Some(targets) = self.assigned.of(statement, &self.globals.targets_left) else {
            return self.report(too_many(keyword));
        };
        let all: FxHashSet<&[&str]> = targets.iter().map(|target| &target[..]).collect();
        let is_outermost =
            |target: &&Target| !(1..target.len()).any(|end| all.contains(&target[..end]));
        // The assignment to a target that does not exist will be reported.
        let resolve = |target: &Target<'a>| {
            let (mut kind, _) = *self.variables.get(target[0])?.contents.as_ref()?;
            let mut path = Vec::new();
            for field in &target[1..] {
                let index;
                (index, kind) = self.globals.structs.find_field(kind.definition?, field)?;
                path.push(index);
            }
            Some(Carried { target: target.clone(), path })
        };
        Some(targets.iter().filter(is_outermost).filter_map(resolve).collect())
    }

    /// The tensors in `carried`, as they are now.
    pub fn leaves(&mut self, carried: &[Carried], span: Span) -> Vec<Leaf> {
        self.at(span);
        let mut leaves = Vec::new();
        for each in carried {
            self.with_piece(each, |piece, builder| piece.leaves(builder, &mut leaves));
        }
        leaves
    }

    pub fn set_leaves(&mut self, carried: &[Carried], mut leaves: impl Iterator<Item = Leaf>) {
        for each in carried {
            self.with_piece(each, |piece, builder| piece.set_leaves(builder, &mut leaves));
        }
    }

    /// As [`leaves`](Self::leaves), but each that the current block has assigned as a whole goes
    /// through a cast, at which a change of its shape can be reported.
    pub fn outgoing_leaves(&mut self, carried: &[Carried], span: Span) -> Vec<Leaf> {
        let mut outgoing = Vec::new();
        for each in carried {
            for Leaf { mut value, assigned } in self.leaves(std::slice::from_ref(each), span) {
                if let Some(assignment) = assigned {
                    let name = self.builder.string_attribute(&each.target.join("."));
                    let cast = NewOp::new(&CAST).operands([value]).result(Type::UNRANKED_TENSOR);
                    value = self.at(assignment).value(cast.property(VARIABLE.name, name));
                }
                outgoing.push(Leaf { value, assigned });
            }
        }
        outgoing
    }

    /// Counts the tensors that one more loop or branch carries.
    pub fn admit(&mut self, leaves: &[Leaf], keyword: Span) -> Option<()> {
        let left = self.globals.leaves_left.get().checked_sub(leaves.len());
        self.globals.leaves_left.set(left.unwrap_or(0));
        left.map(drop).or_else(|| self.report(too_many(keyword)))
    }

    fn with_piece(&mut self, carried: &Carried, act: impl FnOnce(&mut Held, &mut Builder)) {
        let variable = self.variables.get(carried.target[0]).and_then(|it| it.contents.as_mut());
        let (_, held) = variable.expect("a block leaves the outer variables defined");
        act(held.piece(&mut self.builder, carried.path.iter().copied()), &mut self.builder);
    }
}

/// For the start of a block, which has assigned nothing yet.
pub fn unassigned(values: impl Iterator<Item = Value>) -> impl Iterator<Item = Leaf> {
    values.map(|value| Leaf { value, assigned: None })
}

fn too_many(keyword: Span) -> Diagnostic {
    let limit = grouped(limits::CARRIED_VALUES as u64);
    let message = format!("loops and branches carry more than the limit of {limit} tensors in all");
    Diagnostic::error(keyword, message).here("the limit is passed here")
}
