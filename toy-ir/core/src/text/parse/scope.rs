//! The names of values. A name may be used before it is defined, as loops between blocks need.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};
use toy_source::wording::{counted, did_you_mean_after};
use toy_source::{Diagnostic, Span};

use super::{Parsed, Parser};
use crate::{Location, Type, Value};

/// `%name` or `%name#index`. The name is looked up in the text by its span.
#[derive(Clone, Copy)]
pub struct ValueName {
    pub span: Span,
    index: usize,
}

/// The names inside one isolated op.
#[derive(Default)]
pub(super) struct Scope<'s> {
    /// In the order of definition, so that those of a region can be dropped on leaving it.
    defined: IndexMap<(&'s str, usize), (Value, Span), FxBuildHasher>,
    /// Stand-ins for values that have been used but not yet defined.
    awaited: IndexMap<(&'s str, usize), (Value, Span), FxBuildHasher>,
    /// Names in ops that did not parse. Their absence is no new mistake.
    excused: FxHashSet<&'s str>,
}

impl<'s> Parser<'_, 's> {
    pub fn value_name(&mut self) -> Parsed<ValueName> {
        let start = self.position;
        self.sigil_name(b'%', "a value such as `%0`")?;
        let span = self.since(start);
        let is_indexed = self.position == self.previous_end && self.eat("#");
        Ok(ValueName { span, index: if is_indexed { self.integer()? } else { 0 } })
    }

    /// The value that `name` stands for, which must have type `ty`.
    pub(super) fn resolve(&mut self, name: ValueName, ty: Type) -> Parsed<Value> {
        let key = (&self.text[name.span.range()], name.index);
        let (value, first) = match self.scope.defined.get(&key) {
            Some(&definition) => definition,
            None => *self.scope.awaited.entry(key).or_insert_with(|| {
                let limbo = self.ir.new_block([(ty, Location::UNKNOWN)]);
                (self.ir.arguments(limbo).at(0), name.span)
            }),
        };
        self.check_same_type(key.0, (self.ir.type_of(value), first), (ty, name.span))?;
        Ok(value)
    }

    pub(super) fn define(&mut self, name: Span, values: impl Iterator<Item = Value>) -> Parsed<()> {
        let text = &self.text[name.range()];
        for (index, value) in values.enumerate() {
            if let Some(&(_, first)) = self.scope.defined.get(&(text, index)) {
                return Err(Diagnostic::redefinition("value", text, name, first));
            }
            self.scope.defined.insert((text, index), (value, name));
            if let Some((stand_in, used)) = self.scope.awaited.swap_remove(&(text, index)) {
                let (ty, used_as) = (self.ir.type_of(value), self.ir.type_of(stand_in));
                self.check_same_type(text, (ty, name), (used_as, used))?;
                self.ir.replace_uses(stand_in, value);
            }
        }
        Ok(())
    }

    /// Runs `parse` so that the names it defines end with it. If `isolated`, it sees no others.
    pub(super) fn scoped<T>(&mut self, isolated: bool, parse: impl FnOnce(&mut Self) -> T) -> T {
        let outer = isolated.then(|| std::mem::take(&mut self.scope));
        let visible = self.scope.defined.len();
        let result = parse(self);
        match outer {
            Some(outer) => {
                self.report_undefined_values();
                self.scope = outer;
            }
            None => self.scope.defined.truncate(visible),
        }
        result
    }

    /// Notes the names that `skipped`, the text of a broken op, was to define.
    pub(super) fn excuse_definitions(&mut self, skipped: &'s str) {
        let words = skipped.split(|c: char| c.is_whitespace() || "=,:()".contains(c));
        self.scope.excused.extend(words.filter(|word| word.starts_with('%')));
    }

    pub(super) fn report_undefined_values(&mut self) {
        for (&(name, index), &(_, span)) in &self.scope.awaited {
            if self.scope.excused.contains(name) || self.problems.is_full() {
                continue;
            }
            let names = self.scope.defined.keys().map(|&(name, _)| name);
            let error = match names.clone().filter(|&other| other == name).count() {
                0 => Diagnostic::error(span, format!("there is no value named `{name}`"))
                    .maybe_help(did_you_mean_after("%", &name[1..], names.map(|name| &name[1..]))),
                count => {
                    let count = counted(count, "value");
                    let message = format!("there is no `{name}#{index}`: it names {count}");
                    Diagnostic::error(span, message)
                }
            };
            self.problems.push(error);
        }
    }

    fn check_same_type(&self, name: &str, first: (Type, Span), used: (Type, Span)) -> Parsed<()> {
        if first.0 == used.0 {
            return Ok(());
        }
        let (actual, claimed) = (self.ir.spell_type(first.0), self.ir.spell_type(used.0));
        Err(Diagnostic::error(used.1, format!("`{name}` is a `{actual}`, not a `{claimed}`"))
            .here(format!("used as a `{claimed}`"))
            .label(first.1, format!("a `{actual}` here")))
    }
}
