//! What people who know Python, C or NumPy are likely to write, and how Toy says it.

use toy_source::Diagnostic;

use crate::token::{Token, Tokens};

/// Recognizes a habit from the tokens around `index`, where the statement at `start` went wrong.
pub fn habit(tokens: &Tokens, start: usize, index: usize) -> Option<Diagnostic> {
    operator(tokens, index)
        .or_else(|| foreign_word(tokens, start, index))
        .or_else(|| call(tokens, index))
        .or_else(|| block(tokens, start, index))
}

fn operator(tokens: &Tokens, index: usize) -> Option<Diagnostic> {
    // The parser stops at the second `+` of `i++`, but only after the second `-` of `i--`.
    let is_decrement = tokens.kinds[..index].ends_with(&[Token::Minus, Token::Minus]);
    let last = index - usize::from(is_decrement);
    let span = tokens.span(last.checked_sub(1)?..last + 1);
    let text = &tokens.text[span.range()];
    let help = match text {
        "+=" | "-=" | "*=" | "/=" | "@=" | "&=" | "|=" => {
            format!("write `x = x {} y;`", &text[..1])
        }
        "++" | "--" => format!("write `x = x {} 1;`", &text[..1]),
        "&&" | "||" => format!("write `a {} b`, which evaluates both sides", &text[..1]),
        "**" => "write `pow(a, 2)`, or `a * a`".to_owned(),
        "<>" => "write `a != b`".to_owned(),
        "===" | "!==" => format!("write `a {} b`", &text[..2]),
        _ => return None,
    };
    Some(Diagnostic::error(span, format!("Toy has no `{text}`")).help(help))
}

fn foreign_word(tokens: &Tokens, start: usize, index: usize) -> Option<Diagnostic> {
    [index, index.saturating_sub(1), start].into_iter().find_map(|at| {
        let help = match tokens.spelling(at) {
            "and" if at == index => "write `a & b`, which evaluates both sides",
            "or" if at == index => "write `a | b`, which evaluates both sides",
            "not" if at + 1 == index => "write `a == 0`",
            "if" if at == index
                && at > start
                && !tokens.starts_line(at)
                && !tokens.is_word(start, "else") =>
            {
                let error =
                    Diagnostic::error(tokens.spans[at], "`if` cannot stand in an expression");
                return Some(error.help("write `where(condition, a, b)`"));
            }
            "elif" | "elseif" | "elsif" if at == start => "write `else if`",
            "do" if at == start => "write `while condition { ... }`",
            _ => return None,
        };
        let message = format!("Toy has no `{}`", tokens.spelling(at));
        Some(Diagnostic::error(tokens.spans[at], message).help(help))
    })
}

fn call(tokens: &Tokens, index: usize) -> Option<Diagnostic> {
    let error = |at: usize, message| Diagnostic::error(tokens.spans[at], message);
    match tokens.kinds[..=index] {
        [.., Token::Dot, Token::Name, Token::OpenParen] => {
            let help = format!(
                "a function is called by its name alone: `{}(a)`",
                tokens.spelling(index - 1)
            );
            Some(error(index - 1, "Toy has no methods or modules").help(help))
        }
        [.., Token::Comma, Token::Name, Token::Equals] if is_in_parentheses(tokens, index) => Some(
            error(index - 1, "arguments have no names")
                .help("give them in order, as in `sum(a, 0)`"),
        ),
        [.., Token::OpenBracket | Token::Comma, Token::Dot]
            if tokens.kinds[index + 1] == Token::Dot =>
        {
            Some(error(index, "Toy has no `...`").help("write a `:` for each dimension"))
        }
        _ => None,
    }
}

fn is_in_parentheses(tokens: &Tokens, index: usize) -> bool {
    let mut statement = tokens.kinds[..index].iter().rev().take_while(|&&t| t != Token::Semicolon);
    statement.any(|&token| token == Token::OpenParen)
        && tokens.kinds[index..]
            .iter()
            .take_while(|&&t| t != Token::Semicolon)
            .any(|&t| t == Token::CloseParen)
}

/// A loop or a branch whose heading is not Toy's.
fn block(tokens: &Tokens, start: usize, index: usize) -> Option<Diagnostic> {
    let word = tokens.spelling(start);
    let form = match word {
        "for" => "for i in range(n) { ... }",
        "while" => "while condition { ... }",
        "if" => "if condition { ... }",
        "else" => "if condition { ... } else { ... }",
        _ => return None,
    };
    let heading = &tokens.kinds[start + 1..=index];
    let (at, message) = match (word, heading) {
        (_, [.., Token::Colon]) => (index, "a block goes between braces, with no `:`".to_owned()),
        ("for", [Token::OpenParen, ..]) => (start + 1, "`for` takes no parentheses".to_owned()),
        ("for", [Token::Name, ..]) if !tokens.is_word(start + 2, "in") => {
            (start + 2, "expected `in` after the loop's variable".to_owned())
        }
        ("for", [Token::Var, ..]) => (start + 1, "a loop's variable needs no `var`".to_owned()),
        ("if" | "while", _) if let Some(at) = heading.iter().position(|&t| t == Token::Equals) => {
            let message = "a condition cannot assign";
            let error = Diagnostic::error(tokens.spans[start + 1 + at], message);
            return Some(error.help("`==` compares"));
        }
        ("else", [Token::OpenBrace]) => (start, "this `else` does not follow an `if`".to_owned()),
        ("else", _) if !tokens.is_word(start + 1, "if") => {
            (start + 1, "expected `{` or `if` after `else`".to_owned())
        }
        (_, [.., Token::Name | Token::Var | Token::Return]) => {
            (index, format!("expected `{{` to start the block of this `{word}`"))
        }
        _ => return None,
    };
    Some(Diagnostic::error(tokens.spans[at], message).help(format!("write `{form}`")))
}
