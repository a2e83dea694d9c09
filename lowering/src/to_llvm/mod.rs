//! Converts functions of loops and buffers to the llvm dialect: branches, pointers and calls to
//! the run-time support.

mod body;
mod rows;
mod scheduled;

use ir_core::builtin::Module;
use ir_core::function::{ARGUMENT_ATTRIBUTES, Signature};
use ir_core::passes::Pass;
use ir_core::{AttributeData, Builder, Ir, Op, Type, ValueMap, Verdict};
use toy_source::{Diagnostic, Problems};

use crate::cannot_lower;
use crate::dialects::func::Temperature;
use crate::dialects::{func, llvm, memref};
use crate::emit::{Emitter, Symbols, Var, unpack};
use crate::runtime::library::{self, FileUse};

pub static TO_LLVM: Pass =
    Pass::new("toy-to-llvm", "ToyToLLVMLoweringPass", "converts to the llvm dialect", run);

const TARGET: &str = "the llvm dialect";

fn run(module: &mut Module) -> Result<(), Problems> {
    let mut symbols = Symbols::new(module.processor);
    let mut values = ValueMap::default();
    let files = FileUse::of(&module.ir, module.op);
    for op in module.ir.ops(module.body()).collect::<Vec<_>>() {
        let ir = &mut module.ir;
        match ir.def(op) {
            def if *def == func::FUNC => {
                convert_function(ir, op, &mut symbols, &mut values, &files)?
            }
            def if *def == memref::GLOBAL => convert_global(ir, op),
            def if *def == llvm::FUNC || *def == llvm::GLOBAL => continue,
            _ => return Err(cannot_lower(ir, op, TARGET).into()),
        }
        ir.erase(op);
    }
    Ok(symbols.define(module)?)
}

fn convert_function(
    ir: &mut Ir,
    function: Op,
    symbols: &mut Symbols,
    values: &mut ValueMap,
    files: &FileUse,
) -> Verdict {
    let name = ir.symbol_name(function).unwrap_or_default().to_owned();
    let Signature { inputs, results, .. } = Signature::of(ir, function).unwrap_or_default();
    let (&[body], 0..=1) = (ir.blocks(ir.regions(function)[0]), results.len()) else {
        let note = "a function needs a body of one block, and at most one result";
        return Err(cannot_lower(ir, function, TARGET).note(note));
    };
    let mut convert = |types: Vec<Type>| -> Result<Vec<Type>, Diagnostic> {
        types.into_iter().map(|ty| convert_type(ir, function, ty)).collect()
    };
    let (mut inputs, mut results) = (convert(inputs)?, convert(results)?);
    let is_entry = name == toy_ir::MAIN && inputs.is_empty() && results.is_empty();
    if is_entry {
        // C's `main` takes the command line, and returns its exit status.
        (inputs, results) = (vec![Type::I32, llvm::pointer_type(ir)], vec![Type::I32]);
    }

    let signature = Signature { inputs, results, is_variadic: false };
    let (mut e, parameters) =
        Emitter::function(Builder::before(ir, function), symbols, &name, &signature);
    values.extend(e.builder.arguments(body).zip(parameters.iter().map(|parameter| parameter.0)));
    convert_annotations(&mut e, function);
    if is_entry {
        library::start(&mut e, unpack(&parameters), files);
    }
    body::convert(&mut e, values, body)?;

    let terminator = e.builder.last_op(body).into_iter();
    let returned = terminator.flat_map(|op| e.builder.operands(op));
    let results: Vec<Var> = returned.map(|value| Var(values.get(value))).collect();
    if is_entry {
        library::finish(&mut e)
    } else {
        e.finish(&results)
    }
    Ok(())
}

fn convert_annotations(e: &mut Emitter, function: Op) {
    e.set_linkage(if e.builder.is_private(function) { "internal" } else { "external" });
    if let Some(attributes) = e.builder.property(function, ARGUMENT_ATTRIBUTES.name) {
        e.annotate(ARGUMENT_ATTRIBUTES.name, attributes);
    }
    if let Some(temperature) = Temperature::of(&e.builder, function) {
        e.set_temperature(temperature);
    }
}

fn convert_global(ir: &mut Ir, global: Op) {
    let value = ir.property(global, "initial_value").and_then(|value| ir.as_dense(value));
    let (tensor, elements) = value.expect("a verified global has a value");
    let count = ir.element_count(tensor).unwrap_or_default();
    let flat = ir.tensor_type(&[count]);
    let ty = llvm::array_type(ir, count, Type::F64);
    let value = ir.intern_attribute(AttributeData::Dense { ty: flat, elements });
    let name = ir.symbol_name(global).unwrap_or_default().to_owned();
    llvm::insert_global(&mut Builder::before(ir, global), &name, "private", ty, Some(value));
}

fn convert_type(ir: &mut Ir, user: Op, ty: Type) -> Result<Type, Diagnostic> {
    match ty {
        Type::F64 => Ok(ty),
        Type::INDEX => Ok(Type::I64),
        _ if memref::byte_size(ir, ty).is_some() => Ok(llvm::pointer_type(ir)),
        _ => Err(cannot_lower(ir, user, TARGET).here(format!("it has a `{}`", ir.spell_type(ty)))),
    }
}
