//! `-emit=ast`, in the tutorial's layout to the byte.

use std::cell::Cell;
use std::fmt::{self, Display};
use std::io::{self, Write};

use itertools::Itertools;
use toy_source::{Source, Span};

use crate::ast::{
    Binding, Block, Declared, Expr, ExprKind, Function, Guarded, Item, Module, Operation,
    Statement, Step, Struct, Subscript,
};

/// Each operator of a chain indents the ones before it, so the dump grows as the square of the
/// chain. A longer chain than this is listed, in the same order, at a single level.
const MAX_INDENTED_CHAIN: usize = 4096;

pub fn dump(module: &Module, source: &Source, out: &mut dyn Write) -> io::Result<()> {
    dump_tracking(module, source, out, &Cell::default())
}

/// Whenever `out` is written to, `current_node` holds the span of the node that the text is about.
pub fn dump_tracking(
    module: &Module,
    source: &Source,
    out: &mut dyn Write,
    current_node: &Cell<Option<Span>>,
) -> io::Result<()> {
    let mut dumper = Dumper { source, out, current_node };
    dumper.line(1, format_args!("Module:"))?;
    module.items.iter().try_for_each(|item| match item {
        Item::Function(function) => dumper.function(function),
        Item::Struct(definition) => dumper.structure(definition),
        Item::Broken(_) => Ok(()),
    })
}

struct Dumper<'a> {
    source: &'a Source,
    out: &'a mut dyn Write,
    current_node: &'a Cell<Option<Span>>,
}

/// An operator with its operands.
struct Application {
    symbol: &'static str,
    span: Span,
    /// Where the tutorial's dump locates it.
    anchor: u32,
}

