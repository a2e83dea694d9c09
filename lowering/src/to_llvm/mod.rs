//! Converts functions of loops and buffers to the llvm dialect: branches, pointers and calls.
//!
//! ```text
//! affine.for %i = 0 to 3 {               ^bb1(%i: i64):
//!   %0 = affine.load %a[%i]      ->        %p = llvm.getelementptr inbounds %a[%i]
//! }                                        %0 = llvm.load %p
//!                                          %next = llvm.add %i, %one
//!                                          llvm.cond_br %goes_on, ^bb1(%next), ^bb2
//! ```

mod body;
mod branches;
mod emitter;
mod legality;
mod library;
mod memory;
mod numbers;
mod print;
mod symbols;
mod threads;
mod vectors;

use ir_core::builtin::Module;
use ir_core::function::{ARGUMENT_ATTRIBUTES, Signature};
use ir_core::passes::Pass;
use ir_core::{AttributeData, Builder, Ir, Op, Type, ValueMap, Verdict};
use toy_source::Problems;

use self::emitter::Emitter;
use self::legality::TARGET;
use self::library::FileUse;
pub use self::print::IN_BULK;
use self::symbols::Symbols;
use crate::dialects::func::Temperature;
use crate::dialects::{func, llvm, memref};
use crate::errors::cannot_lower;

pub static TO_LLVM: Pass =
    Pass::new("toy-to-llvm", "ToyToLLVMLoweringPass", "converts to the llvm dialect", run);

fn run(module: &mut Module) -> Result<(), Problems> {
    let (mut symbols, mut values, files) =
        (Symbols::new(module), ValueMap::default(), FileUse::of(module));
    for op in module.ir.ops(module.body()).collect::<Vec<_>>() {
        let ir = &mut module.ir;
        match ir.def(op) {
            def if *def == func::FUNC => {
                convert_function(ir, op, (&mut symbols, &mut values), &files)?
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
    tables: (&mut Symbols, &mut ValueMap),
    files: &FileUse,
) -> Verdict {
    let name = ir.symbol_name(function).unwrap_or_default().to_owned();
    let mut signature = Signature::of(ir, function).unwrap_or_default();
    let (&[body], 0..=1) = (ir.blocks(ir.regions(function)[0]), signature.results.len()) else {
        return Err(cannot_lower(ir, function, TARGET)
            .note("a function needs a body of one block, and at most one result"));
    };
    legality::check_types(
        ir,
        function,
        signature.inputs.iter().chain(&signature.results).copied(),
    )?;
    ir.walk(function).skip(1).try_for_each(|op| legality::check(ir, op))?;
    let is_entry = name == toy_ir::MAIN && signature == Signature::default();
    for ty in signature.inputs.iter_mut().chain(&mut signature.results) {
        *ty = llvm::type_for(ir, *ty);
    }
    if is_entry {
        // C's `main` takes the command line, and returns its exit status.
        (signature.inputs, signature.results) =
            (vec![Type::I32, llvm::pointer_type(ir)], vec![Type::I32]);
    }

    let (mut e, parameters) =
        Emitter::new(Builder::before(ir, function), tables, &name, &signature);
    convert_annotations(&mut e, function);
    if is_entry {
        e.start_program(&parameters, files);
    }
    let returned = e.convert(body, &parameters);
    let results = if is_entry { e.finish_program() } else { returned };
    e.finish(&results);
    Ok(())
}

fn convert_annotations(e: &mut Emitter, old: Op) {
    e.set_linkage(if e.is_private(old) { "internal" } else { "external" });
    if let Some(attributes) = e.property(old, ARGUMENT_ATTRIBUTES.name) {
        let new = e.function;
        e.annotate(new, ARGUMENT_ATTRIBUTES.name, attributes);
    }
    if let Some(temperature) = Temperature::of(e, old) {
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
