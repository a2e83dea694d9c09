//! The statements of a function, and the variables that they define.

use ir_core::{Block, NewOp, Place};
use toy_ast::ast::{Binding, Declared, Expr, ExprKind, Name, Statement};
use toy_source::wording::did_you_mean;
use toy_source::{Diagnostic, Span};

use super::body::Body;
use super::builtin::builtin_named;
use super::held::Held;
use super::hints;
use super::kind::{Kind, Returns, Typed};
use crate::dialect::{RESHAPE, RETURN};

impl<'a> Body<'a, '_> {
    pub fn generate(mut self, block: Block, parameters: &[Option<Kind>]) -> Option<Returns> {
        let function_location = self.builder.location;
        let values = self.builder.arguments(block).zip(parameters);
        for (parameter, (value, kind)) in self.syntax.parameters.iter().zip(values) {
            self.define("parameter", parameter.name, kind.map(|kind| Typed { value, kind }));
            // It may be the `a` of `def f(a b)`.
            if let (Declared::Struct(name), None) = (&parameter.declared, kind) {
                self.variables.excuse(name.text);
            }
        }

        let mut returns = Some(Returns::Nothing);
        let mut statements = self.syntax.body.statements.iter();
        for statement in &mut statements {
            let outcome = self.statement(statement);
            match statement {
                Statement::Return { keyword, .. } => {
                    if outcome.is_none() {
                        self.at(*keyword).insert(NewOp::new(&RETURN));
                    }
                    self.unreachable_statements(*keyword, statements.as_slice());
                    return outcome;
                }
                // It may have been meant as a `return`.
                Statement::Broken(_) => returns = None,
                _ => {}
            }
        }
        self.builder.location = function_location;
        self.builder.insert(NewOp::new(&RETURN));
        returns
    }

    /// Gives what a `return` returns.
    pub fn statement(&mut self, statement: &'a Statement<'a>) -> Option<Returns> {
        match statement {
            Statement::Variable(binding, value) => {
                let value = self.initializer(binding, value);
                self.define("variable", binding.name, value);
            }
            Statement::Assignment(assignment) => _ = self.assign(assignment),
            Statement::For(_) | Statement::While(_) | Statement::If(_) => {
                _ = self.control(statement)
            }
            Statement::Return { keyword, .. } if self.depth > 0 => {
                let error = Diagnostic::error(*keyword, "`return` cannot stand inside a block");
                let help = "assign the result to a variable here, and return that at the end";
                self.problems.push(error.help(help));
            }
            Statement::Return { keyword, value } => {
                let returned = match value {
                    Some(value) => Some(self.expression(value)?),
                    None => None,
                };
                let operand = returned.map(|typed| typed.value);
                self.at(*keyword).insert(NewOp::new(&RETURN).operands(operand));
                return Some(returned.map_or(Returns::Nothing, |typed| Returns::Value(typed.kind)));
            }
            Statement::Expr(Expr { kind: ExprKind::Call { callee, arguments }, span }) => {
                self.call(*callee, arguments, *span);
            }
            Statement::Expr(value) => _ = self.expression(value),
            Statement::Broken(names) => {
                names.iter().for_each(|name| self.variables.excuse(name.text))
            }
        }
        None
    }

    /// They are checked like any others, in a block that is then thrown away.
    fn unreachable_statements(&mut self, keyword: Span, statements: &'a [Statement<'a>]) {
        let Some(first) = statements.iter().find_map(Statement::head) else { return };
        let warning = Diagnostic::warning(first, "this code comes after `return`, and never runs");
        self.problems.push(warning.here("unreachable").label(keyword, "the function ends here"));

        let scratch = self.builder.new_block([]);
        self.builder.place = Place::End(scratch);
        let noted = self.notes.as_ref().map_or(0, |notes| notes.values.len());
        for statement in statements {
            self.statement(statement);
        }
        if let Some(notes) = &mut self.notes {
            notes.values.truncate(noted);
        }
        while let Some(op) = self.builder.last_op(scratch) {
            self.builder.erase(op);
        }
    }

    fn initializer(&mut self, binding: &Binding, value: &Expr) -> Option<Typed> {
        match &binding.declared {
            Declared::Nothing => self.expression(value),
            Declared::Broken => self.expression(value).and(None),
            Declared::Shape(shape) => {
                let input = self.tensor(value, "a reshape")?;
                let ty = self.builder.tensor_type(shape);
                Some(self.emit(binding.span, NewOp::new(&RESHAPE).operands([input]).result(ty)))
            }
            Declared::Struct(name) => {
                let kind = self.globals.structs.kind(*name, self.problems);
                let found = self.expression(value)?;
                let kind = kind?;
                match self.globals.structs.check(&self.builder, kind, found.kind, value.span) {
                    Ok(()) => Some(Typed { kind, ..found }),
                    Err(error) => self.report(error),
                }
            }
        }
    }

    pub fn define(&mut self, what: &str, name: Name<'a>, value: Option<Typed>) {
        value.inspect(|&value| self.note(name.span, value));
        let contents =
            value.map(|Typed { value, kind }| (kind, Held::new(&self.builder, value, None)));
        self.problems.extend(self.variables.define(what, name, contents).err());
    }

    pub fn unknown_variable(&self, Name { text, span }: Name) -> Diagnostic {
        if let Some(definition) = self.variables.ended(text) {
            return Diagnostic::error(span, format!("`{text}` is used after its block has ended"))
                .here("used here")
                .label(definition, "it is local to the block of this")
                .help("define it before the block, and assign to it inside");
        }
        let later = self.syntax.body.statements.iter().find_map(|statement| match statement {
            Statement::Variable(binding, _) if binding.name.text == text => Some(binding.name.span),
            _ => None,
        });
        if let Some(definition) = later {
            return Diagnostic::error(span, format!("`{text}` is used before it has a value"))
                .here("used here")
                .label(definition, "it has a value only after this statement");
        }
        let is_function =
            self.globals.function_names.contains_key(text) || builtin_named(text).is_some();
        let help = is_function.then(|| format!("`{text}` is a function; call it as `{text}(...)`"));
        Diagnostic::error(span, format!("there is no variable named `{text}`"))
            .maybe_help(help)
            .maybe_help(hints::for_variable(text))
            .maybe_help(did_you_mean(text, self.variables.names()))
            .help(format!("a variable is defined with `var {text} = ...;`"))
    }
}
