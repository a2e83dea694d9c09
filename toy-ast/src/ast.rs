//! The syntax tree.
//!
//! Runs of operators, signs, fields and `else if`s are lists, not nested nodes. The tree is thus only as deep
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
    pub body: Block<'s>,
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
    Assignment(Box<Assignment<'s>>),
    For(Box<For<'s>>),
    While(Box<Guarded<'s>>),
    If(Box<If<'s>>),
    Return {
        keyword: Span,
        value: Option<Expr<'s>>,
    },
    Expr(Expr<'s>),
    /// Text that did not parse, with the names that it may have meant to define.
    Broken(Vec<Name<'s>>),
}

/// `variable.field[i] = value`
pub struct Assignment<'s> {
    /// All that is before the `=`.
    pub target: Span,
    pub variable: Name<'s>,
    pub steps: Vec<Step<'s>>,
    pub value: Expr<'s>,
}

pub struct For<'s> {
    pub keyword: Span,
    pub variable: Name<'s>,
    pub sequence: Expr<'s>,
    pub body: Block<'s>,
}

/// `while condition { ... }`, or `if condition { ... }`
pub struct Guarded<'s> {
    pub keyword: Span,
    pub condition: Expr<'s>,
    pub body: Block<'s>,
}

pub struct If<'s> {
    /// The `if`, and then each `else if`.
    pub branches: Vec<Guarded<'s>>,
    pub otherwise: Option<Block<'s>>,
}

pub struct Block<'s> {
    /// From brace to brace.
    pub span: Span,
    pub statements: Box<[Statement<'s>]>,
}

pub struct Expr<'s> {
    pub span: Span,
    pub kind: ExprKind<'s>,
}

