//! Function bodies: an instruction for each op, and a phi for each block argument.

use inkwell::basic_block::BasicBlock;
use inkwell::builder::{Builder, BuilderError};
use inkwell::types::BasicTypeEnum;
use inkwell::values::{BasicValue, BasicValueEnum, FunctionValue, InstructionValue, PhiValue};
use inkwell::{AtomicOrdering, AtomicRMWBinOp};
use ir_core::{AttributeData, Block, ControlFlow, Op, Traits, Value, Verdict};
use lowering::cannot_lower;
use lowering::dialects::llvm;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use toy_source::Diagnostic;

use crate::arithmetic::compute;
use crate::debug_info::LineTables;
use crate::translate::{TARGET, Translator};

pub struct Bodies<'t, 'llvm> {
    translator: &'t Translator<'llvm, 't>,
    builder: Builder<'llvm>,
    lines: Option<LineTables<'t, 'llvm>>,
    values: FxHashMap<Value, BasicValueEnum<'llvm>>,
    blocks: FxHashMap<Block, (BasicBlock<'llvm>, Vec<PhiValue<'llvm>>)>,
}

/// Why an op could not be translated.
enum Failure {
    Unsupported,
    Diagnosed(Diagnostic),
}

impl<'t, 'llvm> Bodies<'t, 'llvm> {
    pub fn new(
        translator: &'t Translator<'llvm, 't>,
        lines: Option<LineTables<'t, 'llvm>>,
    ) -> Self {
        let builder = translator.context.create_builder();
        Bodies {
            translator,
            builder,
            lines,
            values: Default::default(),
            blocks: Default::default(),
        }
    }

    pub fn define(&mut self, op: Op, function: FunctionValue<'llvm>) -> Verdict {
        let ir = self.translator.ir;
        self.values.clear();
        self.blocks.clear();
        if let Some(lines) = &mut self.lines {
            lines.enter(op, function);
            self.builder.unset_current_debug_location();
        }
        let blocks = ir.blocks(ir.regions(op)[0]);
        // In this order every value is defined before it is used.
        let reachable = ControlFlow::of(ir, ir.regions(op)[0]).reverse_post_order;
        self.values.extend(ir.arguments(blocks[0]).zip(function.get_param_iter()));
        for &block in &reachable {
            self.add_block(op, function, block, block == blocks[0])
                .map_err(|f| f.explain(ir, op))?;
        }
        for block in reachable {
            self.builder.position_at_end(self.blocks[&block].0);
            for op in ir.ops(block) {
                if let Some(line) = self.lines.as_mut().and_then(|lines| lines.translate(op)) {
                    self.builder.set_current_debug_location(line);
                }
                let value = self.instruction(op).map_err(|failure| failure.explain(ir, op))?;
                self.values.extend(ir.results(op).zip(value));
            }
        }
        Ok(())
    }

    fn add_block(
        &mut self,
        op: Op,
        function: FunctionValue<'llvm>,
        block: Block,
        is_entry: bool,
    ) -> Result<(), Failure> {
        let Translator { context, ir, .. } = self.translator;
        let translated = context.append_basic_block(function, "");
        self.builder.position_at_end(translated);
        let mut phis = Vec::new();
        for argument in ir.arguments(block).filter(|_| !is_entry) {
            let phi = self.builder.build_phi(self.translator.ty(op, ir.type_of(argument))?, "")?;
            self.values.insert(argument, phi.as_basic_value());
            phis.push(phi);
        }
        self.blocks.insert(block, (translated, phis));
        Ok(())
    }

    /// The verifier has checked the operands' types, so the `into_` conversions hold.
    fn instruction(&self, op: Op) -> Result<Option<BasicValueEnum<'llvm>>, Failure> {
        let (Translator { ir, module, .. }, builder) = (self.translator, &self.builder);
        let operand = |index| self.values[&ir.operand(op, index)];
        let pointer = |index| operand(index).into_pointer_value();
        let result_type = || self.translator.ty(op, ir.result_type(op));

