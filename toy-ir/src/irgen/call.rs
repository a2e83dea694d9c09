//! Calls. A function of the program's own hides a built-in one.

use std::ops::RangeInclusive;

use ir_core::NewOp;
use toy_ast::ast::{Expr, ExprKind, Name};
use toy_source::wording::{counted, did_you_mean};
use toy_source::{Diagnostic, Span};

use super::body::Body;
use super::builtin::{builtin_named, builtin_names};
use super::globals::{Function, RESERVED};
use super::hints;
use super::kind::{Returns, Typed};
use super::structs::PARAMETER_HELP;
use crate::dialect::GENERIC_CALL;

pub enum Called {
    Nothing,
    Value(Typed),
}

impl<'a, 'g> Body<'a, 'g> {
    pub fn call_for_value(
        &mut self,
        callee: Name,
        arguments: &[Expr],
        span: Span,
    ) -> Option<Typed> {
        if let Called::Value(value) = self.call(callee, arguments, span)? {
            return Some(value);
        }
        let message = format!("`{}` returns nothing, so this call has no value", callee.text);
        let error = Diagnostic::error(span, message).here("a value is needed here");
        self.report(match self.function(callee) {
            Some(function) => {
                error.label(function.syntax.name.span, "this has no `return` with a value")
            }
            None => error.help(format!("make the `{}` a statement of its own", callee.text)),
        })
    }

    pub fn call(&mut self, callee: Name, arguments: &[Expr], span: Span) -> Option<Called> {
        match builtin_named(callee.text) {
            Some(def) if !self.may_be_hidden(callee) => {
                self.call_builtin(def, callee, arguments, span)
            }
            _ => self.call_function(callee, arguments, span),
        }
    }

    /// Whether the program has a function of this name, or may have meant to.
    pub fn may_be_hidden(&self, builtin: Name) -> bool {
        self.function(builtin).is_some()
            || self.globals.excused.contains(builtin.text) && !RESERVED.contains(&builtin.text)
    }

    fn call_function(&mut self, callee: Name, arguments: &[Expr], span: Span) -> Option<Called> {
        // The path in a call to a mistyped `load` is no second mistake.
        let is_known = self.function(callee).is_some();
        let checked =
            arguments.iter().filter(|each| is_known || !matches!(each.kind, ExprKind::String(_)));
        let values: Vec<_> = checked.map(|argument| self.expression(argument)).collect();
        let function = match self.function(callee) {
            Some(function) if function.parameters.len() == arguments.len() => function,
            // `def f(a b)` has been reported, and was meant to have two parameters.
            Some(function) if function.parameters.iter().any(Option::is_none) => return None,
            Some(function) => {
                let wanted = function.parameters.len();
                let error = wrong_count(callee, wanted..=wanted, arguments.len(), span);
                let error = Diagnostic { help: None, ..error };
                return self.report(error.label(function.syntax.name.span, "defined here"));
            }
            None if self.problems.is_full() || self.globals.excused.contains(callee.text) => {
                return None;
            }
            None => return self.report(self.unknown_function(callee)),
        };

        let mut operands = Vec::new();
        for (index, value) in values.into_iter().enumerate() {
            let (Some(wanted), Some(found)) = (function.parameters[index], value) else { continue };
            let parameter = &function.syntax.parameters[index];
            let argument = arguments[index].span;
            match self.globals.structs.check(&self.builder, wanted, found.kind, argument) {
                Ok(()) => operands.push(found.value),
                Err(mut error) => {
                    error.message += &format!(", in this call to `{}`", callee.text);
                    let error =
                        error.maybe_help(wanted.definition.is_none().then_some(PARAMETER_HELP));
                    self.problems.push(error.label(parameter.span, "for this parameter"));
                }
            }
        }
        if operands.len() != arguments.len() {
            return None;
        }

        let symbol = self.builder.symbol_attribute(callee.text);
        let call = NewOp::new(&GENERIC_CALL).property("callee", symbol).operands(operands);
        if let Some(Returns::Value(kind)) = function.returns {
            let result = self.emit(callee.span, call.result(kind.ty));
            return Some(Called::Value(Typed { kind, ..result }));
        }
        // A callee with a faulty `return` is still called, which gives its parameters shapes.
        self.at(callee.span).insert(call);
        function.returns.map(|_| Called::Nothing)
    }

    fn unknown_function(&self, Name { text, span }: Name) -> Diagnostic {
        let names = self.globals.function_names.keys().copied().chain(builtin_names());
        Diagnostic::error(span, format!("there is no function named `{text}`"))
            .maybe_help(
                self.variables
                    .contains(text)
                    .then(|| format!("`{text}` is a variable, not a function")),
            )
            .maybe_help(
                self.globals
                    .structs
                    .contains(text)
                    .then(|| format!("a struct is made with braces: `{text} a = {{1, 2}};`")),
            )
            .maybe_help(hints::for_function(text))
            .maybe_help(did_you_mean(text, names))
            .help("docs/language.md lists the built-in functions")
    }

    fn function(&self, name: Name) -> Option<&'g Function<'a>> {
        self.globals.function_names.get(name.text).map(|&index| &self.globals.functions[index])
    }
}

pub fn wrong_count(
    callee: Name,
    wanted: RangeInclusive<usize>,
    given: usize,
    span: Span,
) -> Diagnostic {
    let wanted = match wanted.into_inner() {
        (min, max) if min == max => counted(max, "argument"),
        (min, usize::MAX) => format!("at least {min} arguments"),
        (min, max) => format!("{min} or {max} arguments"),
    };
    let help = match callee.text {
        "print" => Some("with a text among them it takes any number: `print(\"a\", a, b)`"),
        "zeros" | "reshape" | "random" => Some("a shape is one argument, such as `[2, 3]`"),
        "range" => Some("there is no step; scale the result, as in `range(n) * 2`"),
        _ => None,
    };
    let message = format!("`{}` takes {wanted}, but is given {given}", callee.text);
    Diagnostic::error(span, message).maybe_help(help)
}
