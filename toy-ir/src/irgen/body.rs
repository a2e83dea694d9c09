//! The state in which one function's body is generated.

use ir_core::{Builder, NewOp, OpDef, Type, Value};
use rustc_hash::FxHashSet;
use toy_ast::ast;
use toy_source::{Diagnostic, Problems, Span};

use super::assigned::Assigned;
use super::globals::Globals;
use super::kind::{Kind, Typed};
use super::notes::{Noted, Notes};
use super::variables::Variables;

pub struct Body<'a, 'g> {
    pub builder: Builder<'g>,
    pub globals: &'g Globals<'a>,
    pub problems: &'g mut Problems,
    pub notes: Option<&'g mut Notes>,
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
        notes: Option<&'g mut Notes>,
        problems: &'g mut Problems,
    ) -> Self {
        Body {
            builder,
            globals,
            problems,
            notes,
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

    /// Tells an editor, if there is one, that the text at `span` has this value.
    pub fn note(&mut self, span: Span, Typed { value, kind }: Typed) {
        if let Some(notes) = &mut self.notes {
            notes.values.push(Noted { span, value, structure: kind.definition });
        }
    }

    /// Stands for an operand whose fault has been reported, so that its op keeps its form.
    pub fn or_poison(&mut self, value: Option<Value>) -> Value {
        static POISON: OpDef = OpDef::named("toy.poison");
        value.unwrap_or_else(|| self.builder.value(tensor_op(&POISON, [])))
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
