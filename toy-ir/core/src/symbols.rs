//! Ops that are found by name, such as functions.

use rustc_hash::FxHashMap;
use toy_source::wording::did_you_mean_after;
use toy_source::{Diagnostic, Problems};

use crate::{Ir, Op, Verdict};

/// The named ops directly inside a module.
///
/// ```
/// # use ir_core::text::{ParseOptions, parse_module};
/// # use ir_core::{Source, SymbolTable};
/// let source = Source::decode("input.mlir", br#""a.global"() {sym_name = "pi"} : () -> ()"#);
/// let module = parse_module(&source, ParseOptions::ANY_DIALECT).unwrap();
/// let symbols = SymbolTable::of(&module.ir, module.op);
/// assert_eq!(symbols.get("pi").map(|op| module.ir.name(op)), Some("a.global"));
/// ```
pub struct SymbolTable<'ir> {
    ir: &'ir Ir,
    ops: FxHashMap<&'ir str, Op>,
}

impl Ir {
    pub fn symbol_name(&self, op: Op) -> Option<&str> {
        self.as_text(self.annotation(op, "sym_name")?)
    }

    /// `public`, `private` or `nested`, if the op says.
    pub fn visibility(&self, op: Op) -> Option<&str> {
        self.as_text(self.annotation(op, "sym_visibility")?)
    }

    pub fn is_private(&self, op: Op) -> bool {
        self.visibility(op) == Some("private")
    }

    pub fn make_private(&mut self, op: Op) {
        let private = self.string_attribute("private");
        self.annotate(op, "sym_visibility", private);
    }

    /// The name that `op` refers to, if it uses a symbol.
    pub fn used_symbol(&self, op: Op) -> Option<&str> {
        self.text_property(op, self.def(op).symbol_use.as_ref()?.property)
    }
}

impl<'ir> SymbolTable<'ir> {
    pub fn of(ir: &'ir Ir, module: Op) -> Self {
        Self::checked(ir, module, &mut Problems::default())
    }

    pub(crate) fn checked(ir: &'ir Ir, module: Op, problems: &mut Problems) -> Self {
        let mut ops = FxHashMap::default();
        for op in ir.body_ops(module) {
            let Some(name) = ir.symbol_name(op) else { continue };
            let first = *ops.entry(name).or_insert(op);
            if first != op {
                let name = format!("@{name}");
                problems.push(Diagnostic::redefinition("name", &name, ir.span(op), ir.span(first)));
            }
        }
        SymbolTable { ir, ops }
    }

    pub fn get(&self, name: &str) -> Option<Op> {
        self.ops.get(name).copied()
    }

    /// The op that `user` refers to.
    pub fn target(&self, user: Op) -> Option<Op> {
        self.get(self.ir.used_symbol(user)?)
    }

    pub fn names(&self) -> impl Iterator<Item = &'ir str> + '_ {
        self.ops.keys().copied()
    }

    pub(crate) fn verify_use(&self, user: Op) -> Verdict {
        let ir = self.ir;
        let Some(symbol_use) = &ir.def(user).symbol_use else { return Ok(()) };
        let Some(name) = ir.used_symbol(user) else { return Ok(()) };
        let (kind, wanted) = (symbol_use.kind, symbol_use.target.name);
        let Some(target) = self.get(name) else {
            let error = ir.error(user, format!("there is no {kind} named `@{name}`"));
            return Err(error.maybe_help(did_you_mean_after("@", name, self.names())));
        };
        if ir.name(target) != wanted {
            let message = format!("`@{name}` is a `{}`, not a `{wanted}`", ir.name(target));
            return Err(ir.error(user, message).label(ir.span(target), "defined here"));
        }
        // A target in a form that its partial dialect does not support can only be trusted.
        if ir.is(target, symbol_use.target) {
            (symbol_use.verify)(ir, user, target)
        } else {
            Ok(())
        }
    }
}
