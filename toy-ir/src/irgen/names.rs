//! The names of functions, structs and fields.

use rustc_hash::{FxHashMap, FxHashSet};
use toy_ast::ast::Name;
use toy_source::{Diagnostic, Problems};

/// The names that items which did not parse may have defined.
pub type Excused<'a> = FxHashSet<&'a str>;

/// The position at which each name first comes. Reports those that come again.
pub fn index_names<'a>(
    kind: &str,
    names: impl Iterator<Item = Name<'a>>,
    problems: &mut Problems,
) -> FxHashMap<&'a str, usize> {
    let names: Vec<Name> = names.collect();
    let mut positions = FxHashMap::default();
    for (position, name) in names.iter().enumerate() {
        let first = *positions.entry(name.text).or_insert(position);
        if first != position {
            problems.push(Diagnostic::redefinition(kind, name.text, name.span, names[first].span));
        }
    }
    positions
}
