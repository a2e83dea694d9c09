//! The module that holds a program, and the stand-in for ops that no dialect declares.

use std::any::Any;
use std::sync::Arc;

use crate::passes::PassOptions;
use crate::text::{Directive, Draft, Parsed, Parser, Piece, Printer, RegionStyle, Spellings};
use crate::{
    Block, Constraint, Dialect, Ir, Location, NewOp, Op, OpDef, Property, Source, Traits, Verdict,
};

pub static DIALECT: Dialect =
    Dialect { ops: &[&MODULE, &UNREALIZED_CAST], ..Dialect::named("builtin") };

pub static MODULE: OpDef = OpDef {
    summary: "holds functions and other named ops",
    traits: Traits::ISOLATED.union(Traits::SYMBOL_TABLE).union(Traits::NO_TERMINATOR),
    properties: &[
        Property::string("sym_name").optional(),
        Property::string("sym_visibility").in_dictionary(),
    ],
    regions: 1,
    syntax: Some(&[Piece::Custom(Directive { parse: parse_module, print: print_module })]),
    default_dialect: Some("builtin"),
    verify: Some(verify_module),
    ..OpDef::named("builtin.module")
};

pub static UNREALIZED_CAST: OpDef = OpDef {
    summary: "stands for a conversion between types that a later pass is to remove",
    traits: Traits::PURE,
    more_operands: Some(Constraint::ANY),
    results: &[Constraint::ANY],
    more_results: Some(Constraint::ANY),
    syntax: Some(&[
        Piece::TypedOperands,
        Piece::Text(" to "),
        Piece::ResultTypes,
        Piece::Attributes,
    ]),
    ..OpDef::named("builtin.unrealized_conversion_cast")
};

/// Nothing is known of such an op, so passes assume the worst.
pub static UNREGISTERED: OpDef = OpDef::named("");

/// A whole program.
pub struct Module {
    pub ir: Ir,
    /// The outermost `builtin.module`.
    pub op: Op,
    /// Alias definitions, as written, which types and attributes kept as text refer to.
    pub aliases: String,
    /// The `{-# ... #-}` section of the input, as written.
    pub metadata: String,
    /// For the pass that runs next. They are no part of the text.
    pub options: PassOptions,
    /// What the caller lends to a dialect's passes, such as a way to ask about files.
    pub environment: Option<Arc<dyn Any + Send + Sync>>,
    /// What the locations refer to, for a pass that writes places into the program.
    pub source: Option<Source>,
    pub(crate) spellings: Spellings,
}

impl Default for Module {
    fn default() -> Module {
        let mut ir = Ir::default();
        let (region, _) = ir.new_body(&[], Location::UNKNOWN);
        let op = ir.new_op(NewOp::new(&MODULE).region(region), Location::UNKNOWN);
        Module {
            ir,
            op,
            aliases: String::new(),
            metadata: String::new(),
            options: PassOptions::default(),
            environment: None,
            source: None,
            spellings: Spellings::default(),
        }
    }
}

impl Module {
    pub fn body(&self) -> Block {
        self.ir.body(self.op).expect("a verified module has a block")
    }

    /// The ops directly inside the module that `def` defines.
    pub fn ops_of(&self, def: &OpDef) -> Vec<Op> {
        self.ir.ops(self.body()).filter(|&op| self.ir.is(op, def)).collect()
    }
}

fn verify_module(ir: &Ir, op: Op) -> Verdict {
    match ir.blocks(ir.regions(op)[0]) {
        [block] if ir.arguments(*block).is_empty() => Ok(()),
        _ => Err(ir.error(op, "a module must have exactly one block, without arguments")),
    }
}

fn parse_module(parser: &mut Parser, draft: &mut Draft) -> Parsed<()> {
    if parser.at("@") {
        let name = parser.symbol_definition()?;
        draft.set("sym_name", name);
    }
    parser.attributes_with_keyword(draft)?;
    parser.body(draft, Vec::new()).map(drop)
}

fn print_module(printer: &mut Printer, op: Op) {
    if let Some(name) = printer.ir.text_property(op, "sym_name") {
        printer.text(" ").symbol(name);
    }
    printer.attributes(op, " attributes ").text(" ");
    printer.region(printer.ir.regions(op)[0], RegionStyle::Body);
}
