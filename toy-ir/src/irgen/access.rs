//! Variables, fields and subscripts: reading them, and assigning to them.

use ir_core::{NewOp, OpDef, Value};
use smallvec::SmallVec;
use toy_ast::ast::{Assignment, Expr, ExprKind, Name, Step, Subscript};
use toy_source::{Diagnostic, Span};

use super::body::{Body, tensor_op};
use super::held::Held;
use super::hints;
use super::kind::{Kind, Typed};
use super::structs::PARAMETER_HELP;
use crate::dialect::subscripts::{Form, SUBSCRIPTS};
use crate::dialect::{INDEX, StructAccess, UPDATE, field_types};

/// The way to a field: the position of each step, and the place that names it.
type Path = SmallVec<(usize, Span), 2>;

/// What is between one pair of brackets, evaluated.
struct Subscripts {
    span: Span,
    forms: Vec<Form>,
    operands: Vec<Value>,
}

impl Body<'_, '_> {
    /// `base` and then `steps`.
    pub fn access(&mut self, base: &Expr, steps: &[Step]) -> Option<Typed> {
        let (mut value, rest) = match base.kind {
            ExprKind::Variable(text) => {
                let name = Name { text, span: base.span };
                let (path, kind) = self.path(name, steps)?;
                (self.read(name, &path, kind)?, &steps[path.len()..])
            }
            _ => (self.expression(base)?, steps),
        };
        for step in rest {
            value = match step {
                Step::Field(name) => {
                    let (index, kind) = self.field(value, *name)?;
                    let access = StructAccess { input: value.value, index }.op(&mut self.builder);
                    Typed { kind, ..self.emit(name.span, access) }
                }
                Step::Subscripts(span, list) => {
                    let source = self.as_tensor(value, base.span, "indexing");
                    let subscripts = self.subscripts(*span, list)?;
                    let op = self.subscripted(&INDEX, source?, &subscripts);
                    self.emit(*span, op)
                }
            };
        }
        Some(value)
    }

    /// As in Python, the value is evaluated before the subscripts.
    pub fn assign(&mut self, assignment: &Assignment) -> Option<()> {
        let Assignment { target, variable, ref steps, ref value } = *assignment;
        let found = self.expression(value);
        let (path, kind) = self.path(variable, steps)?;
        let positions = path.iter().map(|&(index, _)| index);
        if path.len() == steps.len() {
            if let Err(error) =
                self.globals.structs.check(&self.builder, kind, found?.kind, value.span)
            {
                return self.report(error.label(target, "a variable or a field keeps its kind"));
            }
            self.note(target, Typed { kind, ..found? });
            self.at(target);
            let new = Held::new(&self.builder, found?.value, Some(target));
            let (_, held) = self.variables.get(variable.text)?.contents.as_mut()?;
            *held.piece(&mut self.builder, positions) = new;
            return Some(());
        }
        let old = self.read(variable, &path, kind)?;
        let part = self.as_tensor(found?, value.span, "assigning to a part")?;
        let new = self.updated(old, target, &steps[path.len()..], part)?;
        let (_, held) = self.variables.get(variable.text)?.contents.as_mut()?;
        held.piece(&mut self.builder, positions).update(new);
        Some(())
    }

    /// `old` with `part` where `steps` lead. For `a[i][j]`, that puts a changed `a[i]` back.
    fn updated(&mut self, old: Typed, target: Span, steps: &[Step], part: Value) -> Option<Value> {
        let mut levels = Vec::new();
        let mut current = old;
        for (position, step) in steps.iter().enumerate() {
            let (span, list) = match step {
                Step::Subscripts(span, list) => (*span, list),
                Step::Field(name) => return self.field(current, *name).and(None),
            };
            let source = self.as_tensor(current, target, "indexing")?;
            let subscripts = self.subscripts(span, list)?;
            if position + 1 < steps.len() {
                let op = self.subscripted(&INDEX, source, &subscripts);
                current = self.emit(span, op);
            }
            levels.push((source, subscripts));
        }
        Some(levels.into_iter().rev().fold(part, |part, (source, subscripts)| {
            let op = self.subscripted(&UPDATE, source, &subscripts).operands([part]);
            self.at(subscripts.span).value(op)
        }))
    }

