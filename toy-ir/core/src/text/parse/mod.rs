//! Text to IR, by recursive descent straight over the characters: MLIR's tokens depend on where
//! they stand, as in `2x3xf64`.
//!
//! After a mistake the parser picks up at the next op.

mod affine;
mod alias;
mod attribute;
mod braces;
mod cursor;
mod dense;
mod generic;
mod location;
mod number;
mod op;
mod op_name;
mod parametric;
mod partial;
mod region;
mod repeats;
mod scope;
mod skip;
mod types;

use rustc_hash::FxHashMap;
use toy_source::{Diagnostic, Problems, Source, Span, limits};

pub(super) use self::number::Number;
pub use self::op::Draft;
pub use self::region::Argument;
pub use self::scope::ValueName;
pub(crate) use self::skip::symbols_in;
use super::Spellings;
use crate::builtin::{self, MODULE, Module};
use crate::{Dialect, Ir, Location, OpDef};

pub type Parsed<T> = Result<T, Diagnostic>;

#[derive(Clone, Copy)]
pub struct ParseOptions {
    /// Besides the builtin one.
    pub dialects: &'static [&'static Dialect],
    pub allow_unregistered: bool,
}

impl ParseOptions {
    /// Knows no dialect, and reads all of them in the generic form.
    pub const ANY_DIALECT: ParseOptions = ParseOptions { dialects: &[], allow_unregistered: true };
}

/// The module has yet to be verified.
///
/// ```
/// use ir_core::Source;
/// use ir_core::text::{ParseOptions, parse_module};
///
/// let source = Source::decode("input.mlir", b"\n\"a.use\"(%ghost) : (i32) -> ()");
/// let Err(problems) = parse_module(&source, ParseOptions::ANY_DIALECT) else { panic!() };
/// let error = problems.into_iter().next().unwrap();
/// assert_eq!(error.message, "there is no value named `%ghost`");
/// assert_eq!(source.position(error.span.start).line, 2);
/// ```
pub fn parse_module(source: &Source, options: ParseOptions) -> Result<Module, Problems> {
    let mut module = Module::default();
    let body = module.body();
    let mut parser = Parser::new(&mut module.ir, source.text(), options);
    let metadata = parser.top_level(body);
    let aliases = parser.aliases.needed_definitions();
    let Parser { problems, partial_ops, mut spellings, .. } = parser;
    problems.into_result().map_err(|problems| braces::blame(source, problems))?;
    partial_ops.settle(&mut module.ir);
    for (&op, written) in &mut spellings.generic_ops {
        written.read_as = (module.ir.properties(op), module.ir.attributes(op));
    }

    // Like MLIR, wrap the file in a module unless it is one.
    let only_op = module.ir.first_op(body).filter(|&op| module.ir.next_op(op).is_none());
    if let Some(op) = only_op.filter(|&op| module.ir.is(op, &MODULE)) {
        module.op = op;
    }
    Ok(Module { aliases, metadata, spellings, ..module })
}

pub struct Parser<'a, 's> {
    pub ir: &'a mut Ir,
    options: ParseOptions,
    problems: Problems,
    text: &'s str,
    /// The start of the next token: spaces and comments are skipped eagerly.
    position: usize,
    previous_end: usize,
    depth: usize,
    default_dialect: Option<&'static str>,
    ops: FxHashMap<&'static str, &'static OpDef>,
    /// By the text between the quotes.
    generic_names: FxHashMap<&'s str, op_name::GenericName>,
    scope: scope::Scope<'s>,
    labels: region::Labels<'s>,
    aliases: alias::Aliases<'s>,
    /// `loc(#name)` may come before the alias is defined.
    deferred_locations: Vec<(Location, &'s str, Span)>,
    partial_ops: partial::PartialOps,
    repeats: repeats::Repeats<'s>,
    spellings: Spellings,
    last_error: Option<Span>,
}

impl<'a, 's> Parser<'a, 's> {
    fn new(ir: &'a mut Ir, text: &'s str, options: ParseOptions) -> Self {
        let dialects = options.dialects.iter().copied().chain([&builtin::DIALECT]);
        let mut parser = Parser {
            ir,
            options,
            problems: Problems::default(),
            text,
            position: 0,
            previous_end: 0,
            depth: 0,
            default_dialect: None,
            ops: dialects.flat_map(|dialect| dialect.ops).map(|&def| (def.name, def)).collect(),
            scope: scope::Scope::default(),
            labels: region::Labels::default(),
            aliases: alias::Aliases::default(),
            deferred_locations: Vec::new(),
            partial_ops: partial::PartialOps::default(),
            repeats: repeats::Repeats::default(),
            generic_names: FxHashMap::default(),
            spellings: Spellings::default(),
            last_error: None,
        };
        parser.advance(0);
        parser
    }

    /// Returns the metadata section.
    fn top_level(&mut self, body: crate::Block) -> String {
        let mut metadata = String::new();
        while !self.at_end() {
            self.recovering(|parser| match parser.peek() {
                b'#' | b'!' => parser.alias_definition(),
                b'{' if parser.at("{-#") => {
                    metadata += &format!("\n{}\n", parser.balanced(skip::Slashes::Comment)?);
                    Ok(())
                }
                _ => parser.operation(body),
            });
        }
        self.report_undefined_values();
        self.report_undefined_labels();
        self.resolve_deferred_locations();
        metadata
    }

    /// Runs `parse`. If it fails, reports why and skips what it was reading.
    fn recovering(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<()>) {
        let start = self.position;
        if let Err(error) = parse(self) {
            // When the file ends early, each open region fails at the same place.
            if self.last_error.replace(error.span) != Some(error.span) {
                self.problems.push(error);
            }
            self.skip_statement(start);
            self.excuse_definitions(&self.text[start..self.position]);
        }
        if self.problems.is_full() {
            self.jump_to(self.text.len());
        }
    }

    /// Runs `parse` one level deeper. Every recursion of the parser goes through here.
    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == limits::NESTING {
            return Err(limits::nesting_exceeded(self.here()));
        }
        self.depth += 1;
        self.aliases.note_depth(self.depth);
        let result = parse(self);
        self.depth -= 1;
        result
    }

    fn dialect(&self, qualified_name: &str) -> Option<&'static Dialect> {
        let name =
            &qualified_name[..qualified_name.bytes().take_while(|&byte| byte != b'.').count()];
        let mut dialects = self.options.dialects.iter().copied().chain([&builtin::DIALECT]);
        dialects.find(|dialect| dialect.name == name)
    }
}
