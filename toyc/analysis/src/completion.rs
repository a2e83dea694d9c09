//! The names that can be written at a place. The statement there is seldom whole, so this reads the
//! tokens before the cursor.

use itertools::Itertools;
use toy_ast::{Token, lexemes};
use toy_source::Span;

use crate::analysis::Analysis;
use crate::builtins;
use crate::symbols::{Symbol, SymbolKind};

pub struct Completion {
    pub label: String,
    pub kind: SymbolKind,
    /// A shape, or a function's parameters.
    pub detail: Option<String>,
    /// Markdown.
    pub documentation: Option<&'static str>,
}

pub const KEYWORDS: [&str; 9] =
    ["def", "struct", "var", "return", "for", "in", "while", "if", "else"];

/// An editor asks again as the word grows, and nobody scrolls through more.
pub const MAX_COMPLETIONS: usize = 200;

impl Analysis {
    /// What can complete the word that ends at `offset`, the nearest definitions first.
    pub fn completions(&self, offset: u32) -> Vec<Completion> {
        let Some(before) = self.code_before(offset) else { return Vec::new() };
        let line = &before[before.rfind('\n').map_or(0, |end| end + 1)..];
        let mut tokens = lexemes(line).collect_vec();
        let is_word = |token: Token| token == Token::Name || token.is_keyword();
        let typed =
            tokens.pop_if(|(token, span)| is_word(*token) && span.end as usize == line.len());
        let typed = typed.map_or("", |(_, span)| &line[span.range()]);
        let fits = |name: &str| is_abbreviation(typed, name);

        let symbols: Vec<&Symbol> = match tokens.last() {
            Some((Token::Dot, _)) => self
                .owner(&tokens, line, offset)
                .map_or_default(|owner| self.members(owner).iter().collect()),
            Some((Token::String | Token::Number, span)) if span.end as usize == line.len() => {
                return Vec::new();
            }
            Some((Token::Def | Token::Struct | Token::Var, _)) => return Vec::new(),
            _ => self.in_scope(offset).collect(),
        };
        let fitting = symbols.into_iter().filter(|symbol| fits(self.text(symbol.name)));
        // What is typed in full must not be crowded out.
        let fitting = fitting.sorted_by_key(|symbol| self.text(symbol.name) != typed);
        let mut all =
            fitting.take(MAX_COMPLETIONS).map(|symbol| self.completion(symbol)).collect_vec();
        if !matches!(tokens.last(), Some((Token::Dot, _))) {
            let is_hidden = |name| self.function_named(name).is_some();
            let builtins = builtins::ALL.iter().filter(|it| fits(it.name) && !is_hidden(it.name));
            all.extend(builtins.map(|builtin| Completion {
                label: builtin.name.to_owned(),
                kind: SymbolKind::Builtin,
                detail: Some(builtin.forms[0].clone()),
                documentation: Some(&builtin.documentation),
            }));
            all.extend(KEYWORDS.into_iter().filter(|word| fits(word)).map(|word| Completion {
                label: word.to_owned(),
                kind: SymbolKind::Keyword,
                detail: None,
                documentation: None,
            }));
        }
        all
    }

    fn in_scope(&self, offset: u32) -> impl Iterator<Item = &Symbol> {
        let symbols = self.symbols.all.iter().rev();
        symbols.filter(move |symbol| (symbol.scope.start..symbol.scope.end).contains(&offset))
    }

    /// The struct of `a.b.`, with which `tokens` end.
    fn owner(&self, tokens: &[(Token, Span)], line: &str, offset: u32) -> Option<&Symbol> {
        let steps = tokens.rchunks(2).map_while(|pair| match pair {
            [(Token::Name, name), (Token::Dot, _)] => Some(&line[name.range()]),
            _ => None,
        });
        let mut path = steps.collect_vec();
        let root = path.pop()?;
        let is_variable =
            |symbol: &Symbol| matches!(symbol.kind, SymbolKind::Variable | SymbolKind::Parameter);
        let variable =
            self.in_scope(offset).find(|it| is_variable(it) && self.text(it.name) == root)?;
        let first = variable.structure.or_else(|| self.value_at(variable.name)?.structure)?;
        path.into_iter().try_rfold(&self.symbols.all[first], |owner, name| {
            let field = self.members(owner).iter().find(|field| self.text(field.name) == name)?;
            Some(&self.symbols.all[field.structure?])
        })
    }

    fn completion(&self, symbol: &Symbol) -> Completion {
        let detail = match symbol.kind {
            SymbolKind::Function | SymbolKind::Struct => Some(self.heading(symbol)),
            _ => self.shapes_at(symbol.name),
        };
        Completion {
            label: self.text(symbol.name).to_owned(),
            kind: symbol.kind,
            detail,
            documentation: None,
        }
    }
}

/// Whether the letters of `typed` come in `name`, in order.
fn is_abbreviation(typed: &str, name: &str) -> bool {
    let mut letters = name.bytes();
    typed.bytes().all(|wanted| letters.any(|letter| letter.eq_ignore_ascii_case(&wanted)))
}
