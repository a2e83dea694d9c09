//! Expressions other than calls and accesses. Operands are evaluated from left to right.

use ir_core::{Attribute, LocationData, NewOp, Type, Value};
use smallvec::SmallVec;
use toy_ast::ast::{Expr, ExprKind, Operation, Operator};
use toy_source::{Diagnostic, Span};

use super::body::{Body, tensor_op};
use super::kind::{Kind, Typed};
use crate::dialect::{self, Constant, field_types, struct_type};

impl Body<'_, '_> {
    pub fn expression(&mut self, expr: &Expr) -> Option<Typed> {
        self.evaluate(expr).inspect(|&value| self.note(expr.span, value))
    }

    fn evaluate(&mut self, expr: &Expr) -> Option<Typed> {
        match &expr.kind {
            ExprKind::Number(_) | ExprKind::Tensor(_) => {
                let (value, _) = self.literal(expr);
                Some(self.emit(expr.span, Constant::op(&self.builder, value)))
            }
            ExprKind::Stack(entries) => {
                let entries = self.tensors(entries, "stacking")?;
                Some(self.emit(expr.span, tensor_op(&dialect::STACK, entries)))
            }
            ExprKind::Struct(fields) => self.structure(expr, fields),
            ExprKind::String(_) => {
                let message = "a text can only be given to `print`, `load` or `save`";
                let error = Diagnostic::error(expr.span, message);
                self.report(error.help("Toy has no strings: values are tensors and structs"))
            }
            ExprKind::Variable(_) => self.access(expr, &[]),
            ExprKind::Access { base, steps } => self.access(base, steps),
            ExprKind::Call { callee, arguments } => {
                self.call_for_value(*callee, arguments, expr.span)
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
        let value = self.expression(expr)?;
        self.as_tensor(value, expr.span, purpose)
    }

    /// Checks them all, even after a fault in one.
    pub fn tensors(&mut self, exprs: &[Expr], purpose: &str) -> Option<SmallVec<Value, 2>> {
        let values: SmallVec<_, 2> = exprs.iter().map(|each| self.tensor(each, purpose)).collect();
        values.into_iter().collect()
    }

    pub fn as_tensor(
        &mut self,
        Typed { value, kind }: Typed,
        span: Span,
        purpose: &str,
    ) -> Option<Value> {
        if field_types(&self.builder, kind.ty).is_none() {
            return Some(value);
        }
        let found = self.globals.structs.describe(&self.builder, kind);
        let error =
            Diagnostic::error(span, format!("{purpose} needs a tensor, but this is {found}"));
        self.report(error.help("take one of its fields, as in `value.field`"))
    }

    fn binary(&mut self, operation: &Operation, operands: [Value; 2]) -> Value {
        let def = match operation.operator {
            Operator::Or => &dialect::OR,
            Operator::And => &dialect::AND,
            Operator::Less => &dialect::LESS,
            Operator::LessEqual => &dialect::LESS_EQUAL,
            Operator::Greater => &dialect::GREATER,
            Operator::GreaterEqual => &dialect::GREATER_EQUAL,
            Operator::Equal => &dialect::EQUAL,
            Operator::NotEqual => &dialect::NOT_EQUAL,
            Operator::Add => &dialect::ADD,
            Operator::Subtract => &dialect::SUB,
            Operator::Multiply => &dialect::MUL,
            Operator::Divide => &dialect::DIV,
            Operator::Matmul => &dialect::MATMUL,
        };
        let location =
            LocationData::Source { span: operation.span, anchor: operation.operand_start };
        self.builder.location = self.builder.new_location(location);
        let value = self.builder.value(tensor_op(def, operands));
        self.note(operation.span, Typed { value, kind: Kind::TENSOR });
        value
    }

    /// One that holds only literals is a constant, as in the tutorial.
    fn structure(&mut self, expr: &Expr, fields: &[Expr]) -> Option<Typed> {
        let (op, ty) = if is_literal(expr) {
            let (value, ty) = self.literal(expr);
            (NewOp::new(&dialect::STRUCT_CONSTANT).property("value", value), ty)
        } else {
            let fields: Vec<_> = fields.iter().map(|field| self.expression(field)).collect();
            let fields: Vec<Typed> = fields.into_iter().collect::<Option<_>>()?;
            let as_field =
                |ty| field_types(&self.builder, ty).map_or(Type::UNRANKED_TENSOR, |_| ty);
            let types: Vec<_> = fields.iter().map(|field| as_field(field.kind.ty)).collect();
            let op = NewOp::new(&dialect::STRUCT).operands(fields.iter().map(|field| field.value));
            (op, struct_type(&mut self.builder, types))
        };
        match self.globals.structs.check_size(&self.builder, ty, "this struct", expr.span) {
            Ok(()) => Some(self.emit(expr.span, op.result(ty))),
            Err(error) => self.report(error),
        }
    }

    /// The value of a literal, and its type as a field.
    fn literal(&mut self, expr: &Expr) -> (Attribute, Type) {
        let (shape, elements): (&[u64], &[f64]) = match &expr.kind {
            ExprKind::Number(number) => (&[], std::slice::from_ref(number)),
            ExprKind::Tensor(tensor) => (&tensor.shape, &tensor.elements),
            ExprKind::Struct(fields) => {
                let (values, types): (_, Vec<_>) =
                    fields.iter().map(|each| self.literal(each)).unzip();
                return (
                    self.builder.array_attribute(values),
                    struct_type(&mut self.builder, types),
                );
            }
            _ => unreachable!("this is a literal"),
        };
        let ty = self.builder.tensor_type(shape);
        (self.builder.dense_attribute(ty, elements), Type::UNRANKED_TENSOR)
    }
}

fn is_literal(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Struct(fields) => fields.iter().all(is_literal),
        kind => matches!(kind, ExprKind::Number(_) | ExprKind::Tensor(_)),
    }
}
