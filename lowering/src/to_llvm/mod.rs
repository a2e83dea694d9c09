//! Converts functions of loops and buffers to the llvm dialect: branches, pointers and calls to
//! libc.

mod body;
mod emitter;
mod libc;
mod print;

use ir_core::builtin::Module;
use ir_core::function::{ARGUMENT_ATTRIBUTES, Signature, insert_function};
use ir_core::passes::Pass;
use ir_core::{Attribute, AttributeData, Builder, Ir, Op, Type, ValueMap, Verdict};
use toy_source::{Diagnostic, Problems};

use self::emitter::Emitter;
use self::libc::Libc;
use crate::cannot_lower;
use crate::dialects::func::Temperature;
use crate::dialects::{func, llvm, memref};

pub static TO_LLVM: Pass =
    Pass::new("toy-to-llvm", "ToyToLLVMLoweringPass", "converts to the llvm dialect", run);

const TARGET: &str = "the llvm dialect";

fn run(module: &mut Module) -> Result<(), Problems> {
    let mut libc = Libc::default();
    let mut values = ValueMap::default();
    for op in module.ir.ops(module.body()).collect::<Vec<_>>() {
        let ir = &mut module.ir;
        match ir.def(op) {
            def if *def == func::FUNC => convert_function(ir, op, &mut libc, &mut values)?,
            def if *def == memref::GLOBAL => convert_global(ir, op),
            def if *def == llvm::FUNC || *def == llvm::GLOBAL => continue,
            _ => return Err(cannot_lower(ir, op, TARGET).into()),
        }
        ir.erase(op);
    }
    Ok(libc.declare(module)?)
}

fn convert_function(ir: &mut Ir, function: Op, libc: &mut Libc, values: &mut ValueMap) -> Verdict {
    let name = ir.symbol_name(function).unwrap_or_default().to_owned();
    let Signature { inputs, results, .. } = Signature::of(ir, function).unwrap_or_default();
    let (&[body], 0..=1) = (ir.blocks(ir.regions(function)[0]), results.len()) else {
        let note = "a function needs a body of one block, and at most one result";
        return Err(cannot_lower(ir, function, TARGET).note(note));
    };
    let mut convert = |types: Vec<Type>| -> Result<Vec<Type>, Diagnostic> {
        types.into_iter().map(|ty| convert_type(ir, function, ty)).collect()
    };
    let (inputs, mut results) = (convert(inputs)?, convert(results)?);
    // C's `main` returns its exit status.
    let returns_status = name == toy_ir::MAIN && results.is_empty();
    results.extend(returns_status.then_some(Type::I32));

    let location = ir.location(function);
    let entry = ir.new_block(inputs.iter().map(|&ty| (ty, location)));
    values.extend(ir.arguments(body).zip(ir.arguments(entry)));
    let ty = llvm::function_type(ir, &Signature { inputs, results, is_variadic: false });
    let converted =
        insert_function(&mut Builder::before(ir, function), &llvm::FUNC, &name, ty, Some(entry));
    convert_annotations(ir, function, converted);

    let mut emitter = Emitter::new(ir, converted, entry, libc);
    body::convert(&mut emitter, values, body, returns_status)?;
    emitter.finish();
    Ok(())
}

fn convert_annotations(ir: &mut Ir, function: Op, converted: Op) {
    let linkage =
        llvm::linkage_attribute(ir, if ir.is_private(function) { "internal" } else { "external" });
    ir.annotate(converted, "linkage", linkage);
    if let Some(attributes) = ir.property(function, ARGUMENT_ATTRIBUTES.name) {
        ir.annotate(converted, ARGUMENT_ATTRIBUTES.name, attributes);
    }
    let Some(temperature) = Temperature::of(ir, function) else { return };
    ir.annotate(converted, "no_inline", Attribute::UNIT);
    match temperature {
        Temperature::Cold => ir.annotate(converted, "optimize_none", Attribute::UNIT),
        Temperature::Hot => {
            let hot = ir.string_attribute("hot");
            let attributes = ir.array_attribute(vec![hot]);
            ir.annotate(converted, "passthrough", attributes);
        }
    }
}

fn convert_global(ir: &mut Ir, global: Op) {
    let value = ir.property(global, "initial_value").and_then(|value| ir.as_dense(value));
    let (tensor, elements) = value.expect("a verified global has a value");
    let count = ir.element_count(tensor).unwrap_or_default();
    let (flat, ty) = (ir.tensor_type(&[count]), llvm::array_type(ir, count, Type::F64));
    let value = ir.intern_attribute(AttributeData::Dense { ty: flat, elements });
    let name = ir.symbol_name(global).unwrap_or_default().to_owned();
    llvm::insert_global(&mut Builder::before(ir, global), &name, "private", ty, value);
}

fn convert_type(ir: &mut Ir, user: Op, ty: Type) -> Result<Type, Diagnostic> {
    match ty {
        Type::F64 => Ok(ty),
        Type::INDEX => Ok(Type::I64),
        _ if memref::byte_size(ir, ty).is_some() => Ok(llvm::pointer_type(ir)),
        _ => Err(cannot_lower(ir, user, TARGET).here(format!("it has a `{}`", ir.spell_type(ty)))),
    }
}
