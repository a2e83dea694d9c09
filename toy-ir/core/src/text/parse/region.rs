//! Regions, and the blocks in them.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use toy_source::{Diagnostic, Span};

use super::{Draft, Parsed, Parser, ValueName};
use crate::{Block, Location, Region, Traits, Type};

/// An argument of a block, read before the block is made.
pub struct Argument {
    pub name: ValueName,
    pub ty: Type,
    pub location: Location,
}

/// The blocks of one region, with where each was defined or else first mentioned.
pub(super) type Labels<'s> = IndexMap<&'s str, (Block, Span), FxBuildHasher>;

impl<'s> Parser<'_, 's> {
    /// Reads a region of a custom form, whose first block takes `arguments`, and gives that block.
    pub fn body(&mut self, draft: &mut Draft, arguments: Vec<Argument>) -> Parsed<Block> {
        let region = self.region(draft, Some(arguments))?;
        Ok(self.ir.blocks(region)[0])
    }

    /// `(%x = %first, ...)`, as in a loop. The right sides become operands; gives the left ones.
    pub fn initializers(&mut self, draft: &mut Draft) -> Parsed<Vec<ValueName>> {
        self.list("(", ")", |parser| {
            let name = parser.value_name()?;
            parser.expect("=")?;
            parser.operand(draft).map(|()| name)
        })
    }

    /// For names whose types are written elsewhere. `None` unless there is one type for each.
    pub fn arguments(&mut self, names: Vec<ValueName>, types: &[Type]) -> Option<Vec<Argument>> {
        let argument = |(name, &ty): (ValueName, _)| Argument {
            name,
            ty,
            location: self.ir.location_at(name.span),
        };
        (names.len() == types.len()).then(|| names.into_iter().zip(types).map(argument).collect())
    }

    /// `%name:`
    pub fn argument_name(&mut self) -> Parsed<ValueName> {
        let name = self.value_name()?;
        self.expect(":")?;
        Ok(name)
    }

    pub fn successor(&mut self) -> Parsed<Block> {
        let start = self.position;
        let name = self.sigil_name(b'^', "a block such as `^bb1`")?;
        let span = self.since(start);
        Ok(self.labels.entry(name).or_insert_with(|| (self.ir.new_block([]), span)).0)
    }

    /// Without `arguments` this is the generic form, where the region may have no block at all.
    pub(super) fn region(
        &mut self,
        draft: &mut Draft,
        arguments: Option<Vec<Argument>>,
    ) -> Parsed<Region> {
        let def = draft.def();
        let region = self.ir.new_region();
        let outer_labels = std::mem::take(&mut self.labels);
        let outer_dialect = std::mem::replace(&mut self.default_dialect, def.default_dialect);
        let parsed = self.scoped(def.traits.contains(Traits::ISOLATED), |parser| {
            parser.nested(|parser| parser.blocks(region, arguments))
        });
        self.report_undefined_labels();
        self.labels = outer_labels;
        self.default_dialect = outer_dialect;
        draft.add_region(region);
        parsed.map(|()| region)
    }

    pub(super) fn report_undefined_labels(&mut self) {
        for (name, &(block, span)) in &self.labels {
            if self.ir.parent_region(block).is_none() {
                self.problems.push(Diagnostic::error(span, format!("there is no block `{name}`")));
            }
        }
    }

    fn blocks(&mut self, region: Region, arguments: Option<Vec<Argument>>) -> Parsed<()> {
        let open = self.here();
        self.expect("{")?;
        let has_unlabelled_entry = match &arguments {
            Some(arguments) => !arguments.is_empty() || !self.at("^"),
            None => !self.at("^") && !self.at("}"),
        };
        if has_unlabelled_entry {
            let entry = self.ir.new_block([]);
            self.block(region, entry, arguments.unwrap_or_default())?;
        }
        while self.at("^") {
            let (block, arguments) = self.block_header()?;
            self.block(region, block, arguments)?;
        }
        self.expect("}").map_err(|error| error.label(open, "this `{` is still open"))
    }

    fn block_header(&mut self) -> Parsed<(Block, Vec<Argument>)> {
        let start = self.position;
        let block = self.successor()?;
        let name = self.text_since(start);
        let span = self.since(start);
        if let Some((_, first)) = self.labels.insert(name, (block, span))
            && self.ir.parent_region(block).is_some()
        {
            return Err(Diagnostic::redefinition("block", name, span, first));
        }
        let argument = |parser: &mut Self| {
            let name = parser.argument_name()?;
            let ty = parser.ty()?;
            Ok(Argument { name, ty, location: parser.trailing_location(name.span)? })
        };
        let arguments = if self.at("(") { self.list("(", ")", argument)? } else { Vec::new() };
        self.expect(":")?;
        Ok((block, arguments))
    }

    fn block(&mut self, region: Region, block: Block, arguments: Vec<Argument>) -> Parsed<()> {
        self.ir.append_block(region, block);
        self.ir.set_arguments(block, arguments.iter().map(|a| (a.ty, a.location)).collect());
        for (argument, value) in arguments.iter().zip(self.ir.arguments(block)) {
            let defined = self.define(argument.name.span, std::iter::once(value));
            self.problems.extend(defined.err());
        }
        while !self.at_end() && !matches!(self.peek(), b'}' | b'^') {
            self.recovering(|parser| parser.operation(block));
        }
        Ok(())
    }
}
