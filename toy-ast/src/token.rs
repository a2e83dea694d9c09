//! The words of Toy.

use std::ops::Range;
use std::rc::Rc;

use chumsky::span::SimpleSpan;
use logos::Logos;
use toy_source::Span;

use crate::ast::{Name, Tensor};

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\n\x0B\x0C]+")]
#[logos(skip(r"#[^\n]*", allow_greedy = true))]
pub enum Token {
    #[token("def")]
    Def,
    #[token("struct")]
    Struct,
    #[token("var")]
    Var,
    #[token("return")]
    Return,
    #[regex("[A-Za-z_][A-Za-z0-9_]*")]
    Name,
    /// Takes in all that clings to the digits, so that `1.2.3` is one bad number, not two good.
    #[regex(r"\.?[0-9]([0-9A-Za-z_.]|[eE][+-])*")]
    Number,
    /// The closing quote is optional here, so that the lexer can say that it is missing.
    #[regex(r#""[^"\n]*"?"#, allow_greedy = true)]
    String,
    #[token("+")]
    Plus,
    #[token("-")]
    Minus,
    #[token("*")]
    Star,
    #[token("/")]
    Slash,
    #[token("@")]
    At,
    #[token("&")]
    Ampersand,
    #[token("|")]
    Bar,
    #[token("<=")]
    LessEqual,
    #[token(">=")]
    GreaterEqual,
    #[token("==")]
    EqualEqual,
    #[token("!=")]
    NotEqual,
    #[token(":")]
    Colon,
    /// How other languages start a comment.
    #[regex("/[/*]")]
    ForeignComment,
    #[token(".")]
    Dot,
    #[token("=")]
    Equals,
    #[token(",")]
    Comma,
    #[token(";")]
    Semicolon,
    #[token("(")]
    OpenParen,
    #[token(")")]
    CloseParen,
    #[token("{")]
    OpenBrace,
    #[token("}")]
    CloseBrace,
    #[token("<")]
    OpenAngle,
    #[token(">")]
    CloseAngle,
    #[token("[")]
    OpenBracket,
    #[token("]")]
    CloseBracket,
    /// A whole literal of numbers, from `[` to `]`.
    Tensor,
    /// Text that the lexer has already complained of.
    Invalid,
    End,
}

/// The words of `text` as they are written, with each bracket and number of a literal by itself.
pub fn lexemes(text: &str) -> impl Iterator<Item = (Token, Span)> {
    Token::lexer(text).spanned().map(|(token, span)| (token.unwrap_or(Token::Invalid), span.into()))
}

/// A lexed file. The parser reads `kinds`, and looks up the rest by index. The last token is `End`.
pub struct Tokens<'s> {
    pub text: &'s str,
    pub kinds: Vec<Token>,
    pub spans: Vec<Span>,
    /// The value of each `Tensor` token, by ascending token index.
    pub tensors: Vec<(usize, Rc<Tensor>)>,
}

impl Token {
    /// How a message that expects this token names it.
    pub fn description(self) -> &'static str {
        match self {
            Token::Def => "`def`",
            Token::Struct => "`struct`",
            Token::Var => "`var`",
            Token::Return => "`return`",
            Token::Name => "a name",
            Token::Number => "a number",
            Token::String => "a text",
            Token::Plus => "`+`",
            Token::Minus => "`-`",
            Token::Star => "`*`",
            Token::Slash => "`/`",
            Token::At => "`@`",
            Token::Ampersand => "`&`",
            Token::Bar => "`|`",
            Token::LessEqual => "`<=`",
            Token::GreaterEqual => "`>=`",
            Token::EqualEqual => "`==`",
            Token::NotEqual => "`!=`",
            Token::Colon => "`:`",
            Token::Dot => "`.`",
            Token::Equals => "`=`",
            Token::Comma => "`,`",
            Token::Semicolon => "`;`",
            Token::OpenParen => "`(`",
            Token::CloseParen => "`)`",
            Token::OpenBrace => "`{`",
            Token::CloseBrace => "`}`",
            Token::OpenAngle => "`<`",
            Token::CloseAngle => "`>`",
            Token::OpenBracket => "`[`",
            Token::CloseBracket => "`]`",
            Token::Tensor => "a tensor literal",
            Token::Invalid | Token::ForeignComment => "a mistake",
            Token::End => "the end of the file",
        }
    }

    /// How a message that found this token, spelled `text`, names it.
    pub fn as_found(self, text: &str) -> String {
        match self {
            Token::Name | Token::Number => format!("`{text}`"),
            _ => self.description().to_owned(),
        }
    }

    pub fn is_keyword(self) -> bool {
        matches!(self, Token::Def | Token::Struct | Token::Var | Token::Return)
    }

    /// Whether a `[` after this token opens subscripts.
    pub fn can_be_indexed(self) -> bool {
        use Token::{CloseBracket, CloseParen, Name, Number, Tensor};
        matches!(self, Name | Number | Tensor | CloseParen | CloseBracket)
    }

    /// Whether this token starts an item, or ends the file.
    pub fn is_top_level(self) -> bool {
        matches!(self, Token::Def | Token::Struct | Token::End)
    }
}

impl<'s> Tokens<'s> {
    pub fn spelling(&self, index: usize) -> &'s str {
        &self.text[self.spans[index].range()]
    }

    pub fn span(&self, indices: Range<usize>) -> Span {
        self.spans[indices.start].to(self.spans[indices.end - 1])
    }

    pub fn span_of(&self, indices: SimpleSpan) -> Span {
        self.span(indices.into_range())
    }

    pub fn is_word(&self, index: usize, word: &str) -> bool {
        self.kinds.get(index) == Some(&Token::Name) && self.spelling(index) == word
    }

    pub fn name(&self, index: usize) -> Name<'s> {
        Name { text: self.spelling(index), span: self.spans[index] }
    }

    pub fn names(&self, indices: Range<usize>) -> Vec<Name<'s>> {
        indices
            .filter(|&index| self.kinds[index] == Token::Name)
            .map(|index| self.name(index))
            .collect()
    }

    pub fn number(&self, index: usize) -> f64 {
        self.spelling(index).parse().expect("the lexer makes malformed numbers `Invalid`")
    }

    /// What is between the quotes.
    pub fn string(&self, index: usize) -> &'s str {
        self.spelling(index).trim_matches('"')
    }

    pub fn tensor(&self, index: usize) -> Rc<Tensor> {
        let position = self.tensors.partition_point(|&(token, _)| token < index);
        Rc::clone(&self.tensors[position].1)
    }

    /// Whether a function or a struct starts here, which is not so in `var def = 1;`.
    pub fn starts_item(&self, index: usize) -> bool {
        matches!(self.kinds[index..], [Token::Def | Token::Struct, Token::Name, ..])
    }

    /// Whether a line break comes between this token and the one before.
    pub fn starts_line(&self, index: usize) -> bool {
        index == 0 || {
            let gap = self.spans[index - 1].end as usize..self.spans[index].start as usize;
            self.text[gap].contains('\n')
        }
    }
}