impl Dumper<'_> {
    fn function(&mut self, function: &Function) -> io::Result<()> {
        let parameters = function.parameters.iter().map(|parameter| parameter.name.text);
        let heading = function.keyword.to(function.name.span);
        self.about(heading).line(2, format_args!("Function "))?;
        self.node(3, format_args!("Proto '{}'", function.name.text), heading.start)?;
        self.line(3, format_args!("Params: [{}]", parameters.format(", ")))?;
        self.block(3, heading, &function.body)
    }

    fn block(&mut self, level: usize, owner: Span, block: &Block) -> io::Result<()> {
        self.about(owner).line(level, format_args!("Block {{"))?;
        block.statements.iter().try_for_each(|statement| self.statement(level + 1, statement))?;
        self.about(owner).line(level, format_args!("}} // Block"))
    }

    fn guarded(&mut self, level: usize, kind: &str, guarded: &Guarded) -> io::Result<()> {
        let keyword = guarded.keyword;
        self.about(keyword).node(level, format_args!("{kind}"), keyword.start)?;
        self.expr(level + 1, &guarded.condition)?;
        self.block(level + 1, keyword, &guarded.body)
    }

    fn structure(&mut self, definition: &Struct) -> io::Result<()> {
        let name = definition.name.text;
        let heading = definition.keyword.to(definition.name.span);
        self.about(heading).node(2, format_args!("Struct: {name}"), heading.start)?;
        self.line(3, format_args!("Variables: ["))?;
        definition.fields.iter().try_for_each(|field| self.binding(4, field))?;
        self.about(heading).line(3, format_args!("]"))
    }

    fn binding(&mut self, level: usize, binding: &Binding) -> io::Result<()> {
        let declared = match &binding.declared {
            Declared::Shape(shape) => shape.iter().join(", "),
            Declared::Struct(name) => name.text.to_owned(),
            Declared::Nothing | Declared::Broken => String::new(),
        };
        let (name, span) = (binding.name.text, binding.span);
        self.about(span).node(level, format_args!("VarDecl {name}<{declared}>"), span.start)
    }

    fn statement(&mut self, level: usize, statement: &Statement) -> io::Result<()> {
        match statement {
            Statement::Variable(binding, value) => {
                self.binding(level, binding)?;
                self.expr(level + 1, value)
            }
            Statement::Assignment(assignment) => {
                let (name, target) = (assignment.variable.text, assignment.target);
                self.about(target).node(level, format_args!("Assign {name}"), target.start)?;
                assignment.steps.iter().try_for_each(|step| self.step(level + 2, target, step))?;
                self.expr(level + 1, &assignment.value)
            }
            Statement::For(repeat) => {
                let (name, keyword) = (repeat.variable.text, repeat.keyword);
                self.about(keyword).node(level, format_args!("For {name}"), keyword.start)?;
                self.expr(level + 1, &repeat.sequence)?;
                self.block(level + 1, keyword, &repeat.body)
            }
            Statement::While(repeat) => self.guarded(level, "While", repeat),
            Statement::If(choice) => {
                for (index, branch) in choice.branches.iter().enumerate() {
                    self.guarded(level, if index == 0 { "If" } else { "ElseIf" }, branch)?;
                }
                choice.otherwise.iter().try_for_each(|block| {
                    self.about(block.span).node(level, format_args!("Else"), block.span.start)?;
                    self.block(level + 1, block.span, block)
                })
            }
            Statement::Return { keyword, value } => {
                self.about(*keyword).line(level, format_args!("Return"))?;
                match value {
                    Some(value) => self.expr(level + 1, value),
                    None => self.line(level + 1, format_args!("(void)")),
                }
            }
            Statement::Expr(value) => self.expr(level, value),
            Statement::Broken(_) => Ok(()),
        }
    }

    fn expr(&mut self, level: usize, expr: &Expr) -> io::Result<()> {
        let start = expr.span.start;
        self.about(expr.span);
        match &expr.kind {
            ExprKind::Number(number) => {
                self.node(level, format_args!("{}", Scientific(*number)), start)
            }
            ExprKind::Tensor(tensor) => {
                let nested = Nested { shape: &tensor.shape, elements: &tensor.elements };
                self.node(level, format_args!("Literal: {nested}"), start)
            }
            ExprKind::Stack(entries) => {
                self.node(level, format_args!("Stack ["), start)?;
                entries.iter().try_for_each(|entry| self.expr(level + 1, entry))?;
                self.about(expr.span).line(level, format_args!("]"))
            }
            ExprKind::Struct(values) => {
                self.indent(level)?;
                write!(self.out, "Struct Literal: ")?;
                values.iter().try_for_each(|value| self.expr(level + 1, value))?;
                self.about(expr.span).node(level, format_args!(""), start)
            }
            ExprKind::String(text) => self.node(level, format_args!("String: \"{text}\""), start),
            ExprKind::Variable(name) => self.node(level, format_args!("var: {name}"), start),
            ExprKind::Call { callee, arguments } => {
                match callee.text {
                    "print" => self.node(level, format_args!("Print ["), start)?,
                    name => self.node(level, format_args!("Call '{name}' ["), start)?,
                }
                arguments.iter().try_for_each(|argument| self.expr(level + 1, argument))?;
                self.about(expr.span).line(level, format_args!("]"))
            }
            ExprKind::Access { base, steps } => {
                let operators = steps.iter().rev().map(|step| Application {
                    symbol: if let Step::Field(_) = step { "." } else { "[]" },
                    span: expr.span.to(step.span()),
                    anchor: step.span().start,
                });
                let levels = self.operators(level, "BinOp", operators, base)?;
                steps
                    .iter()
                    .zip(levels)
                    .try_for_each(|(step, level)| self.step(level, expr.span, step))
            }
            ExprKind::Negation { signs, operand } => {
                let operators = signs.iter().map(|sign| Application {
                    symbol: "-",
                    span: sign.to(expr.span),
                    anchor: sign.start,
                });
                self.operators(level, "UnaryOp", operators, operand).map(drop)
            }
            ExprKind::Chain { first, rest } => {
                let operators = chain_applications(self.source, expr.span, rest);
                let levels = self.operators(level, "BinOp", operators, first)?;
                rest.iter()
                    .zip(levels)
                    .try_for_each(|(operation, level)| self.expr(level, &operation.operand))
            }
        }
    }

    fn step(&mut self, level: usize, whole: Span, step: &Step) -> io::Result<()> {
        let (span, start) = (whole.to(step.span()), step.span().start);
        let subscripts = match step {
            Step::Field(field) => {
                return self.about(span).node(level, format_args!("var: {}", field.text), start);
            }
            Step::Subscripts(_, subscripts) => subscripts,
        };
        self.about(span).node(level, format_args!("Subscripts ["), start)?;
        for subscript in subscripts {
            match subscript {
                Subscript::Index(index) => self.expr(level + 1, index)?,
                Subscript::Slice(bounds) => {
                    self.about(span).line(level + 1, format_args!("Slice"))?;
                    bounds.iter().try_for_each(|bound| match bound {
                        Some(bound) => self.expr(level + 2, bound),
                        None => self.about(span).line(level + 2, format_args!("(default)")),
                    })?;
                }
            }
        }
        self.about(span).line(level, format_args!("]"))
    }

    /// Lists operators from the outermost in, and then the operand of the innermost. Returns the
    /// levels of their right operands, from the innermost out.
    fn operators(
        &mut self,
        level: usize,
        kind: &str,
        operators: impl ExactSizeIterator<Item = Application>,
        innermost: &Expr,
    ) -> io::Result<Vec<usize>> {
        let count = operators.len();
        let step = usize::from(count <= MAX_INDENTED_CHAIN);
        for (depth, Application { symbol, span, anchor }) in operators.enumerate() {
            let level = level + depth * step;
            self.about(span).node(level, format_args!("{kind}: {symbol}"), anchor)?;
        }
        let levels: Vec<_> = (0..count).rev().map(|depth| level + depth * step + 1).collect();
        self.expr(levels[0], innermost)?;
        Ok(levels)
    }

    fn about(&mut self, node: Span) -> &mut Self {
        self.current_node.set(Some(node));
        self
    }

    fn node(&mut self, level: usize, text: fmt::Arguments, offset: u32) -> io::Result<()> {
        let file = self.source.name();
        let at = self.source.byte_position(offset);
        self.line(level, format_args!("{text} @{file}:{}:{}", at.line, at.column))
    }

    fn line(&mut self, level: usize, text: fmt::Arguments) -> io::Result<()> {
        self.indent(level)?;
        writeln!(self.out, "{text}")
    }

    fn indent(&mut self, level: usize) -> io::Result<()> {
        (0..level).try_for_each(|_| self.out.write_all(b"  "))
    }
}

