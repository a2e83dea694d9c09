//! Operations, and their custom form, which is read by its [`Syntax`](crate::text::Syntax).

use smallvec::SmallVec;
use toy_source::wording::counted;
use toy_source::{Diagnostic, Span};

use super::op_name::GENERIC_FORM_HINT;
use super::{Parsed, Parser, ValueName};
use crate::builtin::UNREGISTERED;
use crate::text::Piece;
use crate::{Attribute, Block, NewOp, Op, OpDef, Place, Region, Type};

/// An op that is being read. Its operands are resolved at the end, when their types are known.
pub struct Draft {
    pub operands: SmallVec<ValueName, 4>,
    pub operand_types: SmallVec<Type, 4>,
    /// The op's name.
    pub span: Span,
    pub(super) new: NewOp,
    /// Whether MLIR has more of the op than its definition covers.
    is_partial: bool,
}

impl Draft {
    pub(super) fn new(def: &'static OpDef, span: Span, is_partial: bool) -> Draft {
        let new = NewOp::new(def);
        Draft { operands: SmallVec::new(), operand_types: SmallVec::new(), span, new, is_partial }
    }

    pub fn def(&self) -> &'static OpDef {
        self.new.def
    }

    /// Adds a property or an attribute, as the op's definition has it.
    pub fn set(&mut self, name: &'static str, value: Attribute) {
        self.new.attributes.push((name.into(), value));
    }

    pub fn has(&self, name: &str) -> bool {
        self.new.attributes.iter().any(|(key, _)| key == name)
    }

    pub fn add_result(&mut self, ty: Type) {
        self.new.results.push(ty);
    }

    pub fn add_region(&mut self, region: Region) {
        self.new.regions.push(region);
    }

    pub fn add_successor(&mut self, block: Block) {
        self.new.successors.push(block);
    }

    /// Gives the operands that have no type yet this one.
    pub fn type_other_operands(&mut self, ty: Type) {
        self.operand_types.resize(self.operands.len().max(self.operand_types.len()), ty);
    }

    /// Moves the attributes that the definition declares to the properties.
    fn sort_annotations(&mut self) -> Parsed<()> {
        let NewOp { def, properties, attributes, .. } = &mut self.new;
        properties.extend(attributes.extract_if(.., |(name, _)| def.property(name).is_some()));
        for entries in [properties, attributes] {
            entries.sort_by(|a, b| a.0.cmp(&b.0));
            if let Some(pair) = entries.windows(2).find(|pair| pair[0].0 == pair[1].0) {
                let message = format!("the `{}` of this op is given twice", pair[0].0);
                return Err(Diagnostic::error(self.span, message));
            }
        }
        Ok(())
    }
}

impl Parser<'_, '_> {
    pub fn operand(&mut self, draft: &mut Draft) -> Parsed<()> {
        draft.operands.push(self.value_name()?);
        Ok(())
    }

    /// Any number, with commas between.
    pub fn operands(&mut self, draft: &mut Draft) -> Parsed<()> {
        if self.at("%") { self.separated(|parser| parser.operand(draft)).map(drop) } else { Ok(()) }
    }

    /// `%a, %b : T, U`
    pub fn typed_operands(&mut self, draft: &mut Draft) -> Parsed<()> {
        self.operands(draft)?;
        self.expect(":")?;
        draft.operand_types.extend(self.separated(Self::ty)?);
        Ok(())
    }

    /// `(operand types) -> result types`, or an alias of that.
    pub fn op_type(&mut self, draft: &mut Draft) -> Parsed<()> {
        if !self.at("!") {
            return self.function_type(&mut draft.operand_types, &mut draft.new.results);
        }
        let not_a_function = self.expected("a function type");
        let alias = self.ty()?;
        let (inputs, results) = self.ir.signature(alias).ok_or(not_a_function)?;
        draft.operand_types.extend(inputs);
        draft.new.results.extend(results);
        Ok(())
    }

    /// `-> T` or `-> (T, U)`, if that is next. Gives the types too.
    pub fn arrow_results(&mut self, draft: &mut Draft) -> Parsed<Vec<Type>> {
        let types = match self.eat("->") {
            true if self.at("(") => self.list("(", ")", Self::ty)?,
            true => vec![self.ty()?],
            false => Vec::new(),
        };
        draft.new.results.extend(&types);
        Ok(types)
    }

    /// A dictionary, if one is next.
    pub fn attributes(&mut self, draft: &mut Draft) -> Parsed<()> {
        self.attributes_with(draft, |parser, _| parser.attribute())
    }

    /// For a dialect that writes some values its own way. `value` reads each, given its name.
    pub fn attributes_with(
        &mut self,
        draft: &mut Draft,
        value: impl FnMut(&mut Self, &str) -> Parsed<Attribute>,
    ) -> Parsed<()> {
        if self.at("{") && !self.at("{-#") {
            draft.new.attributes.extend(self.entries(value)?);
        }
        Ok(())
    }

    /// Where a bare `{` would open a region.
    pub fn attributes_with_keyword(&mut self, draft: &mut Draft) -> Parsed<()> {
        if self.eat("attributes") { self.attributes(draft) } else { Ok(()) }
    }