pub enum ExprKind<'s> {
    Number(f64),
    Tensor(Rc<Tensor>),
    /// `[a, b]`, where not all are numbers.
    Stack(Vec<Expr<'s>>),
    Struct(Vec<Expr<'s>>),
    /// A path, or a text to print. It is no value.
    String(&'s str),
    Variable(&'s str),
    Call {
        callee: Name<'s>,
        arguments: Box<[Expr<'s>]>,
    },
    /// `base.a[i].b`
    Access {
        base: Box<Expr<'s>>,
        steps: Vec<Step<'s>>,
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

pub enum Step<'s> {
    Field(Name<'s>),
    /// With the span from bracket to bracket.
    Subscripts(Span, Box<[Subscript<'s>]>),
}

pub enum Subscript<'s> {
    Index(Expr<'s>),
    /// `start:stop:step`
    Slice([Option<Expr<'s>>; 3]),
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
    Or,
    And,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    Equal,
    NotEqual,
    Add,
    Subtract,
    Multiply,
    Divide,
    Matmul,
}

/// From the loosest to the tightest.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Precedence {
    Or,
    And,
    Comparison,
    Sum,
    Product,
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
        self.body.collect_callees(&mut callees);
        callees
    }
}

impl<'s> Block<'s> {
    fn collect_callees(&self, callees: &mut Vec<Name<'s>>) {
        for statement in &self.statements {
            statement.for_each_expr(|expr| expr.collect_callees(callees));
            statement.for_each_block(|block| block.collect_callees(callees));
        }
    }
}

impl<'s> Statement<'s> {
    /// Visits the outermost expressions, but for those inside blocks.
    pub fn for_each_expr<'a>(&'a self, mut visit: impl FnMut(&'a Expr<'s>)) {
        match self {
            Statement::Variable(_, value) | Statement::Expr(value) => visit(value),
            Statement::Assignment(assignment) => {
                assignment
                    .steps
                    .iter()
                    .flat_map(Step::exprs)
                    .chain([&assignment.value])
                    .for_each(visit);
            }
            Statement::For(repeat) => visit(&repeat.sequence),
            Statement::While(repeat) => visit(&repeat.condition),
            Statement::If(choice) => choice.branches.iter().for_each(|each| visit(&each.condition)),
            Statement::Return { value, .. } => value.iter().for_each(visit),
            Statement::Broken(_) => {}
        }
    }

    /// Visits the blocks that are directly inside.
    pub fn for_each_block<'a>(&'a self, mut visit: impl FnMut(&'a Block<'s>)) {
        match self {
            Statement::For(repeat) => visit(&repeat.body),
            Statement::While(repeat) => visit(&repeat.body),
            Statement::If(choice) => {
                choice
                    .branches
                    .iter()
                    .map(|each| &each.body)
                    .chain(&choice.otherwise)
                    .for_each(visit);
            }
            _ => {}
        }
    }

    /// Where the statement begins, unless it is broken.
    pub fn head(&self) -> Option<Span> {
        match self {
            Statement::Variable(binding, _) => Some(binding.span),
            Statement::Assignment(assignment) => Some(assignment.target),
            Statement::For(repeat) => Some(repeat.keyword),
            Statement::While(repeat) => Some(repeat.keyword),
            Statement::If(choice) => Some(choice.branches[0].keyword),
            Statement::Return { keyword, .. } => Some(*keyword),
            Statement::Expr(value) => Some(value.span),
            Statement::Broken(_) => None,
        }
    }
}

impl<'s> Expr<'s> {
    fn collect_callees(&self, callees: &mut Vec<Name<'s>>) {
        if let ExprKind::Call { callee, .. } = self.kind {
            callees.push(callee);
        }
        self.for_each_operand(|inner| inner.collect_callees(callees));
    }

    /// Visits the expressions that are directly inside.
    pub fn for_each_operand(&self, mut visit: impl FnMut(&Expr<'s>)) {
        match &self.kind {
            ExprKind::Call { arguments, .. } => arguments.iter().for_each(visit),
            ExprKind::Stack(entries) | ExprKind::Struct(entries) => entries.iter().for_each(visit),
            ExprKind::Negation { operand, .. } => visit(operand),
            ExprKind::Access { base, steps } => {
                visit(base);
                steps.iter().flat_map(Step::exprs).for_each(visit);
            }
            ExprKind::Chain { first, rest } => {
                visit(first);
                rest.iter().for_each(|operation| visit(&operation.operand));
            }
            ExprKind::Number(_)
            | ExprKind::Tensor(_)
            | ExprKind::String(_)
            | ExprKind::Variable(_) => {}
        }
    }
}

impl<'s> Step<'s> {
    pub fn span(&self) -> Span {
        match self {
            Step::Field(Name { span, .. }) | Step::Subscripts(span, _) => *span,
        }
    }

    /// The indices and the bounds, in the order of the text.
    pub fn exprs(&self) -> impl Iterator<Item = &Expr<'s>> {
        let subscripts = if let Step::Subscripts(_, list) = self { &list[..] } else { &[] };
        let parts = subscripts.iter().flat_map(|subscript| match subscript {
            Subscript::Index(index) => [Some(index), None, None],
            Subscript::Slice(bounds) => bounds.each_ref().map(Option::as_ref),
        });
        parts.flatten()
    }
}

impl Operator {
    pub fn symbol(self) -> &'static str {
        match self {
            Operator::Or => "|",
            Operator::And => "&",
            Operator::Less => "<",
            Operator::LessEqual => "<=",
            Operator::Greater => ">",
            Operator::GreaterEqual => ">=",
            Operator::Equal => "==",
            Operator::NotEqual => "!=",
            Operator::Add => "+",
            Operator::Subtract => "-",
            Operator::Multiply => "*",
            Operator::Divide => "/",
            Operator::Matmul => "@",
        }
    }

    pub fn precedence(self) -> Precedence {
        use Operator::*;
        match self {
            Or => Precedence::Or,
            And => Precedence::And,
            Less | LessEqual | Greater | GreaterEqual | Equal | NotEqual => Precedence::Comparison,
            Add | Subtract => Precedence::Sum,
            Multiply | Divide | Matmul => Precedence::Product,
        }
    }
}