        Ok(Some(match ir.def(op) {
            def if *def == llvm::CONSTANT => self.constant(op, result_type()?)?,
            def if *def == llvm::ZERO => result_type()?.const_zero(),
            def if *def == llvm::LOAD => {
                let loaded = builder.build_load(result_type()?, pointer(0), "")?;
                self.align(op, loaded.as_instruction_value())?;
                loaded
            }
            def if *def == llvm::STORE => {
                self.align(op, Some(builder.build_store(pointer(1), operand(0))?))?;
                return Ok(None);
            }
            def if *def == llvm::ADDRESS_OF => {
                let name = ir.text_property(op, "global_name").filter(|name| !name.contains('\0'));
                let function = |name| Some(module.get_function(name)?.as_global_value());
                let global =
                    name.and_then(|name| module.get_global(name).or_else(|| function(name)));
                global.ok_or_else(|| ir.error(op, "this names no global"))?.as_basic_value_enum()
            }
            def if *def == llvm::GET_ELEMENT_PTR => {
                let (element, index) = (self.element_type(op)?, operand(1).into_int_value());
                // SAFETY: one index suits any element type; inkwell's concern is with more.
                unsafe { builder.build_in_bounds_gep(element, pointer(0), &[index], "")?.into() }
            }
            def if *def == llvm::ALLOCA => {
                let room = builder.build_array_alloca(
                    self.element_type(op)?,
                    operand(0).into_int_value(),
                    "",
                )?;
                self.align(op, room.as_instruction_value())?;
                room.into()
            }
            def if *def == llvm::ATOMIC_ADD => {
                let (amount, ordering) = (operand(1).into_int_value(), AtomicOrdering::Monotonic);
                builder.build_atomicrmw(AtomicRMWBinOp::Add, pointer(0), amount, ordering)?.into()
            }
            def if *def == llvm::CALL => {
                let callee = ir.used_symbol(op).and_then(|name| module.get_function(name));
                let arguments: Vec<_> = ir.operands(op).map(|v| self.values[&v].into()).collect();
                let call =
                    builder.build_call(callee.ok_or(Failure::Unsupported)?, &arguments, "")?;
                return Ok(call.try_as_basic_value().basic());
            }
            _ if ir.has(op, Traits::PURE) => {
                let operands: SmallVec<_, 3> =
                    ir.operands(op).map(|each| self.values[&each]).collect();
                compute(builder, ir, op, &operands, result_type()?).ok_or(Failure::Unsupported)?
            }
            _ => return self.terminator(op).map(|()| None),
        }))
    }

    fn element_type(&self, op: Op) -> Result<BasicTypeEnum<'llvm>, Failure> {
        let element =
            self.translator.ir.type_property(op, "elem_type").ok_or(Failure::Unsupported)?;
        Ok(self.translator.ty(op, element)?)
    }

    fn align(&self, op: Op, access: Option<InstructionValue>) -> Result<(), Failure> {
        let Some((bytes, access)) =
            self.translator.ir.integer_property(op, "alignment").zip(access)
        else {
            return Ok(());
        };
        access.set_alignment(bytes as u32).map_err(|_| Failure::Unsupported)
    }

    fn terminator(&self, op: Op) -> Result<(), Failure> {
        let (ir, builder) = (self.translator.ir, &self.builder);
        let first = ir.operands(op).next().and_then(|value| self.values.get(&value));
        let target = |index| self.edge(op, index);
        match (ir.def(op), first) {
            (def, _) if *def == llvm::BR => builder.build_unconditional_branch(target(0))?,
            (def, Some(condition)) if *def == llvm::COND_BR => builder.build_conditional_branch(
                condition.into_int_value(),
                target(0),
                target(1),
            )?,
            (def, _) if *def == llvm::RETURN => {
                builder.build_return(first.map(|v| v as &dyn BasicValue))?
            }
            (def, _) if *def == llvm::UNREACHABLE => builder.build_unreachable()?,
            _ => return Err(Failure::Unsupported),
        };
        Ok(())
    }

    /// A successor of `branch`, whose phis learn what the branch passes.
    fn edge(&self, branch: Op, index: usize) -> BasicBlock<'llvm> {
        let ir = self.translator.ir;
        let from = self.builder.get_insert_block().expect("the builder is in a block");
        let (target, phis) = &self.blocks[&ir.successors(branch)[index]];
        for (phi, value) in phis.iter().zip(ir.successor_operands(branch, index)) {
            phi.add_incoming(&[(&self.values[&value], from)]);
        }
        *target
    }

    fn constant(&self, op: Op, ty: BasicTypeEnum<'llvm>) -> Result<BasicValueEnum<'llvm>, Failure> {
        let ir = self.translator.ir;
        match (ir.property(op, "value").map(|value| ir.attribute_data(value)), ty) {
            (Some(&AttributeData::Float { bits }), BasicTypeEnum::FloatType(ty)) => {
                Ok(ty.const_float(f64::from_bits(bits)).into())
            }
            (Some(&AttributeData::Integer { value, .. }), BasicTypeEnum::IntType(ty)) => {
                let low_bits = value as u64 & (u64::MAX >> (u64::BITS - ty.get_bit_width()));
                Ok(ty.const_int(low_bits, false).into())
            }
            (Some(&AttributeData::Bool(value)), BasicTypeEnum::IntType(ty)) => {
                Ok(ty.const_int(value.into(), false).into())
            }
            _ => Err(Failure::Unsupported),
        }
    }
}

impl Failure {
    fn explain(self, ir: &ir_core::Ir, op: Op) -> Diagnostic {
        match self {
            Failure::Unsupported => cannot_lower(ir, op, TARGET),
            Failure::Diagnosed(diagnostic) => diagnostic,
        }
    }
}

impl From<BuilderError> for Failure {
    fn from(_: BuilderError) -> Failure {
        Failure::Unsupported
    }
}

impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Failure {
        Failure::Diagnosed(diagnostic)
    }
}
