//! The grammar of items and statements, as chumsky parsers over tokens.

use chumsky::prelude::*;
use toy_source::wording::grouped;
use toy_source::{Diagnostic, Problems, Span, limits};

use crate::ast::{
    Assignment, Binding, Block, Declared, Expr, ExprKind, For, Function, Guarded, If, Item, Module,
    Name, Statement, Struct,
};
use crate::expression::expression;
use crate::mistakes::explain;
use crate::recovery::{skip_item, skip_statement};
use crate::rules::{Rule, index_of, located, name, word};
use crate::syntax_error::{Phrase, SyntaxError};
use crate::token::{Token, Tokens};

pub fn parse<'s>(tokens: &Tokens<'s>, problems: &mut Problems) -> Module<'s> {
    let (items, mut errors) = items(tokens).parse(&tokens.kinds).into_output_errors();
    // Every block that is still open fails at the same token, which is one mistake.
    let index = |error: &SyntaxError| match *error {
        SyntaxError::Unexpected { index, .. } => Some(index),
        SyntaxError::Explained(_) => None,
    };
    errors.dedup_by(|later, earlier| index(later).is_some() && index(later) == index(earlier));
    for error in errors {
        if !problems.is_full() {
            problems.extend(explain(error, tokens));
        }
    }
    Module { items: items.unwrap_or_default() }
}

fn items<'t, 's>(tokens: &'t Tokens<'s>) -> impl Rule<'t, Vec<Item<'s>>> {
    choice((function(tokens).map(Item::Function), structure(tokens).map(Item::Struct)))
        .recover_with(via_parser(skip_item(tokens)))
        .repeated()
        .collect()
        .then_ignore(just(Token::End))
}

/// `def name(a, Pair b) { ... }`
fn function<'t, 's>(tokens: &'t Tokens<'s>) -> impl Rule<'t, Function<'s>> {
    let parameter = name(tokens).then(name(tokens).or_not()).map(|names| match names {
        (ty, Some(name)) => struct_binding((ty, name)),
        (name, None) => Binding { span: name.span, name, declared: Declared::Nothing },
    });
    let parameters = parameter
        .separated_by(just(Token::Comma))
        .collect()
        .map(Vec::into_boxed_slice)
        .delimited_by(just(Token::OpenParen), just(Token::CloseParen));

    group((located(tokens, Token::Def), name(tokens), parameters, block(tokens)))
        .map(|(keyword, name, parameters, body)| Function { keyword, name, parameters, body })
}

/// `struct Name { var a; Pair b; }`
fn structure<'t, 's>(tokens: &'t Tokens<'s>) -> impl Rule<'t, Struct<'s>> {
    let fields = binding(tokens)
        .labelled(Phrase::Field)
        .then_ignore(just(Token::Semicolon))
        .repeated()
        .at_least(1)
        .collect()
        .delimited_by(just(Token::OpenBrace), just(Token::CloseBrace));

    group((located(tokens, Token::Struct), name(tokens), fields))
        .map(|(keyword, name, fields)| Struct { keyword, name, fields })
}

/// `{ ... }`
fn block<'t, 's>(tokens: &'t Tokens<'s>) -> impl Rule<'t, Block<'s>> {
    recursive(|block| {
        let empty_statements = just(Token::Semicolon).ignored().repeated();
        statement(tokens, block)
            .recover_with(via_parser(skip_statement(tokens)))
            .then_ignore(empty_statements)
            .repeated()
            .collect()
            .map(Vec::into_boxed_slice)
            .delimited_by(
                just(Token::OpenBrace).then(empty_statements),
                just(Token::CloseBrace).ignored().recover_with(via_parser(empty())),
            )
            .map_with(|statements, extra| Block { span: tokens.span_of(extra.span()), statements })
    })
}

/// `for`, `while` and `if` may be names too. Only the block after them tells that they are not.
fn statement<'t, 's>(
    tokens: &'t Tokens<'s>,
    block: impl Rule<'t, Block<'s>>,
) -> impl Rule<'t, Statement<'s>> {
    let expr = expression(tokens);
    let value = just(Token::Equals).ignore_then(expr.clone());
    let variable = binding(tokens)
        .then(value.clone())
        .map(|(binding, value)| Statement::Variable(binding, value));
    let ret = located(tokens, Token::Return)
        .then(expr.clone().or_not())
        .map(|(keyword, value)| Statement::Return { keyword, value });
    let evaluation = expr.clone().then(value.or_not()).validate(|parts, _, errors| match parts {
        (expr, None) => Statement::Expr(expr),
        (target, Some(value)) => assignment(target, value).unwrap_or_else(|error| {
            errors.emit(SyntaxError::Explained(Box::new(error)));
            Statement::Broken(Vec::new())
        }),
    });

    choice((variable, ret, evaluation))
        .then_ignore(just(Token::Semicolon))
        .or(control(tokens, expr, block).boxed())
        .labelled(Phrase::Statement)
}

