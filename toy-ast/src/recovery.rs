//! Where the parser picks up again after a mistake.

use chumsky::prelude::*;

use crate::ast::{Item, Statement};
use crate::rules::Rule;
use crate::syntax_error::SyntaxError;
use crate::token::{Token, Tokens};

/// Skips to the next `def` or `struct`.
pub fn skip_item<'t, 's>(tokens: &'t Tokens<'s>) -> impl Rule<'t, Item<'s>> {
    let rest = any().filter(|token: &Token| !token.is_top_level()).repeated();
    let skipped = any().filter(|&token| token != Token::End).then(rest).to_span();
    skipped.map(|span: SimpleSpan| Item::Broken(tokens.names(span.into_range())))
}

/// Skips one statement, as far as can be told where it ends.
pub fn skip_statement<'t, 's>(tokens: &'t Tokens<'s>) -> impl Rule<'t, Statement<'s>> {
    custom(move |input| {
        let start: usize = *input.cursor().inner();
        let skipped = start..statement_end(tokens, start);
        if skipped.is_empty() {
            return Err(SyntaxError::at(start));
        }
        skipped.clone().for_each(|_| input.skip());
        Ok(Statement::Broken(tokens.names(skipped)))
    })
}

fn statement_end(tokens: &Tokens, start: usize) -> usize {
    let mut open_literals = 0;
    let mut open_blocks = 0;
    // The heading of C's `for` has two semicolons.
    let is_c_loop = tokens.is_word(start, "for") && tokens.kinds[start + 1] == Token::OpenParen;
    let mut index = start;
    loop {
        let follows_value = index > start && ends_value(tokens.kinds[index - 1]);
        let outside_blocks = open_blocks == 0;
        match tokens.kinds[index] {
            Token::End => return index,
            _ if tokens.starts_item(index) => return index,
            Token::Semicolon if is_c_loop && !tokens.starts_line(index + 1) => {}
            Token::Semicolon if outside_blocks => return index + 1,
            Token::Var | Token::Return | Token::Name
                if outside_blocks
                    && follows_value
                    && tokens.starts_line(index)
                    && !continues_branches(tokens, index) =>
            {
                return index;
            }
            Token::OpenBrace if opens_block(tokens, start, index) => open_blocks += 1,
            Token::OpenBrace => open_literals += 1,
            Token::CloseBrace if open_literals > 0 => open_literals -= 1,
            // As in `Pair p = 1, 2};`, which does not end the function.
            Token::CloseBrace if index > start && tokens.kinds[index + 1] == Token::Semicolon => {}
            Token::CloseBrace if outside_blocks => return index,
            Token::CloseBrace if open_blocks == 1 && !continues_branches(tokens, index + 1) => {
                return index + 1;
            }
            Token::CloseBrace => open_blocks -= 1,
            _ => {}
        }
        index += 1;
    }
}

fn continues_branches(tokens: &Tokens, index: usize) -> bool {
    tokens.is_word(index, "else") || tokens.is_word(index, "elif")
}

fn opens_block(tokens: &Tokens, start: usize, brace: usize) -> bool {
    let holds_literals =
        matches!(tokens.kinds[brace + 1], Token::Number | Token::Tensor | Token::OpenBrace);
    !holds_literals && (brace == start || ends_value(tokens.kinds[brace - 1]))
}

fn ends_value(token: Token) -> bool {
    token.can_be_indexed() || matches!(token, Token::String | Token::CloseBrace | Token::Invalid)
}
