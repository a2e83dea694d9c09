//! Dialects, and the types and attributes that they define.

use std::hash::{Hash, Hasher};

use crate::text::{Parsed, Parser, Printer, Syntax};
use crate::{Attribute, OpDef, Type};

/// What the parser is to know under one prefix. [`ParseOptions`](crate::text::ParseOptions) lists
/// the dialects; there is no other registration.
pub struct Dialect {
    pub name: &'static str,
    pub ops: &'static [&'static OpDef],
    pub types: &'static [&'static ParametricDef],
    pub attributes: &'static [&'static ParametricDef],
    /// MLIR has more of this dialect than is declared here. The rest passes through in the generic
    /// form, and is refused only by a pass that must understand it.
    pub partial: bool,
    /// Lets ops that are not in `ops` through as unregistered ones, in the generic form or with this
    /// syntax. Unlike in a partial dialect, what is declared must fit its declaration.
    pub other_ops: Option<Syntax>,
}

/// Declares a type such as `!toy.struct<...>` or an attribute such as `#llvm.linkage<...>`.
/// Like an [`OpDef`], it must be a `static`.
pub struct ParametricDef {
    pub name: &'static str,
    /// Reads all that follows the name.
    pub parse: fn(&mut Parser) -> Parsed<Vec<Parameter>>,
    pub print: fn(&mut Printer, &[Parameter]),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Parametric {
    pub def: &'static ParametricDef,
    pub parameters: Vec<Parameter>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Parameter {
    Type(Type),
    Integer(u64),
    Signed(i64),
    Keyword(&'static str),
    Attribute(Attribute),
}

impl Dialect {
    pub const fn named(name: &'static str) -> Dialect {
        Dialect { name, ops: &[], types: &[], attributes: &[], partial: false, other_ops: None }
    }

    pub const fn partial(name: &'static str, ops: &'static [&'static OpDef]) -> Dialect {
        Dialect { ops, partial: true, ..Dialect::named(name) }
    }
}

impl Parametric {
    pub fn parameters_of(&self, def: &ParametricDef) -> Option<&[Parameter]> {
        (self.def == def).then_some(&self.parameters)
    }
}

impl Parameter {
    pub fn as_type(&self) -> Option<Type> {
        match *self {
            Parameter::Type(ty) => Some(ty),
            _ => None,
        }
    }
}

impl PartialEq for ParametricDef {
    fn eq(&self, other: &ParametricDef) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for ParametricDef {}

impl Hash for ParametricDef {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self, state);
    }
}
