//! The state in which one function's body is generated.

use ir_core::{Builder, NewOp, OpDef, Type, Value};
use rustc_hash::FxHashSet;
use toy_ast::ast;
use toy_source::{Diagnostic, Problems, Span};

use super::assigned::Assigned;
use super::globals::Globals;
use super::kind::{Kind, Typed};
use super::variables::Variables;

pub struct Body<'a, 'g> {
    pub builder: Builder<'g>,
    pub globals: &'g Globals<'a>,
    pub problems: &'g mut Problems,
    pub syntax: &'a ast::Function<'a>,
    pub variables: Variables<'a>,
    pub assigned: Assigned<'a>,
    /// The loops and branches around the current statement.
    pub depth: usize,
    /// The tensors that have been reported for being used as structs.
    pub taken_for_structs: FxHashSet<Value>,
}

impl<'a, 'g> Body<'a, 'g> {
    pub fn new(
        builder: Builder<'g>,
        globals: &'g Globals<'a>,
        syntax: &'a ast::Function<'a>,
        problems: &'g mut Problems,
    ) -> Self {
        Body {
            builder,
            globals,
            problems,
            syntax,
            variables: Variables::default(),
            assigned: Assigned::default(),
            depth: 0,
            taken_for_structs: FxHashSet::default(),
        }
    }

    pub fn report<T>(&mut self, error: Diagnostic) -> Option<T> {
        self.problems.push(error);
        None
    }

    /// The builder, set to give ops the location `span`.
    pub fn at(&mut self, span: Span) -> &mut Builder<'g> {
        self.builder.location = self.builder.location_at(span);
        &mut self.builder
    }

    /// Inserts an op with one result.
    pub fn emit(&mut self, span: Span, op: NewOp) -> Typed {
        let value = self.at(span).value(op);
        Typed { value, kind: Kind { ty: self.builder.type_of(value), definition: None } }
    }
}

/// An op whose result's shape is left to inference.
pub fn tensor_op(def: &'static OpDef, operands: impl IntoIterator<Item = Value>) -> NewOp {
    NewOp::new(def).operands(operands).result(Type::UNRANKED_TENSOR)
}
