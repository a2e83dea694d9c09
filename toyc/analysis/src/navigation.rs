//! Definitions, references, renaming and the outline.

use toy_ast::{Token, lexemes};
use toy_source::Span;

use crate::analysis::Analysis;
use crate::builtins;
use crate::symbols::{Symbol, SymbolKind};

impl Analysis {
    /// The name at `offset`, and its symbol.
    pub(crate) fn mention(&self, offset: u32) -> Option<(Span, usize)> {
        self.symbols.mentions.iter().copied().find(|(span, _)| span.touches(offset))
    }

    pub fn definition(&self, offset: u32) -> Option<&Symbol> {
        self.mention(offset).map(|(_, id)| &self.symbols.all[id])
    }

    /// In the order of the text, with the definition among them.
    pub fn references(&self, offset: u32) -> Vec<Span> {
        let Some((_, id)) = self.mention(offset) else { return Vec::new() };
        let mentions = self.symbols.mentions.iter().filter(|&&(_, other)| other == id);
        let mut spans: Vec<Span> = mentions.map(|&(span, _)| span).collect();
        spans.sort();
        spans
    }

    /// The functions and structs, in the order of the text.
    pub fn outline(&self) -> Vec<&Symbol> {
        let mut items: Vec<_> = self.items().collect();
        items.sort_by_key(|item| item.name);
        items
    }

    /// The fields of a struct, or the parameters and variables of a function.
    pub fn members(&self, owner: &Symbol) -> &[Symbol] {
        &self.symbols.all[owner.members.clone()]
    }

    /// The places to write `name` in, or why that could change the program's meaning.
    pub fn rename(&self, offset: u32, name: &str) -> Result<Vec<Span>, String> {
        let (_, id) = self.mention(offset).ok_or("this is no name that the program defines")?;
        let symbol = &self.symbols.all[id];
        let old = self.text(symbol.name);
        if !lexemes(name).eq([(Token::Name, Span::from(0..name.len()))]) {
            return Err(format!("`{name}` cannot be a name"));
        }
        let may_miss_uses = self.has_syntax_errors
            || symbol.kind == SymbolKind::Field
                && self.symbols.other_fields.iter().any(|&span| self.text(span) == old);
        if may_miss_uses {
            return Err("fix the errors first: they may hide uses of this name".to_owned());
        }
        if name != old && self.is_taken(id, name) {
            return Err(format!("the name `{name}` is taken"));
        }
        Ok(self.references(offset))
    }

    pub(crate) fn items(&self) -> impl Iterator<Item = &Symbol> {
        let is_item =
            |symbol: &&Symbol| matches!(symbol.kind, SymbolKind::Function | SymbolKind::Struct);
        self.symbols.all.iter().take_while(is_item)
    }

    pub(crate) fn function_named(&self, name: &str) -> Option<&Symbol> {
        self.items().find(|item| item.kind == SymbolKind::Function && self.text(item.name) == name)
    }

    fn is_taken(&self, id: usize, name: &str) -> bool {
        let symbol = &self.symbols.all[id];
        let has_name = |other: &Symbol| self.text(other.name) == name;
        let Some(owner) = self.items().find(|item| item.members.contains(&id)) else {
            return self.items().any(|item| item.kind == symbol.kind && has_name(item))
                || symbol.kind == SymbolKind::Function && builtins::named(name).is_some();
        };
        let meets = |other: &Symbol| {
            symbol.kind == SymbolKind::Field
                || other.scope.start < symbol.scope.end && symbol.scope.start < other.scope.end
        };
        self.members(owner).iter().any(|other| has_name(other) && meets(other))
    }
}