    /// Follows the first of `steps` for as long as they are fields of a named struct.
    fn path(&mut self, variable: Name, steps: &[Step]) -> Option<(Path, Kind)> {
        let mut kind = match self.variables.get(variable.text) {
            Some(found) => found.contents.as_ref()?.0,
            None if self.problems.is_full() => return None,
            None => return self.report(self.unknown_variable(variable)),
        };
        let mut path = Path::new();
        while let (Some(Step::Field(name)), Some(definition)) =
            (steps.get(path.len()), kind.definition)
        {
            let index;
            (index, kind) = self.named_field(definition, *name)?;
            path.push((index, name.span));
        }
        Some((path, kind))
    }

    fn read(&mut self, variable: Name, path: &Path, kind: Kind) -> Option<Typed> {
        let (whole, held) = self.variables.get(variable.text)?.contents.as_mut()?;
        if field_types(&self.builder, whole.ty).is_some() {
            self.builder.location = self.builder.location_at(variable.span);
        }
        let read = Typed { value: held.read(&mut self.builder, path), kind };
        self.note(path.last().map_or(variable.span, |&(_, last)| variable.span.to(last)), read);
        Some(read)
    }

    fn field(&mut self, base: Typed, name: Name) -> Option<(usize, Kind)> {
        match base.kind.definition {
            Some(definition) => self.named_field(definition, name),
            None if self.taken_for_structs.insert(base.value) => {
                self.report(self.no_fields(base, name))
            }
            None => None,
        }
    }

    fn named_field(&mut self, definition: usize, name: Name) -> Option<(usize, Kind)> {
        if let Some(notes) = &mut self.notes {
            notes.fields.push((name.span, definition));
        }
        match self.globals.structs.find_field(definition, name.text) {
            None if !self.problems.is_full() => {
                self.report(self.globals.structs.no_field(definition, name))
            }
            found => found,
        }
    }

    fn no_fields(&self, base: Typed, name: Name) -> Diagnostic {
        let error = |reason| {
            Diagnostic::error(name.span, format!("there is no field `{}`: {reason}", name.text))
        };
        if field_types(&self.builder, base.kind.ty).is_some() {
            let help = "give the struct a type first: `Pair p = {1, 2};`";
            return error("the fields of a bare struct literal have no names").help(help);
        }
        let is_parameter = self.builder.defining_op(base.value).is_none();
        error("this is a tensor, not a struct")
            .maybe_help(hints::for_attribute(name.text))
            .maybe_help(is_parameter.then_some(PARAMETER_HELP))
    }

    fn subscripts(&mut self, span: Span, list: &[Subscript]) -> Option<Subscripts> {
        let mut forms = Vec::new();
        let mut operands = Vec::new();
        for subscript in list {
            match subscript {
                Subscript::Index(index) => {
                    forms.push(Form::empty());
                    operands.push(self.tensor(index, "an index"));
                    self.warn_of_mask(index);
                }
                Subscript::Slice(bounds) => {
                    let given =
                        Form::BOUNDS.into_iter().zip(bounds).filter(|(_, bound)| bound.is_some());
                    forms.push(given.fold(Form::SLICE, |form, (flag, _)| form | flag));
                    operands
                        .extend(bounds.iter().flatten().map(|bound| self.tensor(bound, "a slice")));
                }
            }
        }
        Some(Subscripts { span, forms, operands: operands.into_iter().collect::<Option<_>>()? })
    }

    /// NumPy would take `a[a > 0]` as a mask, but a comparison gives numbers here.
    fn warn_of_mask(&mut self, index: &Expr) {
        if let ExprKind::Chain { rest, .. } = &index.kind
            && rest[0].operator.precedence() <= toy_ast::ast::Precedence::Comparison
        {
            let message = "this is no mask: it gives 0 or 1, and so picks element 0 or 1";
            let help = "to choose by a condition, write `where(condition, a, b)`";
            self.problems.push(Diagnostic::warning(index.span, message).help(help));
        }
    }

    fn subscripted(
        &mut self,
        def: &'static OpDef,
        source: Value,
        subscripts: &Subscripts,
    ) -> NewOp {
        let forms = Form::attribute(&mut self.builder, subscripts.forms.iter().copied());
        tensor_op(def, [source])
            .operands(subscripts.operands.iter().copied())
            .property(SUBSCRIPTS.name, forms)
    }
}
