//! The grammar of expressions.

use std::iter::Peekable;
use std::rc::Rc;

use chumsky::prelude::*;
use toy_source::{Diagnostic, Span};

use crate::ast::{Expr, ExprKind, Operation, Operator, Precedence, Step, Subscript, Tensor};
use crate::rules::{Rule, index_of, located, name};
use crate::syntax_error::{Phrase, SyntaxError};
use crate::token::{Token, Tokens};

/// An expression, with a span that takes in the parentheses around it.
type Operand<'s> = (Expr<'s>, Span);

/// An operator with its right operand, before precedence has grouped them.
type Link<'s> = ((Operator, Span), Operand<'s>);

// ANCHOR: expression
pub fn expression<'t, 's>(tokens: &'t Tokens<'s>) -> impl Rule<'t, Expr<'s>> {
    recursive(|expr| {
        let field = just(Token::Dot).ignore_then(name(tokens)).map(Step::Field);
        let access = atom(tokens, expr.clone())
            .then(field.or(subscripts(tokens, expr)).repeated().collect())
            .map(|(base, steps)| with_steps(base, steps));
        let operand = located(tokens, Token::Minus)
            .repeated()
            .collect()
            .then(access)
            .map_with(|(signs, value), extra| (negated(signs, value), tokens.span_of(extra.span())))
            .labelled(Phrase::Expression)
            .boxed();

        let links = operator(tokens).then(operand.clone()).repeated().collect::<Vec<_>>();
        operand.then(links).validate(|(first, links), _, errors| {
            if let Some(error) = chained_comparison(&links) {
                errors.emit(SyntaxError::Explained(Box::new(error)));
            }
            group_by_precedence(first, &mut links.into_iter().peekable(), None).0
        })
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
    let entries = list.at_least(1).collect::<Vec<_>>();

    choice((
        variable_or_call,
        index_of(Token::Number).map(|index| ExprKind::Number(tokens.number(index))),
        index_of(Token::Tensor).map(|index| ExprKind::Tensor(tokens.tensor(index))),
        index_of(Token::String).map(|index| ExprKind::String(tokens.string(index))),
        entries
            .clone()
            .delimited_by(just(Token::OpenBrace), just(Token::CloseBrace))
            .map(ExprKind::Struct),
        entries.delimited_by(just(Token::OpenBracket), just(Token::CloseBracket)).map(stacked),
    ))
    .map_with(|kind, extra| Expr { span: tokens.span_of(extra.span()), kind })
    .or(expr.delimited_by(just(Token::OpenParen), just(Token::CloseParen)))
}

/// `[i, 1:-1, ::2]`
fn subscripts<'t, 's>(
    tokens: &'t Tokens<'s>,
    expr: impl Rule<'t, Expr<'s>>,
) -> impl Rule<'t, Step<'s>> {
    let bound = just(Token::Colon).ignore_then(expr.clone().or_not());
    let slice_end = bound.clone().then(bound.or_not().map(Option::flatten));
    let with_start = expr.then(slice_end.clone().or_not()).map(|parts| match parts {
        (start, Some((stop, step))) => Subscript::Slice([Some(start), stop, step]),
        (index, None) => Subscript::Index(index),
    });
    with_start
        .or(slice_end.map(|(stop, step)| Subscript::Slice([None, stop, step])))
        .separated_by(just(Token::Comma))
        .at_least(1)
        .collect::<Vec<_>>()
        .delimited_by(just(Token::OpenBracket), just(Token::CloseBracket))
        .map_with(|list, extra| Step::Subscripts(tokens.span_of(extra.span()), list.into()))
}

fn operator<'t>(tokens: &'t Tokens<'_>) -> impl Rule<'t, (Operator, Span)> {
    let operator = select! {
        Token::Bar => Operator::Or,
        Token::Ampersand => Operator::And,
        Token::OpenAngle => Operator::Less,
        Token::LessEqual => Operator::LessEqual,
        Token::CloseAngle => Operator::Greater,
        Token::GreaterEqual => Operator::GreaterEqual,
        Token::EqualEqual => Operator::Equal,
        Token::NotEqual => Operator::NotEqual,
        Token::Plus => Operator::Add,
        Token::Minus => Operator::Subtract,
        Token::Star => Operator::Multiply,
        Token::Slash => Operator::Divide,
        Token::At => Operator::Matmul,
    };
    operator.map_with(|operator, extra| (operator, tokens.span_of(extra.span())))
}

/// Takes the links that bind more tightly than `above`, and makes a chain of each run of one
/// precedence.
fn group_by_precedence<'s>(
    (mut first, mut span): Operand<'s>,
    links: &mut Peekable<impl Iterator<Item = Link<'s>>>,
    above: Option<Precedence>,
) -> Operand<'s> {
    let precedence = |((operator, _), _): &Link| Some(operator.precedence());
    while let level = links.peek().and_then(precedence)
        && level > above
    {
        let mut rest = Vec::with_capacity(1);
        while let Some(((operator, at), right)) = links.next_if(|link| precedence(link) == level) {
            let (operand, outer) = group_by_precedence(right, links, level);
            span.end = outer.end;
            rest.push(Operation { operator, span: at, operand_start: outer.start, operand });
        }
        first = Expr { span, kind: ExprKind::Chain { first: Box::new(first), rest: rest.into() } };
    }
    (first, span)
}

fn chained_comparison(links: &[Link]) -> Option<Diagnostic> {
    let mut previous = None;
    for &((operator, span), _) in links {
        match (operator.precedence(), previous) {
            (Precedence::Comparison, Some(first)) => {
                let message = "comparisons do not chain: join them with `&`";
                let error = Diagnostic::error(span, message).here("a second comparison");
                return Some(error.label(first, "the first").help("write `a < b & b < c`"));
            }
            (Precedence::Comparison, None) => previous = Some(span),
            (Precedence::Or | Precedence::And, _) => previous = None,
            _ => {}
        }
    }
    None
}

/// After a name, as in `for x in [1, 2]`, the lexer could not tell a literal from subscripts.
fn stacked(entries: Vec<Expr<'_>>) -> ExprKind<'_> {
    let number = |entry: &Expr| if let ExprKind::Number(n) = entry.kind { Some(n) } else { None };
    match entries.iter().map(number).collect() {
        Some(elements) => {
            ExprKind::Tensor(Rc::new(Tensor { shape: vec![entries.len() as u64], elements }))
        }
        None => ExprKind::Stack(entries),
    }
}

fn with_steps<'s>(base: Expr<'s>, steps: Vec<Step<'s>>) -> Expr<'s> {
    let Some(last) = steps.last() else { return base };
    Expr { span: base.span.to(last.span()), kind: ExprKind::Access { base: Box::new(base), steps } }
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
