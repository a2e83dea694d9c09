//! The syntax tree.
//!
//! Runs of operators, signs and fields are lists, not nested nodes. The tree is thus only as deep
//! as the brackets in the text, which are limited, and code may recurse over it freely. The
//! common lists are boxed slices, since a `Vec` of one item has room for four.

use std::rc::Rc;

use toy_source::Span;

pub struct Module<'s> {
    pub items: Vec<Item<'s>>,
}

pub enum Item<'s> {
    Function(Function<'s>),
    Struct(Struct<'s>),
    /// Text that did not parse, with the names that it may have meant to define.
    Broken(Vec<Name<'s>>),
}

pub struct Function<'s> {
    pub keyword: Span,
    pub name: Name<'s>,
    pub parameters: Box<[Binding<'s>]>,
    pub body: Box<[Statement<'s>]>,
}

pub struct Struct<'s> {
    pub keyword: Span,
    pub name: Name<'s>,
    pub fields: Vec<Binding<'s>>,
}

#[derive(Clone, Copy)]
pub struct Name<'s> {
    pub text: &'s str,
    pub span: Span,
}

/// Introduces a variable, a parameter or a field: `var a<2, 3>`, `a` or `Pair a`.
pub struct Binding<'s> {
    pub span: Span,
    pub name: Name<'s>,
    pub declared: Declared<'s>,
}

pub enum Declared<'s> {
    Nothing,
    Shape(Vec<u64>),
    Struct(Name<'s>),
    /// A shape that no tensor can have.
    Broken,
}

pub enum Statement<'s> {
    Variable(Binding<'s>, Expr<'s>),
    Return {
        keyword: Span,
        value: Option<Expr<'s>>,
    },
    Expr(Expr<'s>),
    /// Text that did not parse, with the names that it may have meant to define.
    Broken(Vec<Name<'s>>),
}

pub struct Expr<'s> {
    pub span: Span,
    pub kind: ExprKind<'s>,
}

pub enum ExprKind<'s> {
    Number(f64),
    Tensor(Rc<Tensor>),
    Struct(Vec<Expr<'s>>),
    /// The path of a `load` or a `save`. It is no value.
    String(&'s str),
    Variable(&'s str),
    Call {
        callee: Name<'s>,
        arguments: Box<[Expr<'s>]>,
    },
    /// `base.a.b`
    Fields {
        base: Box<Expr<'s>>,
        fields: Vec<Name<'s>>,
    },
    /// `--operand`
    Negation {
        signs: Vec<Span>,
        operand: Box<Expr<'s>>,
    },
    /// `first + a - b`: operators of one precedence, applied from the left.
    Chain {
        first: Box<Expr<'s>>,
        rest: Box<[Operation<'s>]>,
    },
}

/// A tensor literal, with its elements in row-major order.
pub struct Tensor {
    pub shape: Vec<u64>,
    pub elements: Vec<f64>,
}

/// An operator with its right operand.
pub struct Operation<'s> {
    pub operator: Operator,
    pub span: Span,
    /// Where the operand starts, parentheses included. The tutorial's dumps locate it there.
    pub operand_start: u32,
    pub operand: Expr<'s>,
}

#[derive(Clone, Copy)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    MatrixProduct,
}

impl<'s> Module<'s> {
    pub fn functions(&self) -> impl Iterator<Item = &Function<'s>> {
        self.items.iter().filter_map(|item| match item {
            Item::Function(function) => Some(function),
            _ => None,
        })
    }

    /// The names in the items that did not parse.
    pub fn broken_names(&self) -> impl Iterator<Item = &'s str> {
        let names = self.items.iter().flat_map(|item| match item {
            Item::Broken(names) => &names[..],
            _ => &[],
        });
        names.map(|name| name.text)
    }

    pub fn structs(&self) -> impl Iterator<Item = &Struct<'s>> {
        self.items.iter().filter_map(|item| match item {
            Item::Struct(definition) => Some(definition),
            _ => None,
        })
    }
}

impl<'s> Function<'s> {
    /// The callee of every call in the body.
    pub fn callees(&self) -> Vec<Name<'s>> {
        let mut callees = Vec::new();
        for value in self.body.iter().filter_map(Statement::value) {
            value.collect_callees(&mut callees);
        }
        callees
    }
}

impl<'s> Statement<'s> {
    pub fn value(&self) -> Option<&Expr<'s>> {
        match self {
            Statement::Variable(_, value) | Statement::Expr(value) => Some(value),
            Statement::Return { value, .. } => value.as_ref(),
            Statement::Broken(_) => None,
        }
    }

    /// Where the statement begins, unless it is broken.
    pub fn head(&self) -> Option<Span> {
        match self {
            Statement::Variable(binding, _) => Some(binding.span),
            Statement::Return { keyword, .. } => Some(*keyword),
            Statement::Expr(value) => Some(value.span),
            Statement::Broken(_) => None,
        }
    }
}

impl<'s> Expr<'s> {
    fn collect_callees(&self, callees: &mut Vec<Name<'s>>) {
        match &self.kind {
            ExprKind::Call { callee, arguments } => {
                callees.push(*callee);
                arguments.iter().for_each(|argument| argument.collect_callees(callees));
            }
            ExprKind::Fields { base: inner, .. } | ExprKind::Negation { operand: inner, .. } => {
                inner.collect_callees(callees);
            }
            ExprKind::Chain { first, rest } => {
                first.collect_callees(callees);
                rest.iter().for_each(|operation| operation.operand.collect_callees(callees));
            }
            ExprKind::Number(_)
            | ExprKind::Tensor(_)
            | ExprKind::Struct(_)
            | ExprKind::String(_)
            | ExprKind::Variable(_) => {}
        }
    }
}

impl Operator {
    pub fn symbol(self) -> char {
        match self {
            Operator::Add => '+',
            Operator::Subtract => '-',
            Operator::Multiply => '*',
            Operator::Divide => '/',
            Operator::MatrixProduct => '@',
        }
    }
}
