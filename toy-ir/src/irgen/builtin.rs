//! Calls to the built-in functions. Each is the op of the same name.

use ir_core::{Attribute, NewOp, OpDef, Type};
use toy_ast::ast::{Expr, ExprKind, Name};
use toy_source::{Diagnostic, Span};

use super::call::{Called, wrong_count};
use super::statement::Body;
use crate::dialect::{self, BUILTINS, PATH};

impl Body<'_, '_> {
    /// The arguments are the op's operands, and then its property if it has one.
    pub fn call_builtin(
        &mut self,
        def: &'static OpDef,
        callee: Name,
        arguments: &[Expr],
        span: Span,
    ) -> Option<Called> {
        let least = def.operands.len() + usize::from(def.property(PATH.name).is_some());
        let most = def.operands.len() + def.properties.len().min(1);
        let least = least.min(most);
        if !(least..=most).contains(&arguments.len()) {
            return self.report(wrong_count(callee, least..=most, arguments.len(), span));
        }
        let (tensors, literal) = arguments.split_at(def.operands.len());
        let purpose = format!("`{}`", callee.text);
        let operands: Vec<_> = tensors.iter().map(|each| self.tensor(each, &purpose)).collect();
        let mut op = NewOp::new(def);
        if let ([argument], [property, ..]) = (literal, def.properties) {
            let value = match property.name == PATH.name {
                true => self.path(argument),
                false => self.axis(def, argument),
            };
            op = op.property(property.name, value?);
        }
        let op = op.operands(operands.into_iter().collect::<Option<Vec<_>>>()?);
        if def.results.is_empty() {
            self.at(span).insert(op);
            return Some(Called::Nothing);
        }
        Some(Called::Value(self.emit(span, op.result(Type::UNRANKED_TENSOR))))
    }

    fn path(&mut self, argument: &Expr) -> Option<Attribute> {
        let ExprKind::String(path) = argument.kind else {
            let error = Diagnostic::error(argument.span, "expected a path in double quotes");
            return self.report(error.help("write `load(\"a.npy\")` or `save(a, \"a.npy\")`"));
        };
        Some(self.builder.string_attribute(path))
    }

    fn axis(&mut self, def: &OpDef, argument: &Expr) -> Option<Attribute> {
        match argument.kind {
            ExprKind::Number(axis) if axis.fract() == 0.0 => {
                Some(self.builder.integer_attribute(axis as i64, Type::I64))
            }
            _ => {
                let message = "an axis must be a whole number, written as a literal";
                let help = "to compare two tensors element by element, use `maximum(a, b)`";
                let means_maximum =
                    *def == dialect::MAX && !matches!(argument.kind, ExprKind::Number(_));
                let error = Diagnostic::error(argument.span, message);
                self.report(error.maybe_help(means_maximum.then_some(help)))
            }
        }
    }
}

pub fn builtin_names<'a>() -> impl Iterator<Item = &'a str> {
    BUILTINS.iter().map(|def| dialect::spelling(def))
}

pub fn builtin_named(name: &str) -> Option<&'static OpDef> {
    BUILTINS.iter().copied().find(|&def| dialect::spelling(def) == name)
}
