//! Ops, blocks and regions.

use std::borrow::Cow;

use itertools::Either::{Left, Right};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::Printer;
use super::attribute::{PrintValue, print_plainly};
use crate::definition::Role;
use crate::text::Piece;
use crate::{Attribute, Block, Ir, Op, Region, Value};

#[derive(Clone, Copy, PartialEq)]
pub enum RegionStyle {
    /// Everything is written.
    Generic,
    /// The op has named the first block's arguments already.
    Body,
    /// As `Body`, and the terminator goes without saying.
    BodyWithoutTerminator,
}

impl Printer<'_> {
    pub fn value(&mut self, value: Value) -> &mut Self {
        self.names.write_value(&mut self.buffer, value);
        self
    }

    /// `%0`, for an op that writes it inside a text of its own.
    pub fn spell_value(&self, out: &mut String, value: Value) {
        self.names.write_value(out, value);
    }

    pub fn values(&mut self, values: impl IntoIterator<Item = Value>) -> &mut Self {
        self.list(values, |printer, value| _ = printer.value(value))
    }

    /// `%a, %b : T, U`
    pub fn typed_values(&mut self, values: impl Iterator<Item = Value> + Clone) -> &mut Self {
        let ir = self.ir;
        self.values(values.clone()).text(" : ").types(values.map(|value| ir.type_of(value)))
    }

    /// `(%x = %first, ...)`
    pub fn initializers(&mut self, pairs: impl Iterator<Item = (Value, Value)>) -> &mut Self {
        self.text("(")
            .list(pairs, |printer, (name, first)| _ = printer.value(name).text(" = ").value(first));
        self.text(")")
    }

    pub fn block_name(&mut self, block: Block) -> &mut Self {
        let number = self.names.block_number(block);
        self.text("^bb").display(number)
    }

    /// `prefix` and the dictionary of the custom form, unless that is empty.
    pub fn attributes(&mut self, op: Op, prefix: &str) -> &mut Self {
        self.attributes_except(op, prefix, "")
    }

    pub fn attributes_except(&mut self, op: Op, prefix: &str, written: &str) -> &mut Self {
        self.attributes_with(op, prefix, written, print_plainly)
    }

    /// Without the entry `left_out`, and for a dialect that writes some values its own way.
    pub fn attributes_with(
        &mut self,
        op: Op,
        prefix: &str,
        left_out: &str,
        print_value: PrintValue,
    ) -> &mut Self {
        let ir = self.ir;
        let properties = ir.entries(ir.properties(op)).iter().filter(|(name, _)| {
            ir.def(op).property(name).is_some_and(|p| matches!(p.role, Role::InDictionary { .. }))
        });
        let entries = properties.merge_by(ir.entries(ir.attributes(op)), |a, b| a.0 <= b.0);
        let mut entries = entries.filter(|(name, _)| name != left_out).peekable();
        if entries.peek().is_some() {
            self.text(prefix).dictionary(entries, print_value);
        }
        self
    }

    pub fn region(&mut self, region: Region, style: RegionStyle) {
        let ir = self.ir;
        if self.options.skip_regions {
            self.text("{...}");
            return;
        }
        let blocks = ir.blocks(region);
        let mut predecessors = FxHashMap::<Block, Vec<Block>>::default();
        for &block in blocks {
            for &successor in ir.last_op(block).into_iter().flat_map(|op| ir.successors(op)) {
                predecessors.entry(successor).or_default().push(block);
            }
        }

        self.text("{").end_line();
        for (index, &block) in blocks.iter().enumerate() {
            let needs_header = !ir.arguments(block).is_empty() || ir.first_op(block).is_none();
            if index > 0 {
                self.block_header(block).predecessors(predecessors.get(&block)).end_line();
            } else if style == RegionStyle::Generic && needs_header {
                self.block_header(block).end_line();
            }
            self.indent += 1;
            self.users_of_arguments(block);
            for op in ir.ops(block) {
                let is_implied =
                    style == RegionStyle::BodyWithoutTerminator && ir.next_op(op).is_none();
                if !is_implied && self.failure.is_none() {
                    self.op_line(op);
                }
            }
            self.indent -= 1;
        }
        self.start_line().text("}");
    }

    pub(super) fn op_line(&mut self, op: Op) {
        let ir = self.ir;
        let def = ir.def(op);
        self.turn_to(Some(op));
        self.start_line();
        if !ir.results(op).is_empty() {
            self.names.write_results(&mut self.buffer, ir.results(op));
            self.text(" = ");
        }
        let outer_dialect = std::mem::replace(&mut self.default_dialect, def.default_dialect);
        let is_of = |dialect| def.name.split_once('.').is_some_and(|(own, _)| own == dialect);
        let is_generic = self.options.generic || self.options.generic_dialect.is_some_and(is_of);
        match def.syntax.filter(|syntax| !is_generic && is_faithful(ir, op, syntax)) {
            Some(syntax) => {
                self.text(match def.name.split_once('.') {
                    Some((dialect, short)) if Some(dialect) == outer_dialect => short,
                    _ => def.name,
                });
                syntax.iter().for_each(|&piece| self.piece(op, piece));
            }
            None => self.generic_op(op),
        }
        self.default_dialect = outer_dialect;
        self.location(ir.location(op));
        self.users_of_results(op);
        self.end_line();
        self.turn_to(ir.parent_op(op));
    }

    fn piece(&mut self, op: Op, piece: Piece) {
        let ir = self.ir;
        let property = |name| ir.property(op, name).expect("a verified op has its properties");
        match piece {
            Piece::Text(text) => self.text(text),
            Piece::Operand(index) => self.value(ir.operand(op, index)),
            Piece::OperandsFrom(index) => self.values(ir.operands(op).skip(index)),
            Piece::TypedOperands if ir.operands(op).len() == 0 => self,
            Piece::TypedOperands => self.text(" ").typed_values(ir.operands(op)),
            Piece::OperandType(index) => self.ty(ir.operand_type(op, index)),
            Piece::ImpliedOperandType(_) => self,
            Piece::ResultType | Piece::SharedType => self.ty(ir.result_type(op)),
            Piece::ResultTypes => self.types(ir.result_types(op)),
            Piece::FunctionType => self.function_type_of(op),
            Piece::Property(name) | Piece::TypedValue(name) => self.attribute(property(name)),
            Piece::Integer(name) => self.display(ir.as_integer(property(name)).unwrap_or_default()),
            Piece::Attributes => self.attributes(op, " "),
            Piece::Custom(directive) => {
                (directive.print)(self, op);
                self
            }
        };
    }

    fn generic_op(&mut self, op: Op) {
        let ir = self.ir;
        self.string(ir.name(op)).text("(").values(ir.operands(op)).text(")");
        if !ir.successors(op).is_empty() {
            self.text("[").list(ir.successors(op), |printer, &block| _ = printer.block_name(block));
            self.text("]");
        }
        let written = self.spellings.and_then(|spellings| spellings.generic_ops.get(&op));
        let written = written.filter(|w| w.read_as == (ir.properties(op), ir.attributes(op)));
        match written.map(|written| written.properties) {
            Some(Some(properties)) => _ = self.text(" <").attribute(properties).text(">"),
            Some(None) => {}
            None => self.generic_properties(op),
        }
        if !ir.regions(op).is_empty() {
            self.text(" (")
                .list(ir.regions(op), |p, &region| p.region(region, RegionStyle::Generic));
            self.text(")");
        }
        let attributes = written.map_or(ir.attributes(op), |written| written.attributes);
        if attributes != Attribute::EMPTY_DICTIONARY {
            self.text(" ").attribute(attributes);
        }
        self.text(" : ").function_type_of(op);
    }

    fn generic_properties(&mut self, op: Op) {
        let ir = self.ir;
        let stored = ir.entries(ir.properties(op)).iter();
        let stored = stored.map(|(name, value)| (name.clone(), Left(*value)));
        let implied = ir.def(op).properties.iter().filter_map(|property| match property.role {
            Role::Implied(text) => Some((Cow::from(property.name), Right(text(ir, op)))),
            _ => None,
        });
        let entries = stored.chain(implied).sorted_by(|a, b| a.0.cmp(&b.0));
        if entries.len() > 0 {
            self.text(" <{").list(entries, |printer, (name, value)| match value {
                Left(attribute) => printer.entry(&name, attribute, print_plainly),
                Right(text) => _ = printer.text(&name).text(" = ").text(&text),
            });
            self.text("}>");
        }
    }

    fn block_header(&mut self, block: Block) -> &mut Self {
        let ir = self.ir;
        self.start_line().block_name(block);
        if !ir.arguments(block).is_empty() {
            self.text("(").list(ir.arguments(block), |printer, argument| {
                printer.value(argument).text(": ").ty(ir.type_of(argument));
                printer.location(ir.value_location(argument));
            });
            self.text(")");
        }
        self.text(":")
    }

    fn predecessors(&mut self, blocks: Option<&Vec<Block>>) -> &mut Self {
        let Some(blocks) = blocks else { return self.text("  // no predecessors") };
        match blocks.len() {
            1 => self.text("  // pred: "),
            count => self.text("  // ").display(count).text(" preds: "),
        };
        self.list(blocks, |printer, &block| _ = printer.block_name(block))
    }

    pub(super) fn start_line(&mut self) -> &mut Self {
        (0..self.indent).for_each(|_| self.buffer.push_str("  "));
        self
    }
}

/// A custom form that takes the result's type from a value cannot say that the two differ.
fn is_faithful(ir: &Ir, op: Op, syntax: &[Piece]) -> bool {
    syntax.iter().all(|piece| match piece {
        Piece::TypedValue(name) => {
            ir.property(op, name).and_then(|value| ir.type_of_attribute(value))
                == Some(ir.result_type(op))
        }
        _ => true,
    })
}
