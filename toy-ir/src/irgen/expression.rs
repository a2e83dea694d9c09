//! Expressions other than calls. Operands are evaluated from left to right.

use ir_core::{Attribute, LocationData, NewOp, OpDef, Type, Value};
use toy_ast::ast::{Expr, ExprKind, Name, Operation, Operator};
use toy_source::{Diagnostic, Span, limits};

use super::statement::{Body, Typed};
use super::{Kind, structs};
use crate::dialect::{self, Constant, field_types, struct_type};

impl Body<'_, '_> {
    pub fn expression(&mut self, expr: &Expr) -> Option<Typed> {
        match &expr.kind {
            ExprKind::Number(_) | ExprKind::Tensor(_) => {
                let (value, _) = self.literal(expr, 0)?;
                Some(self.emit(expr.span, Constant::op(&self.builder, value)))
            }
            ExprKind::Struct(_) => {
                let (value, ty) = self.literal(expr, 0)?;
                let op = NewOp::new(&dialect::STRUCT_CONSTANT).property("value", value).result(ty);
                Some(self.emit(expr.span, op))
            }
            ExprKind::String(_) => {
                let error =
                    Diagnostic::error(expr.span, "a path can only be given to `load` or `save`");
                self.report(error.help("Toy has no strings: values are tensors and structs"))
            }
            ExprKind::Variable(text) => self.variable(Name { text, span: expr.span }),
            ExprKind::Call { callee, arguments } => {
                self.call_for_value(*callee, arguments, expr.span)
            }
            ExprKind::Fields { base, fields } => {
                let base = self.expression(base)?;
                fields.iter().try_fold(base, |base, &field| self.field(base, field))
            }
            ExprKind::Negation { signs, operand } => {
                let operand = self.tensor(operand, "`-`")?;
                let negate = |value, &sign| self.at(sign).value(tensor_op(&dialect::NEG, [value]));
                Some(Typed { value: signs.iter().rev().fold(operand, negate), kind: Kind::TENSOR })
            }
            ExprKind::Chain { first, rest } => {
                let mut left = self.tensor(first, "arithmetic");
                for operation in rest {
                    let right = self.tensor(&operation.operand, "arithmetic");
                    left = left.zip(right).map(|operands| self.binary(operation, operands.into()));
                }
                Some(Typed { value: left?, kind: Kind::TENSOR })
            }
        }
    }

    /// An expression for `purpose`, which needs a tensor.
    pub fn tensor(&mut self, expr: &Expr, purpose: &str) -> Option<Value> {
        let Typed { value, kind } = self.expression(expr)?;
        if field_types(&self.builder, kind.ty).is_none() {
            return Some(value);
        }
        let found = self.globals.structs.describe(&self.builder, kind);
        let error =
            Diagnostic::error(expr.span, format!("{purpose} needs a tensor, but this is {found}"));
        self.report(error.help("take one of its fields, as in `value.field`"))
    }

    /// Inserts an op with one result.
    pub fn emit(&mut self, span: Span, op: NewOp) -> Typed {
        let value = self.at(span).value(op);
        Typed { value, kind: Kind { ty: self.builder.type_of(value), definition: None } }
    }

    fn binary(&mut self, operation: &Operation, operands: [Value; 2]) -> Value {
        let def = match operation.operator {
            Operator::Add => &dialect::ADD,
            Operator::Subtract => &dialect::SUB,
            Operator::Multiply => &dialect::MUL,
            Operator::Divide => &dialect::DIV,
            Operator::MatrixProduct => &dialect::MATMUL,
        };
        let location =
            LocationData::Source { span: operation.span, anchor: operation.operand_start };
        self.builder.location = self.builder.new_location(location);
        self.builder.value(tensor_op(def, operands))
    }

    fn field(&mut self, base: Typed, name: Name) -> Option<Typed> {
        let Some(definition) = base.kind.definition else {
            let is_new = self.taken_for_structs.insert(base.value);
            return if is_new { self.report(self.no_fields(base, name)) } else { None };
        };
        if self.problems.is_full() {
            return None;
        }
        let (index, kind) = match self.globals.structs.field(definition, name) {
            Ok(field) => field,
            Err(error) => return self.report(error),
        };
        let index = self.builder.integer_attribute(index as i64, Type::I64);
        let access = NewOp::new(&dialect::STRUCT_ACCESS).operands([base.value]).result(kind.ty);
        Some(Typed { kind, ..self.emit(name.span, access.property("index", index)) })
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
            .maybe_help(is_parameter.then_some(structs::PARAMETER_HELP))
    }

    /// The value of a literal that is inside `depth` struct literals, and its type as a field.
    fn literal(&mut self, expr: &Expr, depth: usize) -> Option<(Attribute, Type)> {
        let (shape, elements): (&[u64], &[f64]) = match &expr.kind {
            ExprKind::Number(number) => (&[], std::slice::from_ref(number)),
            ExprKind::Tensor(tensor) => (&tensor.shape, &tensor.elements),
            ExprKind::Struct(_) if depth == limits::STRUCT_NESTING => {
                return self.report(structs::nesting_exceeded(expr.span));
            }
            ExprKind::Struct(fields) => {
                let fields = fields.iter().map(|field| self.literal(field, depth + 1));
                let (values, types): (Vec<_>, Vec<_>) = fields.collect::<Option<_>>()?;
                let ty = struct_type(&mut self.builder, types);
                return Some((self.builder.array_attribute(values), ty));
            }
            _ => {
                let message = "a struct literal holds only numbers and other literals";
                return self.report(Diagnostic::error(expr.span, message).here("not a literal"));
            }
        };
        let ty = self.builder.tensor_type(shape);
        Some((self.builder.dense_attribute(ty, elements), Type::UNRANKED_TENSOR))
    }
}

/// An op whose result's shape is left to inference.
fn tensor_op<const N: usize>(def: &'static OpDef, operands: [Value; N]) -> NewOp {
    NewOp::new(def).operands(operands).result(Type::UNRANKED_TENSOR)
}