    pub(super) fn operation(&mut self, block: Block) -> Parsed<()> {
        let mut names = SmallVec::<_, 2>::new();
        if self.at("%") {
            self.separated(|parser| parser.result_group().map(|group| names.push(group)))?;
            self.expect("=")?;
        }
        let op = if self.at("\"") { self.generic_op()? } else { self.custom_op()? };
        self.ir.move_op(op, Place::End(block));

        let mut results = self.ir.results(op);
        let named = names.iter().map(|&(_, count)| count as usize).sum::<usize>();
        if !names.is_empty() && named != results.len() {
            let name = self.ir.name(op);
            let results = counted(results.len(), "result");
            let message =
                format!("this `{name}` has {results}, but is given {}", counted(named, "name"));
            return Err(self.ir.error(op, message));
        }
        for (name, count) in names {
            self.define(name, results.by_ref().take(count as usize))?;
        }
        Ok(())
    }

    /// `%name` or `%name:count`
    fn result_group(&mut self) -> Parsed<(Span, u32)> {
        let name = self.value_name()?;
        Ok((name.span, if self.eat(":") { self.integer()? } else { 1 }))
    }

    fn custom_op(&mut self) -> Parsed<Op> {
        let (def, syntax, span) = self.custom_op_name()?;
        let is_partial = self.is_partial(def);
        let mut draft = Draft::new(def, span, is_partial);
        if let Err(error) = syntax.iter().try_for_each(|&piece| self.piece(piece, &mut draft)) {
            let may_be_valid = is_partial && error.labels.is_empty() && error.note.is_none();
            if !may_be_valid {
                return Err(error);
            }
            let help = format!("toyc reads `{}` only in the form that its listings have", def.name);
            return Err(error.maybe_help(Some(help)).note(GENERIC_FORM_HINT));
        }
        let op = self.finish(draft)?;
        if *def == UNREGISTERED {
            let name = self.ir.string_attribute(&self.text[span.range()]);
            self.ir.unregister(op, name);
        }
        self.partial_ops.custom.extend(is_partial.then_some(op));
        Ok(op)
    }

    fn piece(&mut self, piece: Piece, draft: &mut Draft) -> Parsed<()> {
        match piece {
            Piece::Text(text) => self.expect(text)?,
            Piece::Operand(_) => self.operand(draft)?,
            Piece::OperandsFrom(_) => self.operands(draft)?,
            Piece::TypedOperands if !self.at("%") => {}
            Piece::TypedOperands => self.typed_operands(draft)?,
            Piece::OperandType(_) => draft.operand_types.push(self.ty()?),
            Piece::ImpliedOperandType(ty) => draft.operand_types.push(ty),
            Piece::ResultType => draft.add_result(self.ty()?),
            Piece::ResultTypes => draft.new.results.extend(self.separated(Self::ty)?),
            Piece::SharedType => {
                let ty = self.ty()?;
                draft.type_other_operands(ty);
                draft.add_result(ty);
            }
            Piece::FunctionType => self.op_type(draft)?,
            // A string may have a type, but here a `:` after it belongs to the op.
            Piece::Property(name) if self.at("\"") => {
                let text = self.string()?;
                draft.set(name, self.ir.string_attribute(&text));
            }
            Piece::Property(name) => draft.set(name, self.attribute()?),
            Piece::Integer(name) => {
                let value = self.integer()?;
                draft.set(name, self.ir.integer_attribute(value, Type::I64));
            }
            Piece::TypedValue(name) => self.typed_value(draft, name)?,
            Piece::Attributes => self.attributes(draft)?,
            Piece::Custom(directive) => (directive.parse)(self, draft)?,
        }
        Ok(())
    }

    fn typed_value(&mut self, draft: &mut Draft, name: &'static str) -> Parsed<()> {
        let op = draft.def().name;
        let at_value = ["dense", "true", "false"].iter().any(|word| self.at(word))
            || matches!(self.peek(), b'#' | b'-' | b'0'..=b'9');
        if draft.has(name) && !at_value {
            let message = format!("the `{name}` of `{op}` goes after the dictionary, not in it");
            let help = format!("write `{op} dense<...> : tensor<...>`");
            return Err(Diagnostic::error(draft.span, message).help(help));
        }
        if !at_value {
            return Err(self.expected(&format!("the {name} of `{op}`")));
        }
        let start = self.position;
        let value = self.attribute()?;
        let ty = match draft.is_partial {
            true => self.ir.type_of_any_value(value),
            false => self.ir.type_of_attribute(value),
        };
        let Some(ty) = ty else {
            let message = format!("`{op}` is not supported with this type: numbers are f64");
            return Err(Diagnostic::error(self.since(start), message));
        };
        draft.set(name, value);
        draft.add_result(ty);
        Ok(())
    }

    pub(super) fn finish(&mut self, mut draft: Draft) -> Parsed<Op> {
        if draft.operands.len() != draft.operand_types.len() {
            let operands = counted(draft.operands.len(), "operand");
            let types = counted(draft.operand_types.len(), "type");
            let message = format!("this op has {operands}, but lists {types} for them");
            return Err(Diagnostic::error(draft.span, message));
        }
        for (&name, &ty) in draft.operands.iter().zip(&draft.operand_types) {
            draft.new.operands.push(self.resolve(name, ty)?);
        }
        draft.sort_annotations()?;
        let location = self.trailing_location(draft.span)?;
        Ok(self.ir.new_op(draft.new, location))
    }
}
