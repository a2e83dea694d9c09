//! Exports `main` as a function of tosa ops on f32, for other MLIR compilers.
//!
//! TOSA has no input or output. What the program loads becomes the function's arguments, and what
//! it prints and saves becomes its results.

mod builder;
mod indexing;
mod limits;
mod operators;

use std::path::PathBuf;

use ir_core::builtin::Module;
use ir_core::function::{ARGUMENT_ATTRIBUTES, RESULT_ATTRIBUTES, insert_function};
use ir_core::passes::{Pass, erase_dead_code};
use ir_core::{
    Attribute, Block, Builder, Ir, Location, NewOp, Op, Place, Type, Value, ValueMap, Verdict,
};
use itertools::Itertools;
use rustc_hash::FxHashMap;
use toy_ir::dialect as toy;
use toy_ir::{Files, files_of};
use toy_source::wording::spell_shape;
use toy_source::{Diagnostic, Problems};

use self::builder::{TosaBuilder, shape_of};
use lowering::cannot_lower;
use lowering::dialects::func;

pub static TOY_TO_TOSA: Pass = Pass::new(
    "toy-to-tosa",
    "ToyToTosa",
    "makes `main` a function of tosa ops, from what it loads to what it prints and saves",
    run,
);

const TARGET: &str = "TOSA";

fn run(module: &mut Module) -> Result<(), Problems> {
    // Under `--passes` nothing else has made sure that there is a `main` to keep.
    (toy_ir::CHECK_MAIN.run)(module)?;
    let disk = files_of(module);
    let ops = module.ir.ops(module.body()).collect_vec();
    let ir = &mut module.ir;
    for op in ops {
        if !ir.is(op, &toy::FUNC) {
            ir.walk(op).try_for_each(|inner| check_already_exported(ir, inner))?;
            continue;
        }
        if ir.symbol_name(op) == Some(toy_ir::MAIN) {
            ir.body_ops(op).try_for_each(|inner| limits::check(ir, inner))?;
            export(ir, op, &*disk)?;
        }
        ir.erase(op);
    }
    Ok(())
}

fn check_already_exported(ir: &Ir, op: Op) -> Verdict {
    match ir.name(op).split_once('.') {
        Some(("tosa" | "func", _)) => Ok(()),
        _ => Err(cannot_lower(ir, op, TARGET).help("export from Toy source or the toy dialect")),
    }
}

fn export(ir: &mut Ir, main: Op, disk: &dyn Files) -> Verdict {
    let inputs = inputs(ir, main, disk);
    let body = block_taking(ir, &inputs);
    let mut exporter = Exporter {
        files: inputs.iter().map(|&load| file(ir, load, disk)).zip(ir.arguments(body)).collect(),
        disk,
        builder: TosaBuilder(Builder::new(ir, Place::End(body), Location::UNKNOWN)),
        tensors: ValueMap::default(),
        outputs: Vec::new(),
    };
    for op in exporter.builder.body_ops(main).collect_vec() {
        exporter.export(op)?;
    }
    let (outputs, results): (Vec<Op>, Vec<Value>) = exporter.outputs.into_iter().unzip();

    let result_types = results.iter().map(|&result| ir.type_of(result)).collect();
    let ty = ir.function_type(ir.argument_types(body).collect(), result_types);
    let mut builder = Builder::before(ir, main);
    builder.at(Place::End(body)).insert(NewOp::new(&func::RETURN).operands(results));
    let function = insert_function(&mut builder, &func::FUNC, toy_ir::MAIN, ty, Some(body));
    say_what_each_is(ir, function, ARGUMENT_ATTRIBUTES.name, &inputs);
    say_what_each_is(ir, function, RESULT_ATTRIBUTES.name, &outputs);
    // Axes and the bounds of slices were constants, and are now properties.
    erase_dead_code(ir, function);
    Ok(())
}

/// The loads that come first among the accesses to their files.
fn inputs(ir: &Ir, main: Op, disk: &dyn Files) -> Vec<Op> {
    let accesses = ir.body_ops(main).filter(|&op| toy::accesses_file(ir, op));
    accesses.unique_by(|&op| file(ir, op, disk)).filter(|&op| ir.is(op, &toy::LOAD)).collect()
}

fn block_taking(ir: &mut Ir, loads: &[Op]) -> Block {
    let argument = |&load: &Op| {
        let shape = shape_of(ir, ir.result(load));
        (ir.tensor_of(&shape, Type::F32), ir.location(load))
    };
    let arguments = loads.iter().map(argument).collect_vec();
    ir.new_block(arguments)
}

/// A file, and the name of a tensor in it.
type Stored = (PathBuf, Option<String>);

fn file(ir: &Ir, access: Op, disk: &dyn Files) -> Stored {
    (
        disk.identity(toy::path(ir, access)),
        ir.text_property(access, toy::NAME.name).map(str::to_owned),
    )
}

/// Marks arguments or results with the ops that they stand for: `{toy.load = "a.npy"}`.
fn say_what_each_is(ir: &mut Ir, function: Op, property: &'static str, ops: &[Op]) {
    let mark = |&op: &Op| {
        let path = ir.property(op, toy::PATH.name).unwrap_or(Attribute::UNIT);
        let name = ir.property(op, toy::NAME.name).map(|name| ("toy.tensor".into(), name));
        ir.dictionary([(ir.def(op).name.into(), path)].into_iter().chain(name).collect())
    };
    let marks = ops.iter().map(mark).collect_vec();
    if !marks.is_empty() {
        let marks = ir.array_attribute(marks);
        ir.annotate(function, property, marks);
    }
}

struct Exporter<'ir> {
    builder: TosaBuilder<'ir>,
    disk: &'ir dyn Files,
    /// What each file holds at this point of the program.
    files: FxHashMap<Stored, Value>,
    /// The tensor of f32 for each of Toy's.
    tensors: ValueMap,
    /// Each print and save, with its tensor.
    outputs: Vec<(Op, Value)>,
}

impl Exporter<'_> {
    fn export(&mut self, op: Op) -> Verdict {
        self.builder.location = self.builder.location(op);
        let ir = &**self.builder;
        let inputs = ir.operands(op).map(|operand| self.tensors.get(operand)).collect_vec();
        if ir.is(op, &toy::SAVE) {
            self.files.insert(file(ir, op, self.disk), inputs[0]);
        }
        if [&toy::SAVE, &toy::PRINT, &toy::PRINT_LINE].contains(&ir.def(op)) {
            self.outputs.extend(inputs.into_iter().map(|input| (op, input)));
        } else if ir.is(op, &toy::LOAD) {
            self.tensors.insert(ir.result(op), self.loaded(op)?);
        } else if !ir.is(op, &toy::RETURN) {
            let tensor = operators::equivalent(&mut self.builder, op, &self.tensors);
            let tensor = tensor.ok_or_else(|| limits::cannot_say(&self.builder, op))?;
            self.tensors.insert(self.builder.result(op), tensor);
        }
        Ok(())
    }

    /// A listing can claim a shape for a load that the file will not have.
    fn loaded(&self, load: Op) -> Result<Value, Diagnostic> {
        let ir = &**self.builder;
        let content = self.files[&file(ir, load, self.disk)];
        let [held, claimed] = [content, ir.result(load)].map(|tensor| shape_of(ir, tensor));
        if held == claimed {
            return Ok(content);
        }
        let path = toy::path(ir, load);
        let held = spell_shape(&held);
        let claimed = spell_shape(&claimed);
        Err(ir.error(load, format!("`{path}` has the shape {held} here, not {claimed}")))
    }
}