/// From the outermost in. Each ends before the next operator, since an operand's own span leaves out
/// its parentheses.
fn chain_applications(
    source: &Source,
    mut span: Span,
    operations: &[Operation],
) -> impl ExactSizeIterator<Item = Application> {
    operations.iter().rev().map(move |operation| {
        let symbol = operation.operator.symbol();
        let application = Application { symbol, span, anchor: operation.operand_start };
        span.end = source.text()[..operation.span.start as usize].trim_end().len() as u32;
        application
    })
}

/// `<2, 1>[ <1>[ 1.000000e+00], <1>[ 2.000000e+00]]`
struct Nested<'a> {
    shape: &'a [u64],
    elements: &'a [f64],
}

impl Display for Nested<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Some((&extent, shape)) = self.shape.split_first() else {
            return Scientific(self.elements[0]).fmt(f);
        };
        let entries = self.elements.chunks(self.elements.len() / extent as usize);
        let entries = entries.map(|elements| Nested { shape, elements });
        write!(f, "<{}>[ {}]", self.shape.iter().format(", "), entries.format(", "))
    }
}

/// C's `%e`, as LLVM's streams print it.
struct Scientific(f64);

impl Display for Scientific {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let text = format!("{:.6e}", self.0);
        match text.split_once('e') {
            Some((digits, exponent)) => match exponent.strip_prefix('-') {
                Some(magnitude) => write!(f, "{digits}e-{magnitude:0>2}"),
                None => write!(f, "{digits}e+{exponent:0>2}"),
            },
            None => f.write_str(&text.to_uppercase()),
        }
    }
}
