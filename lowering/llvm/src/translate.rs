//! Globals and function declarations, from the llvm dialect to LLVM IR.

use inkwell::AddressSpace;
use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::context::Context;
use inkwell::module::{Linkage, Module};
use inkwell::types::{BasicType, BasicTypeEnum};
use inkwell::values::{ArrayValue, FunctionValue};
use ir_core::function::{ARGUMENT_ATTRIBUTES, Signature};
use ir_core::{Ir, Op, Type, TypeData, Verdict};
use lowering::cannot_lower;
use lowering::dialects::{func, lanes, llvm};
use toy_source::{Diagnostic, Span};

use crate::debug_info::{DebugInfo, LineTables};
use crate::instructions::Bodies;
use crate::jit::ENTRY;
use crate::units::{Role, Unit};

pub const TARGET: &str = "LLVM IR";

/// LLVM emits an array of numbers one by one, but bytes all at once. Numbers read better.
const MAX_READABLE_NUMBERS: u64 = 16;

/// LLVM wants every number of a splat written out.
const MAX_REPEATS: u64 = 4096;

pub struct Translator<'llvm, 'ir> {
    pub context: &'llvm Context,
    pub module: Module<'llvm>,
    pub ir: &'ir Ir,
}

/// Checks what does not depend on how the module is divided.
pub fn check_symbols(source: &ir_core::builtin::Module) -> Verdict {
    let ir = &source.ir;
    for op in ir.ops(source.body()) {
        let name = ir.symbol_name(op).unwrap_or_default();
        let is_intrinsic = ir.is(op, &llvm::FUNC) && llvm::is_declaration(ir, op);
        if !ir.is(op, &llvm::FUNC) && !ir.is(op, &llvm::GLOBAL) {
            return Err(cannot_lower(ir, op, TARGET));
        } else if name.contains('\0') || name.starts_with("llvm.") && !is_intrinsic {
            return Err(cannot_lower(ir, op, TARGET).note("LLVM does not allow this name"));
        }
    }
    check_entry(ir, ir.ops(source.body()).filter(|&op| ir.body(op).is_some()))
}

pub fn translate<'llvm>(
    context: &'llvm Context,
    source: &ir_core::builtin::Module,
    unit: &Unit,
    debug_info: Option<&DebugInfo>,
) -> Result<Module<'llvm>, Diagnostic> {
    let ir = &source.ir;
    let translator = Translator { context, module: context.create_module("LLVMDialectModule"), ir };
    let mut definitions = Vec::new();
    for &(op, role) in unit {
        let name = ir.symbol_name(op).unwrap_or_default();
        let linkage = if role == Role::Own { linkage(ir, op) } else { Linkage::External };
        let is_defined = role != Role::Imported && !llvm::is_declaration(ir, op);
        if ir.is(op, &llvm::FUNC) {
            let function = translator.declare(op, name, linkage)?;
            definitions.extend(is_defined.then_some((op, function)));
        } else if is_defined {
            translator.global(op, name, linkage)?;
        } else {
            translator.module.add_global(context.ptr_type(AddressSpace::default()), None, name);
        }
    }
    let lines = debug_info.map(|wanted| LineTables::new(context, &translator.module, ir, wanted));
    let mut bodies = Bodies::new(&translator, lines);
    definitions.iter().try_for_each(|&(op, function)| bodies.define(op, function))?;
    drop(bodies);
    translator.module.verify().map_err(|complaint| {
        let complaint = complaint.to_string_lossy();
        let message =
            format!("LLVM refuses this module: {}", complaint.lines().next().unwrap_or_default());
        ir.error(source.op, message)
    })?;
    Ok(translator.module)
}

fn check_entry(ir: &Ir, mut functions: impl Iterator<Item = Op>) -> Verdict {
    let is_of_c = |signature: Signature| {
        let takes_words =
            matches!(signature.inputs[..], [Type::I32, words] if llvm::is_pointer(ir, words));
        (takes_words || signature.inputs.is_empty())
            && signature.results == [Type::I32]
            && !signature.is_variadic
    };
    let types = "`(i32, !llvm.ptr) -> i32` or `() -> i32`";
    let message = format!("a program needs a public function `{ENTRY}` of type {types}");
    match functions.find(|&function| ir.symbol_name(function) == Some(ENTRY)) {
        Some(main)
            if llvm::signature(ir, main).is_some_and(is_of_c)
                && llvm::linkage(ir, main) == "external" =>
        {
            Ok(())
        }
        other => Err(Diagnostic::error(other.map_or(Span::default(), |op| ir.span(op)), message)),
    }
}

