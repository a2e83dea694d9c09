//! The statements of a function, and the variables that they define.

use ir_core::{Block, Builder, NewOp, Place, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use toy_ast::ast::{self, Binding, Declared, Expr, ExprKind, Name, Statement};
use toy_source::wording::did_you_mean;
use toy_source::{Diagnostic, Problems, Span};

use super::builtin::builtin_named;
use super::{Globals, Kind, Returns};
use crate::dialect::{RESHAPE, RETURN};

/// Generates one function's body.
pub struct Body<'a, 'g> {
    pub builder: Builder<'g>,
    pub globals: &'g Globals<'a>,
    pub problems: &'g mut Problems,
    /// The tensors that have been reported for being used as structs.
    pub taken_for_structs: FxHashSet<Value>,
    syntax: &'a ast::Function<'a>,
    variables: FxHashMap<&'a str, Variable>,
}

#[derive(Clone, Copy)]
pub struct Typed {
    pub value: Value,
    pub kind: Kind,
}

struct Variable {
    value: Option<Typed>,
    /// `None` for a name that is only excused.
    definition: Option<Span>,
}

impl<'a, 'g> Body<'a, 'g> {
    pub fn new(
        builder: Builder<'g>,
        globals: &'g Globals<'a>,
        syntax: &'a ast::Function<'a>,
        problems: &'g mut Problems,
    ) -> Self {
        let taken_for_structs = FxHashSet::default();
        let variables = FxHashMap::default();
        Body { builder, globals, problems, taken_for_structs, syntax, variables }
    }

    pub fn generate(mut self, block: Block, parameters: &[Option<Kind>]) -> Option<Returns> {
        let function_location = self.builder.location;
        let values = self.builder.arguments(block).zip(parameters);
        for (parameter, (value, kind)) in self.syntax.parameters.iter().zip(values) {
            self.define("parameter", parameter.name, kind.map(|kind| Typed { value, kind }));
            // It may be the `a` of `def f(a b)`.
            if let (Declared::Struct(name), None) = (&parameter.declared, kind) {
                self.excuse(name.text);
            }
        }

        let mut returns = Some(Returns::Nothing);
        let mut statements = self.syntax.body.iter();
        for statement in &mut statements {
            let outcome = self.statement(statement);
            match statement {
                Statement::Return { keyword, .. } => {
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

    pub fn variable(&mut self, name: Name) -> Option<Typed> {
        match self.variables.get(name.text) {
            Some(variable) => variable.value,
            None if self.problems.is_full() => None,
            None => self.report(self.unknown_variable(name)),
        }
    }

    pub fn is_variable(&self, name: &str) -> bool {
        self.variables.contains_key(name)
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

    /// Gives what a `return` returns.
    fn statement(&mut self, statement: &'a Statement<'a>) -> Option<Returns> {
        match statement {
            Statement::Variable(binding, value) => {
                let value = self.initializer(binding, value);
                self.define("variable", binding.name, value);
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
            Statement::Broken(names) => names.iter().for_each(|name| self.excuse(name.text)),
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
        for statement in statements {
            self.statement(statement);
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

    fn define(&mut self, what: &str, name: Name<'a>, value: Option<Typed>) {
        let new = Variable { value, definition: Some(name.span) };
        let old = self.variables.insert(name.text, new);
        if let Some(first) = old.and_then(|variable| variable.definition) {
            let error = Diagnostic::redefinition(what, name.text, name.span, first);
            self.problems.push(error.help("a name keeps its value; give this one another name"));
            // Which of the two a later use means is anyone's guess.
            self.variables.insert(name.text, Variable { value: None, definition: Some(first) });
        }
    }

    /// Lets `name` be used without a further error.
    fn excuse(&mut self, name: &'a str) {
        self.variables.entry(name).or_insert(Variable { value: None, definition: None });
    }

    fn unknown_variable(&self, Name { text, span }: Name) -> Diagnostic {
        let later = self.syntax.body.iter().find_map(|statement| match statement {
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
            .maybe_help(did_you_mean(text, self.variables.keys().copied()))
    }
}
