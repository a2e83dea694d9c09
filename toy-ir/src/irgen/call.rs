//! Calls, to the program's functions and to the built-in ones.

use ir_core::NewOp;
use toy_ast::ast::{Expr, Name};
use toy_source::wording::{counted, did_you_mean};
use toy_source::{Diagnostic, Span};

use super::expression::tensor_op;
use super::statement::{Body, Typed};
use super::structs::PARAMETER_HELP;
use super::{Function, RESERVED, Returns};
use crate::dialect::{GENERIC_CALL, PRINT, TRANSPOSE};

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
            None => error.help("make the `print` a statement of its own"),
        })
    }

    pub fn call(&mut self, callee: Name, arguments: &[Expr], span: Span) -> Option<Called> {
        match (callee.text, arguments) {
            ("print", [argument]) => {
                let input = self.tensor(argument, "`print`")?;
                self.at(span).insert(NewOp::new(&PRINT).operands([input]));
                Some(Called::Nothing)
            }
            ("transpose", [argument]) => {
                let input = self.tensor(argument, "`transpose`")?;
                Some(Called::Value(self.emit(span, tensor_op(&TRANSPOSE, [input]))))
            }
            _ => self.call_function(callee, arguments, span),
        }
    }

    fn call_function(&mut self, callee: Name, arguments: &[Expr], span: Span) -> Option<Called> {
        let values: Vec<_> = arguments.iter().map(|argument| self.expression(argument)).collect();
        let function = match self.function(callee) {
            Some(function) if function.parameters.len() == arguments.len() => function,
            // `def f(a b)` has been reported, and was meant to have two parameters.
            Some(function) if function.parameters.iter().any(Option::is_none) => return None,
            Some(function) => {
                let error = wrong_count(callee, function.parameters.len(), arguments.len(), span);
                return self.report(error.label(function.syntax.name.span, "defined here"));
            }
            None if RESERVED.contains(&callee.text) => {
                return self.report(wrong_count(callee, 1, arguments.len(), span));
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
            match self.globals.structs.check(
                &self.builder,
                wanted,
                found.kind,
                arguments[index].span,
            ) {
                Ok(()) => operands.push(found.value),
                Err(mut error) => {
                    error.message += &format!(", in this call to `{}`", callee.text);
                    let error =
                        error.maybe_help(wanted.definition.is_none().then_some(PARAMETER_HELP));
                    self.problems.push(error.label(parameter.span, "for this parameter"));
                }
            }
        }
        let returns = function.returns.filter(|_| operands.len() == arguments.len())?;

        let symbol = self.builder.symbol_attribute(callee.text);
        let call = NewOp::new(&GENERIC_CALL).property("callee", symbol).operands(operands);
        Some(match returns {
            Returns::Value(kind) => {
                Called::Value(Typed { kind, ..self.emit(callee.span, call.result(kind.ty)) })
            }
            Returns::Nothing => {
                self.at(callee.span).insert(call);
                Called::Nothing
            }
        })
    }

    fn unknown_function(&self, Name { text, span }: Name) -> Diagnostic {
        let names = self.globals.function_names.keys().copied().chain(RESERVED);
        Diagnostic::error(span, format!("there is no function named `{text}`"))
            .maybe_help(
                self.is_variable(text).then(|| format!("`{text}` is a variable, not a function")),
            )
            .maybe_help(
                self.globals
                    .structs
                    .contains(text)
                    .then(|| format!("a struct is made with braces: `{text} a = {{1, 2}};`")),
            )
            .maybe_help(did_you_mean(text, names))
            .help("only `print` and `transpose` are built in")
    }

    fn function(&self, name: Name) -> Option<&'g Function<'a>> {
        self.globals.function_names.get(name.text).map(|&index| &self.globals.functions[index])
    }
}

fn wrong_count(callee: Name, wanted: usize, given: usize, span: Span) -> Diagnostic {
    let wanted = counted(wanted, "argument");
    Diagnostic::error(span, format!("`{}` takes {wanted}, but is given {given}", callee.text))
}
