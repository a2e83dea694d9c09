//! Shapes beside names, and under the pointer.

use itertools::Itertools;
use toy_source::Span;

use crate::analysis::Analysis;
use crate::builtins;
use crate::symbols::{Symbol, SymbolKind};

pub struct Hint {
    /// The end of the name.
    pub offset: u32,
    /// `2x3`, or `2x3 | 4` where calls differ.
    pub shapes: String,
}

pub struct Hover {
    pub span: Span,
    /// One line of Toy, such as `a: 2x3`.
    pub code: Option<String>,
    /// Markdown.
    pub documentation: Option<&'static str>,
}

/// A longer expression is not repeated beside its shape.
const MAX_QUOTED_BYTES: usize = 60;

impl Analysis {
    /// For the variables and parameters that are defined `within` the span, unless their shape is
    /// written there already.
    pub fn hints(&self, within: Span) -> impl Iterator<Item = Hint> {
        let is_wanted = move |symbol: &&Symbol| {
            within.touches(symbol.name.end) && symbol.extent.end == symbol.name.end
        };
        self.symbols.all.iter().filter(is_wanted).filter_map(|symbol| {
            Some(Hint { offset: symbol.name.end, shapes: self.shapes_at(symbol.name)? })
        })
    }

    pub fn hover(&self, offset: u32) -> Option<Hover> {
        self.code_before(offset)?;
        let is_under = |span: &Span| (span.start..span.end).contains(&offset);
        let spans = self.inspection.values.iter().map(|noted| noted.span);
        let innermost = spans.filter(is_under).min_by_key(|span| span.end - span.start);
        let value = |span| Some((span, self.describe_value(span, self.shapes_at(span)?)));

        if let Some(&name) = self.symbols.other_calls.iter().find(|span| is_under(span)) {
            let documentation = Some(builtins::named(self.text(name))?.documentation.as_str());
            let call = innermost.filter(|call| call.start == name.start).and_then(value);
            return Some(Hover { span: name, code: call.map(|(_, code)| code), documentation });
        }
        let (span, code) = match self.mention(offset).filter(|(name, _)| is_under(name)) {
            Some((name, id)) => {
                let symbol = &self.symbols.all[id];
                let own = innermost.filter(|span| span.start == name.start || span.end == name.end);
                match symbol.kind {
                    SymbolKind::Function => {
                        let result = own.and_then(|call| self.shapes_at(call));
                        let result = result.map_or_default(|shapes| format!(": {shapes}"));
                        (name, format!("def {}{result}", self.heading(symbol)))
                    }
                    SymbolKind::Struct => (name, self.heading(symbol)),
                    // A broken statement has no values, so the definition's must do.
                    _ => own.or(Some(name)).and_then(value).or_else(|| {
                        Some((name, self.describe_value(name, self.shapes_at(symbol.name)?)))
                    })?,
                }
            }
            None => value(innermost?)?,
        };
        Some(Hover { span, code: Some(code), documentation: None })
    }

    pub(crate) fn shapes_at(&self, span: Span) -> Option<String> {
        self.inspection.shapes(self.value_at(span)?)
    }

    /// `f(a, Pair p)`, or `struct Pair { var a; var b; }`.
    pub(crate) fn heading(&self, item: &Symbol) -> String {
        let name = self.text(item.name);
        let members =
            self.members(item).iter().take_while(|member| member.kind != SymbolKind::Variable);
        let mut members =
            members.map(|member| self.text(member.extent).split_whitespace().join(" "));
        match item.kind {
            SymbolKind::Struct => format!("struct {name} {{ {}; }}", members.join("; ")),
            _ => format!("{name}({})", members.join(", ")),
        }
    }

    fn describe_value(&self, span: Span, shapes: String) -> String {
        let text = self.text(span);
        let is_quoted = text.len() <= MAX_QUOTED_BYTES
            && !text.contains('\n')
            && text.contains(char::is_alphanumeric);
        if is_quoted { format!("{text}: {shapes}") } else { shapes }
    }
}