impl<'llvm> Translator<'llvm, '_> {
    pub fn ty(&self, user: Op, ty: Type) -> Result<BasicTypeEnum<'llvm>, Diagnostic> {
        Ok(match ty {
            Type::F64 => self.context.f64_type().into(),
            Type::F32 => self.context.f32_type().into(),
            _ if let TypeData::OtherFloat { name: "f16", .. } = self.ir.type_data(ty) => {
                self.context.f16_type().into()
            }
            _ if let TypeData::OtherFloat { name: "bf16", .. } = self.ir.type_data(ty) => {
                self.context.bf16_type().into()
            }
            Type::I1 => self.context.bool_type().into(),
            Type::I8 => self.context.i8_type().into(),
            Type::I32 => self.context.i32_type().into(),
            Type::I64 => self.context.i64_type().into(),
            _ if let (Some(lanes), Some(_)) =
                (lanes::lanes(self.ir, ty), lanes::bits(self.ir, ty)) =>
            {
                match self.ty(user, lanes::lane_type(self.ir, ty))? {
                    BasicTypeEnum::FloatType(lane) => lane.vec_type(lanes as u32).into(),
                    lane => lane.into_int_type().vec_type(lanes as u32).into(),
                }
            }
            _ if llvm::is_pointer(self.ir, ty) => {
                self.context.ptr_type(AddressSpace::default()).into()
            }
            _ => {
                let error = cannot_lower(self.ir, user, TARGET);
                return Err(error.here(format!("it has a `{}`", self.ir.spell_type(ty))));
            }
        })
    }

    fn global(&self, op: Op, name: &str, linkage: Linkage) -> Verdict {
        let ir = self.ir;
        let value = ir.property(op, "value").expect("it is defined");
        let (data, alignment) = match ir.as_dense(value) {
            Some((ty, elements)) => {
                let count = ir.element_count(ty).unwrap_or(u64::MAX);
                if count > MAX_REPEATS.max(ir.numbers(elements).len() as u64) {
                    return Err(
                        cannot_lower(ir, op, TARGET).help("fill a large buffer with a loop")
                    );
                }
                (
                    self.numbers(ir.numbers(elements).cycle().take(count as usize), count),
                    align_of::<f64>(),
                )
            }
            None => (
                self.context.const_string(ir.as_text(value).unwrap_or_default().as_bytes(), false),
                1,
            ),
        };
        let global = self.module.add_global(data.get_type(), None, name);
        global.set_initializer(&data);
        global.set_constant(true);
        global.set_alignment(alignment as u32);
        global.set_linkage(linkage);
        Ok(())
    }

    fn numbers(&self, numbers: impl Iterator<Item = f64>, count: u64) -> ArrayValue<'llvm> {
        let double = self.context.f64_type();
        if count <= MAX_READABLE_NUMBERS {
            double
                .const_array(&numbers.map(|number| double.const_float(number)).collect::<Vec<_>>())
        } else {
            let bytes: Vec<[u8; 8]> = numbers.map(f64::to_ne_bytes).collect();
            self.context.const_string(bytes.as_flattened(), false)
        }
    }

    fn declare(
        &self,
        op: Op,
        name: &str,
        linkage: Linkage,
    ) -> Result<FunctionValue<'llvm>, Diagnostic> {
        let ir = self.ir;
        let signature = llvm::signature(ir, op).ok_or_else(|| cannot_lower(ir, op, TARGET))?;
        let inputs = signature.inputs.iter().map(|&ty| self.ty(op, ty).map(Into::into));
        let inputs = inputs.collect::<Result<Vec<_>, _>>()?;
        let ty = match signature.results.first() {
            Some(&result) => self.ty(op, result)?.fn_type(&inputs, signature.is_variadic),
            None => self.context.void_type().fn_type(&inputs, signature.is_variadic),
        };
        let function = self.module.add_function(name, ty, Some(linkage));

        let add = |place, name| {
            let kind = Attribute::get_named_enum_kind_id(name);
            function.add_attribute(place, self.context.create_enum_attribute(kind, 0));
        };
        let arguments =
            ir.property(op, ARGUMENT_ATTRIBUTES.name).and_then(|list| ir.as_array(list));
        for (index, &dictionary) in (0..).zip(arguments.unwrap_or_default()) {
            if ir.entry(dictionary, func::UNALIASED).is_some() {
                add(AttributeLoc::Param(index), "noalias");
            }
        }
        let attributes = [
            ("noinline", ir.property(op, "no_inline").is_some()),
            ("optnone", ir.property(op, "optimize_none").is_some()),
            ("hot", llvm::is_hot(ir, op)),
            // Nothing here throws, so no unwind tables are needed.
            ("nounwind", true),
        ];
        for (name, _) in attributes.into_iter().filter(|&(_, applies)| applies) {
            add(AttributeLoc::Function, name);
        }
        Ok(function)
    }
}

fn linkage(ir: &Ir, op: Op) -> Linkage {
    match llvm::linkage(ir, op) {
        "internal" => Linkage::Internal,
        "private" => Linkage::Private,
        "extern_weak" => Linkage::ExternalWeak,
        _ => Linkage::External,
    }
}
