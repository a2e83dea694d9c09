//! The documentation of the built-in functions, read from the manual's own tables.

use std::sync::LazyLock;

use itertools::Itertools;
use toy_ir::dialect::{BUILTINS, spelling};

const MANUAL: &str = include_str!("../language.md");

pub struct Builtin {
    pub name: &'static str,
    /// The ways to call it, such as `sum(a, 0)`. There is at least one.
    pub forms: Vec<String>,
    /// Markdown.
    pub documentation: String,
}

pub static ALL: LazyLock<Vec<Builtin>> =
    LazyLock::new(|| BUILTINS.iter().map(|def| Builtin::new(spelling(def), def.summary)).collect());

pub fn named(name: &str) -> Option<&'static Builtin> {
    ALL.iter().find(|builtin| builtin.name == name)
}

impl Builtin {
    fn new(name: &'static str, summary: &str) -> Builtin {
        let mut forms = Vec::new();
        let mut documentation = format!("`{name}`: {summary}\n");
        for (cell, meaning) in rows() {
            let spans = cell.split('`').skip(1).step_by(2);
            let own = spans.filter_map(|span| match span.strip_prefix(name)? {
                "" => Some(format!("{name}(a)")),
                rest => rest.starts_with('(').then(|| span.trim_end_matches(';').to_owned()),
            });
            let own = own.collect_vec();
            if !own.is_empty() {
                documentation += &format!("\n- `{}`: {}", own.join("`, `"), without_links(meaning));
            }
            forms.extend(own);
        }
        if forms.is_empty() {
            forms.push(format!("{name}(...)"));
        }
        Builtin { name, forms, documentation }
    }
}

/// The rows of the tables that are headed `form` or `statement`, and `meaning`.
fn rows() -> impl Iterator<Item = (&'static str, &'static str)> {
    let tables = MANUAL
        .split("\n\n")
        .filter(|table| table.lines().next().is_some_and(|head| head.ends_with("| meaning |")));
    tables
        .flat_map(str::lines)
        .filter_map(|row| row.strip_prefix("| ")?.strip_suffix(" |")?.split_once(" | "))
}

/// The manual's links are relative, and its daggers have no footnote here.
fn without_links(text: &str) -> String {
    let link = text
        .split_once("](")
        .and_then(|(before, after)| Some((before.rsplit_once('[')?, after.split_once(')')?.1)));
    link.map_or_else(|| text.to_owned(), |((before, label), after)| [before, label, after].concat())
        .replace('†', "")
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_manual_shows_how_to_call_every_builtin() {
        for builtin in &*super::ALL {
            assert!(builtin.documentation.contains("\n- `"), "{}", builtin.name);
            assert!(!builtin.documentation.contains("]("), "{}", builtin.name);
        }
    }
}
