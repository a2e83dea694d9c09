//! The parameters of the call that is being typed.

use toy_ast::{Token, lexemes};
use toy_source::Span;

use crate::analysis::Analysis;
use crate::builtins;

pub struct Signature {
    /// `f(a, b)`, in ASCII.
    pub label: String,
    /// Places in `label`.
    pub parameters: Vec<Span>,
    /// Markdown.
    pub documentation: Option<&'static str>,
}

impl Analysis {
    /// The forms of the innermost call around `offset`, and which argument that is in.
    pub fn signatures(&self, offset: u32) -> Option<(Vec<Signature>, usize)> {
        let before = self.code_before(offset)?;
        // For each open bracket, the name that it calls and the commas so far.
        let mut open: Vec<(Option<Span>, usize)> = Vec::new();
        let mut previous = [(Token::End, Span::default()); 2];
        for (token, span) in lexemes(before) {
            match (previous, token) {
                ([(first, _), (Token::Name, name)], Token::OpenParen) if first != Token::Def => {
                    open.push((Some(name), 0))
                }
                (_, Token::OpenParen | Token::OpenBracket | Token::OpenBrace) => {
                    open.push((None, 0))
                }
                (_, Token::CloseParen | Token::CloseBracket | Token::CloseBrace) => _ = open.pop(),
                (_, Token::Comma) => {
                    open.last_mut().into_iter().for_each(|(_, commas)| *commas += 1)
                }
                (_, Token::Semicolon) => open.clear(),
                _ => {}
            }
            previous = [previous[1], (token, span)];
        }
        let (name, argument) =
            open.iter().rev().find_map(|&(name, commas)| Some((self.text(name?), commas)))?;
        let signatures = match self.function_named(name) {
            Some(function) => vec![Signature::new(self.heading(function), None)],
            None => {
                let builtin = builtins::named(name)?;
                let forms = builtin.forms.iter().cloned();
                forms.map(|form| Signature::new(form, Some(&builtin.documentation))).collect()
            }
        };
        Some((signatures, argument))
    }
}

impl Signature {
    fn new(label: String, documentation: Option<&'static str>) -> Signature {
        let (mut parameters, mut depth) = (Vec::new(), 0);
        let mut current: Option<Span> = None;
        for (token, span) in lexemes(&label).skip(2) {
            match token {
                Token::Comma | Token::CloseParen if depth == 0 => {
                    parameters.extend(current.take());
                    continue;
                }
                Token::OpenBracket => depth += 1,
                Token::CloseBracket => depth -= 1,
                _ => {}
            }
            current = Some(current.map_or(span, |first| first.to(span)));
        }
        Signature { label, parameters, documentation }
    }
}