fn control<'t, 's>(
    tokens: &'t Tokens<'s>,
    expr: impl Rule<'t, Expr<'s>>,
    block: impl Rule<'t, Block<'s>>,
) -> impl Rule<'t, Statement<'s>> {
    let guarded = |keyword| {
        group((word(tokens, keyword), expr.clone(), block.clone()))
            .map(|(keyword, condition, body)| Guarded { keyword, condition, body })
    };
    let while_loop = guarded("while").map(|repeat| Statement::While(Box::new(repeat)));
    let branches = guarded("if")
        .separated_by(word(tokens, "else"))
        .at_least(1)
        .collect()
        .then(word(tokens, "else").ignore_then(block.clone()).or_not())
        .map(|(branches, otherwise)| Statement::If(Box::new(If { branches, otherwise })));
    let for_loop = group((word(tokens, "for"), name(tokens), word(tokens, "in"), expr, block)).map(
        |(keyword, variable, _, sequence, body)| {
            Statement::For(Box::new(For { keyword, variable, sequence, body }))
        },
    );
    choice((for_loop, while_loop, branches))
}

fn assignment<'s>(target: Expr<'s>, value: Expr<'s>) -> Result<Statement<'s>, Diagnostic> {
    let span = target.span;
    let (base, steps) = match target.kind {
        ExprKind::Access { base, steps } => (*base, steps),
        _ => (target, Vec::new()),
    };
    let ExprKind::Variable(text) = base.kind else {
        return Err(Diagnostic::error(span, "this is a value, and cannot be assigned to")
            .help("before `=` goes a variable, or a part of one: `x`, `s.field` or `x[i]`"));
    };
    let variable = Name { text, span: base.span };
    Ok(Statement::Assignment(Box::new(Assignment { target: span, variable, steps, value })))
}

/// `var a`, `var a<2, 3>` or `Pair a`
fn binding<'t, 's>(tokens: &'t Tokens<'s>) -> impl Rule<'t, Binding<'s>> {
    let with_var = just(Token::Var)
        .ignore_then(name(tokens))
        .then(shape(tokens).or_not())
        .map_with(|(name, shape), extra| Binding {
            span: tokens.span_of(extra.span()),
            name,
            declared: shape.unwrap_or(Declared::Nothing),
        });
    with_var.or(name(tokens).then(name(tokens)).map(struct_binding))
}

fn struct_binding<'s>((ty, name): (Name<'s>, Name<'s>)) -> Binding<'s> {
    Binding { span: ty.span.to(name.span), name, declared: Declared::Struct(ty) }
}

/// `<2, 3>`, where the commas are optional.
fn shape<'t, 's>(tokens: &'t Tokens<'s>) -> impl Rule<'t, Declared<'s>> {
    index_of(Token::Number)
        .labelled(Phrase::Dimension)
        .then_ignore(just(Token::Comma).or_not())
        .repeated()
        .collect::<Vec<_>>()
        .delimited_by(just(Token::OpenAngle), just(Token::CloseAngle))
        .validate(|numbers, extra, errors| {
            match checked_shape(tokens, &numbers, tokens.span_of(extra.span())) {
                Ok(shape) if shape.is_empty() => Declared::Nothing,
                Ok(shape) => Declared::Shape(shape),
                Err(error) => {
                    errors.emit(SyntaxError::Explained(Box::new(error)));
                    Declared::Broken
                }
            }
        })
}

fn checked_shape(tokens: &Tokens, numbers: &[usize], span: Span) -> Result<Vec<u64>, Diagnostic> {
    let dimension = |&index: &usize| {
        let extent = tokens.number(index);
        let fault = if extent > limits::ELEMENTS as f64 {
            let limit = grouped(limits::ELEMENTS);
            format!("is over the limit of {limit} elements in a tensor")
        } else if extent.fract() != 0.0 {
            "is not a whole number".to_owned()
        } else if extent == 0.0 {
            "is not allowed: a tensor needs at least one element, not zero".to_owned()
        } else {
            return Ok(extent as u64);
        };
        let message = format!("the dimension {} {fault}", tokens.spelling(index));
        Err(Diagnostic::error(tokens.spans[index], message))
    };
    let shape = numbers.iter().map(dimension).collect::<Result<Vec<_>, _>>()?;
    limits::check_shape(&shape).map_err(|message| Diagnostic::error(span, message))?;
    Ok(shape)
}
