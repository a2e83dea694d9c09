//! Toy source text to a syntax tree. Knows nothing of the IR.

pub mod ast;
mod dump;
mod expression;
mod habits;
mod lexer;
mod literal;
mod mistakes;
mod parser;
mod recovery;
mod rules;
mod syntax_error;
mod token;
mod token_dump;

pub use dump::{dump, dump_tracking};
pub use token::{Token, lexemes};
pub use token_dump::TokenList;
use toy_source::{Diagnostic, Problems, Source, Span};

/// Parses as much as it can. What it cannot is reported, and left in the tree as `Broken`.
pub fn parse<'s>(source: &'s Source, problems: &mut Problems) -> ast::Module<'s> {
    match refuse_mlir(source.text()).and_then(|()| lexer::lex(source.text(), problems)) {
        Ok(tokens) => parser::parse(&tokens, problems),
        Err(error) => {
            problems.push(error);
            ast::Module { items: Vec::new() }
        }
    }
}

/// A dump piped back in without `-x=mlir` deserves one error, not one for every line.
fn refuse_mlir(text: &str) -> Result<(), Diagnostic> {
    let start = text.len() - text.trim_start().len();
    let mut openings = ["module {", "toy.func ", "\"builtin.module\""].into_iter();
    match openings.find(|opening| text[start..].starts_with(opening)) {
        Some(opening) => {
            let span = Span::from(start..start + opening.len());
            Err(Diagnostic::error(span, "this is MLIR, but it is being read as Toy")
                .help("pass `-x=mlir`, or end the file's name with `.mlir`"))
        }
        None => Ok(()),
    }
}
