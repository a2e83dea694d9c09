//! Tokens, each with its part in the syntax and the text before it.

use rustc_hash::FxHashMap;
use toy_ast::ast::{Block, Module, Statement};
use toy_ast::{Token, lexemes};

#[derive(Clone, Copy)]
pub struct Word<'s> {
    pub token: Token,
    pub role: Role,
    pub text: &'s str,
    /// The space and the comments since the word before.
    pub gap: &'s str,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Plain,
    Keyword,
    /// An operator between two values.
    Infix,
    /// The `<` or `>` around a declared shape.
    Shape,
    OpensBlock,
    /// The `}` before an `else`.
    ClosesBranch,
    /// Any other `}` of a block, or a `;`.
    EndsStatement,
}

/// Leaves out empty statements. The last word is `End`.
pub fn words<'s>(text: &'s str, tree: &Module) -> Vec<Word<'s>> {
    let mut roles = FxHashMap::default();
    for function in tree.functions() {
        find_roles(&function.body, Role::EndsStatement, &mut roles);
    }
    let mut words: Vec<Word> = Vec::new();
    let (mut end, mut is_in_struct, mut is_in_shape) = (0, false, false);
    for (token, span) in lexemes(text) {
        let back = |count: usize| words.len().checked_sub(count).map(|index| words[index]);
        let last_role = back(1).map(|last| last.role);
        if token == Token::Semicolon
            && matches!(last_role, Some(Role::OpensBlock | Role::EndsStatement))
        {
            continue;
        }
        let role = match token {
            _ if let Some(&role) = roles.get(&span.start) => role,
            _ if token.is_keyword() => Role::Keyword,
            // The tree has no place for the `in` of a `for`.
            Token::Name
                if back(2).is_some_and(|it| it.role == Role::Keyword && it.text == "for") =>
            {
                Role::Keyword
            }
            Token::Semicolon => Role::EndsStatement,
            Token::OpenBrace if is_in_struct => Role::OpensBlock,
            Token::CloseBrace if is_in_struct => Role::EndsStatement,
            Token::OpenAngle if back(2).is_some_and(|it| it.token == Token::Var) => Role::Shape,
            Token::CloseAngle | Token::GreaterEqual if is_in_shape => Role::Shape,
            Token::Minus if !back(1).is_some_and(Word::ends_value) => Role::Plain,
            _ if is_operator(token) => Role::Infix,
            _ => Role::Plain,
        };
        is_in_struct = token == Token::Struct || is_in_struct && token != Token::CloseBrace;
        is_in_shape ^= role == Role::Shape;
        let word =
            Word { token, role, text: &text[span.range()], gap: &text[end..span.start as usize] };
        end = span.end as usize;
        if token == Token::GreaterEqual && role == Role::Shape {
            words.push(Word { token: Token::CloseAngle, text: ">", ..word });
            words.push(Word { token: Token::Equals, role: Role::Plain, text: "=", gap: "" });
        } else {
            words.push(word);
        }
    }
    words.push(Word { token: Token::End, role: Role::Plain, text: "", gap: &text[end..] });
    words
}

fn find_roles(block: &Block, closer: Role, roles: &mut FxHashMap<u32, Role>) {
    roles.extend([(block.span.start, Role::OpensBlock), (block.span.end - 1, closer)]);
    for statement in &block.statements {
        match statement {
            Statement::For(repeat) => roles.extend([(repeat.keyword.start, Role::Keyword)]),
            Statement::While(repeat) => roles.extend([(repeat.keyword.start, Role::Keyword)]),
            Statement::If(choice) => {
                roles.extend(choice.branches.iter().map(|it| (it.keyword.start, Role::Keyword)))
            }
            _ => continue,
        }
        let mut blocks = Vec::new();
        statement.for_each_block(|inner| blocks.push(inner));
        for (index, inner) in blocks.iter().enumerate() {
            let is_last = index + 1 == blocks.len();
            find_roles(
                inner,
                if is_last { Role::EndsStatement } else { Role::ClosesBranch },
                roles,
            );
        }
    }
}

fn is_operator(token: Token) -> bool {
    use Token::*;
    matches!(token, Plus | Minus | Star | Slash | At | Ampersand | Bar)
        || matches!(
            token,
            OpenAngle | CloseAngle | LessEqual | GreaterEqual | EqualEqual | NotEqual
        )
}

impl Word<'_> {
    fn ends_value(self) -> bool {
        self.role == Role::Plain
            && (self.token.can_be_indexed()
                || matches!(self.token, Token::String | Token::CloseBrace))
    }

    pub fn is_closer(self) -> bool {
        matches!(
            self.token,
            Token::CloseParen | Token::CloseBracket | Token::CloseBrace | Token::End
        )
    }

    pub fn has_comment(self) -> bool {
        self.gap.contains('#')
    }

    /// Whether a space goes between `before` and this, on one line.
    pub fn is_spaced_from(self, before: Word) -> bool {
        use Token::*;
        match (before.token, self.token) {
            // Without the space, the dot would be part of the number.
            (Number, Dot) => true,
            (_, Semicolon | Comma | Dot | Colon) | (Dot | Colon, _) => false,
            _ if self.role == Role::Shape => false,
            (OpenAngle, _) => before.role == Role::Infix,
            (Minus, _) => before.role == Role::Infix,
            (_, OpenParen | OpenBracket) => !before.ends_value(),
            _ => true,
        }
    }
}
