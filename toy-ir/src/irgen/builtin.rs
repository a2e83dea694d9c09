//! Calls to the built-in functions. Each is the op of the same name.

use std::ops::RangeInclusive;

use ir_core::{Attribute, NewOp, OpDef, Type};
use toy_ast::ast::{Expr, ExprKind, Name};
use toy_source::{Diagnostic, Span};

use super::body::Body;
use super::call::{Called, wrong_count};
use crate::dialect::{
    self, BUILTINS, CONCAT, Item, LOAD, NAME, PATH, PRINT, PrintLine, RESHAPE, SAVE,
};

impl Body<'_, '_> {
    /// The arguments are the op's operands, and then any that become properties.
    pub fn call_builtin(
        &mut self,
        def: &'static OpDef,
        callee: Name,
        arguments: &[Expr],
        span: Span,
    ) -> Option<Called> {
        if *def == PRINT && arguments.iter().any(|each| matches!(each.kind, ExprKind::String(_))) {
            return self.print_line(arguments, span);
        }
        if !argument_count(def).contains(&arguments.len()) {
            return self.report(wrong_count(callee, argument_count(def), arguments.len(), span));
        }
        let literal_axis = match arguments {
            [_, Expr { kind: ExprKind::Number(axis), .. }] if def.property("axis").is_some() => {
                (axis.fract() == 0.0).then_some(*axis as i64)
            }
            _ => None,
        };
        let has_properties = literal_axis.is_some() || def.property(PATH.name).is_some();
        let (tensors, literals) =
            arguments.split_at(if has_properties { def.operands.len() } else { arguments.len() });
        let operands = self.tensors(tensors, &format!("`{}`", callee.text));

        let mut op = NewOp::new(def);
        if let Some(axis) = literal_axis {
            op = op.property("axis", self.builder.integer_attribute(axis, Type::I64));
        } else {
            for (property, literal) in [PATH.name, NAME.name].into_iter().zip(literals) {
                op = op.property(property, self.text(property, literal)?);
            }
        }
        let op = op.operands(operands?);
        if def.results.is_empty() {
            self.at(span).insert(op);
            return Some(Called::Nothing);
        }
        Some(Called::Value(self.emit(span, op.result(Type::UNRANKED_TENSOR))))
    }

    fn print_line(&mut self, arguments: &[Expr], span: Span) -> Option<Called> {
        let item = |argument: &Expr| match argument.kind {
            ExprKind::String(text) => {
                if text.contains("\\n") || text.contains("\\t") {
                    let message = "a text has no escapes, so this `\\` is printed as it is";
                    let warning = Diagnostic::warning(argument.span, message);
                    self.problems.push(warning.help("each `print` with a text ends its line"));
                }
                Some(Item::Text(text.to_owned()))
            }
            _ => self.tensor(argument, "`print`").map(Item::Value),
        };
        let items: Vec<_> = arguments.iter().map(item).collect();
        let op =
            PrintLine { items: items.into_iter().collect::<Option<_>>()? }.op(&mut self.builder);
        self.at(span).insert(op);
        Some(Called::Nothing)
    }

    /// A path or a name, as `what` says.
    fn text(&mut self, what: &str, argument: &Expr) -> Option<Attribute> {
        let error = |message| Diagnostic::error(argument.span, message);
        match argument.kind {
            ExprKind::String("") => self.report(error(format!("this {what} is empty"))),
            ExprKind::String(text) => Some(self.builder.string_attribute(text)),
            _ => {
                self.report(error(format!("expected a {what} in double quotes")).help(
                    "write `load(\"a.npy\")`, `load(\"a.npz\", \"x\")` or `save(a, \"a.npy\")`",
                ))
            }
        }
    }
}

fn argument_count(def: &OpDef) -> RangeInclusive<usize> {
    let operands = def.operands.len();
    match def {
        _ if *def == LOAD => 1..=2,
        _ if *def == SAVE || *def == RESHAPE => 2..=2,
        _ if *def == CONCAT => 2..=usize::MAX,
        _ => operands..=operands + usize::from(def.more_operands.is_some()),
    }
}

pub fn builtin_names<'a>() -> impl Iterator<Item = &'a str> {
    BUILTINS.iter().map(|def| dialect::spelling(def))
}

pub fn builtin_named(name: &str) -> Option<&'static OpDef> {
    BUILTINS.iter().copied().find(|def| def.name.strip_prefix("toy.") == Some(name))
}
