//! The grammar of Toy, as chumsky parsers over tokens. Chumsky's spans are token indices here.

use chumsky::prelude::*;
use toy_source::wording::grouped;
use toy_source::{Diagnostic, Problems, Span, limits};

use crate::ast::{
    Binding, Declared, Expr, ExprKind, Function, Item, Module, Name, Operation, Operator,
    Statement, Struct,
};
use crate::mistakes::explain;
use crate::recovery::{skip_item, skip_statement};
use crate::syntax_error::{Phrase, SyntaxError};
use crate::token::{Token, Tokens};

pub fn parse<'s>(tokens: &Tokens<'s>, problems: &mut Problems) -> Module<'s> {
    let (items, errors) = items(tokens).parse(&tokens.kinds).into_output_errors();
    for error in errors {
        if !problems.is_full() {
            problems.extend(explain(error, tokens));
        }
    }
    Module { items: items.unwrap_or_default() }
}

/// A parser of `T`.
pub trait Rule<'t, T>: Parser<'t, &'t [Token], T, extra::Err<SyntaxError>> + Clone + 't {}

impl<'t, T, P> Rule<'t, T> for P where
    P: Parser<'t, &'t [Token], T, extra::Err<SyntaxError>> + Clone + 't
{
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

    let empty_statements = just(Token::Semicolon).ignored().repeated();
    let body = statement(tokens)
        .recover_with(via_parser(skip_statement(tokens)))
        .then_ignore(empty_statements)
        .repeated()
        .collect()
        .map(Vec::into_boxed_slice)
        .delimited_by(
            just(Token::OpenBrace).then(empty_statements),
            just(Token::CloseBrace).ignored().recover_with(via_parser(empty())),
        );

    group((located(tokens, Token::Def), name(tokens), parameters, body))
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

fn statement<'t, 's>(tokens: &'t Tokens<'s>) -> impl Rule<'t, Statement<'s>> {
    let expr = expression(tokens);
    let variable = binding(tokens)
        .then_ignore(just(Token::Equals))
        .then(expr.clone())
        .map(|(binding, value)| Statement::Variable(binding, value));
    let ret = located(tokens, Token::Return)
        .then(expr.clone().or_not())
        .map(|(keyword, value)| Statement::Return { keyword, value });

    choice((variable, ret, expr.map(Statement::Expr)))
        .labelled(Phrase::Statement)
        .then_ignore(just(Token::Semicolon))
}

/// `var a`, `var a<2, 3>` or `Pair a`
fn binding<'t, 's>(tokens: &'t Tokens<'s>) -> impl Rule<'t, Binding<'s>> {
    let with_var = just(Token::Var)
        .ignore_then(name(tokens))
        .then(shape(tokens).or_not())
        .map_with(|(name, shape), extra| Binding {
            span: tokens.span(extra.span().into_range()),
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
            match checked_shape(tokens, &numbers, tokens.span(extra.span().into_range())) {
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

// ANCHOR: expression
fn expression<'t, 's>(tokens: &'t Tokens<'s>) -> impl Rule<'t, Expr<'s>> {
    recursive(|expr| {
        let access = atom(tokens, expr)
            .then(just(Token::Dot).ignore_then(name(tokens)).repeated().collect())
            .map(|(base, fields)| with_fields(base, fields));
        let signed = located(tokens, Token::Minus)
            .repeated()
            .collect()
            .then(access)
            .map(|(signs, operand)| negated(signs, operand))
            .labelled(Phrase::Expression)
            .boxed();

        let multiplicative = choice((
            just(Token::Star).to(Operator::Multiply),
            just(Token::Slash).to(Operator::Divide),
            just(Token::At).to(Operator::MatrixProduct),
        ));
        let additive = choice((
            just(Token::Plus).to(Operator::Add),
            just(Token::Minus).to(Operator::Subtract),
        ));
        chain(tokens, chain(tokens, signed, multiplicative), additive)
    })
}
// ANCHOR_END: expression

fn atom<'t, 's>(tokens: &'t Tokens<'s>, expr: impl Rule<'t, Expr<'s>>) -> impl Rule<'t, Expr<'s>> {
    let list = expr.clone().separated_by(just(Token::Comma));
    let arguments = list
        .clone()
        .collect()
        .map(Vec::into_boxed_slice)
        .delimited_by(just(Token::OpenParen), just(Token::CloseParen));
    let variable_or_call = name(tokens).then(arguments.or_not()).map(|parts| match parts {
        (callee, Some(arguments)) => ExprKind::Call { callee, arguments },
        (variable, None) => ExprKind::Variable(variable.text),
    });
    let struct_literal =
        list.at_least(1).collect().delimited_by(just(Token::OpenBrace), just(Token::CloseBrace));

    choice((
        variable_or_call,
        index_of(Token::Number).map(|index| ExprKind::Number(tokens.number(index))),
        index_of(Token::Tensor).map(|index| ExprKind::Tensor(tokens.tensor(index))),
        index_of(Token::String).map(|index| ExprKind::String(tokens.string(index))),
        struct_literal.map(ExprKind::Struct),
    ))
    .map_with(|kind, extra| Expr { span: tokens.span(extra.span().into_range()), kind })
    .or(expr.delimited_by(just(Token::OpenParen), just(Token::CloseParen)))
}

/// Operands with operators of one precedence between them.
fn chain<'t, 's>(
    tokens: &'t Tokens<'s>,
    operand: impl Rule<'t, Expr<'s>>,
    operator: impl Rule<'t, Operator>,
) -> impl Rule<'t, Expr<'s>> {
    let operation = operator.then(operand.clone()).map_with(|(operator, operand), extra| {
        let index = extra.span().start;
        let operand_start = tokens.spans[index + 1].start;
        Operation { operator, span: tokens.spans[index], operand_start, operand }
    });
    operand.then(operation.repeated().collect::<Vec<_>>()).map_with(|(first, rest), extra| {
        if rest.is_empty() {
            return first;
        }
        let kind = ExprKind::Chain { first: Box::new(first), rest: rest.into() };
        Expr { span: tokens.span(extra.span().into_range()), kind }
    })
}

fn with_fields<'s>(base: Expr<'s>, fields: Vec<Name<'s>>) -> Expr<'s> {
    let Some(last) = fields.last() else { return base };
    Expr { span: base.span.to(last.span), kind: ExprKind::Fields { base: Box::new(base), fields } }
}

fn negated(signs: Vec<Span>, operand: Expr<'_>) -> Expr<'_> {
    let Some(first) = signs.first() else { return operand };
    let span = first.to(operand.span);
    let kind = match operand.kind {
        ExprKind::Number(number) if signs.len() == 1 => ExprKind::Number(-number),
        _ => ExprKind::Negation { signs, operand: Box::new(operand) },
    };
    Expr { span, kind }
}

fn name<'t, 's>(tokens: &'t Tokens<'s>) -> impl Rule<'t, Name<'s>> {
    index_of(Token::Name).map(|index| tokens.name(index))
}

fn located<'t>(tokens: &'t Tokens<'_>, token: Token) -> impl Rule<'t, Span> {
    index_of(token).map(|index| tokens.spans[index])
}

fn index_of<'t>(token: Token) -> impl Rule<'t, usize> {
    just(token).to_span().map(|span: SimpleSpan| span.start)
}
