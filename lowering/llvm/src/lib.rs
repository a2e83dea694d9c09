//! The llvm dialect to LLVM IR, and that to running machine code. Knows nothing of Toy. All of the
//! compiler's `unsafe` is here.

#![allow(unsafe_code)]

mod allocator;
mod arithmetic;
mod cpu;
mod instructions;
mod jit;
mod stdout;
mod translate;

use std::io::{self, Write};

pub use allocator::ExitOnFailure;
pub use cpu::{Cpu, NATIVE};
use inkwell::OptimizationLevel;
use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::context::Context;
use inkwell::passes::PassBuilderOptions;
use inkwell::targets::{FileType, TargetMachine};
use inkwell::values::FunctionValue;
pub use jit::Executable;
use toy_source::Diagnostic;

/// Owns what LLVM allocates for a [`Program`].
pub struct Llvm(Context);

/// A module of LLVM IR, for one CPU.
pub struct Program<'llvm> {
    module: inkwell::module::Module<'llvm>,
    machine: TargetMachine,
}

impl Default for Llvm {
    fn default() -> Llvm {
        Llvm(Context::create())
    }
}

impl Llvm {
    /// `module` must be verified, and hold only the llvm dialect.
    pub fn translate(
        &self,
        module: &ir_core::builtin::Module,
        cpu: &Cpu,
    ) -> Result<Program<'_>, Diagnostic> {
        let module = translate::translate(&self.0, module)?;
        // LLVM's quick instruction selector takes a tenth of the time, which wins unless some
        // function runs long.
        let is_hot = module.get_functions().any(|function| has_attribute(function, "hot"));
        let machine =
            cpu.machine(if is_hot { OptimizationLevel::Default } else { OptimizationLevel::None });
        module.set_triple(&machine.get_triple());
        module.set_data_layout(&machine.get_target_data().get_data_layout());

        // Recorded in the IR too, for `lli` and `llc`.
        let features = self.0.create_string_attribute("target-features", &cpu.features);
        let cpu = self.0.create_string_attribute("target-cpu", &cpu.name);
        for function in module.get_functions().filter(|&function| is_optimizable(function)) {
            function.add_attribute(AttributeLoc::Function, cpu);
            function.add_attribute(AttributeLoc::Function, features);
        }
        Ok(Program { module, machine })
    }
}

impl Program<'_> {
    /// Hot functions come optimized from our own passes, which know more than LLVM can find out.
    pub fn optimize(&self) {
        if self
            .module
            .get_functions()
            .any(|each| is_optimizable(each) && !has_attribute(each, "hot"))
        {
            let options = PassBuilderOptions::create();
            let ran = self.module.run_passes("default<O2>", &self.machine, options);
            ran.expect("LLVM knows its default pipeline");
        }
    }

    pub fn write_ir(&self, out: &mut dyn Write) -> io::Result<()> {
        out.write_all(self.module.print_to_string().to_bytes())
    }

    pub fn assembly(&self) -> io::Result<Vec<u8>> {
        self.generate(FileType::Assembly)
    }

    /// The bytes of an object file.
    pub fn object(&self) -> io::Result<Vec<u8>> {
        self.generate(FileType::Object)
    }

    fn generate(&self, kind: FileType) -> io::Result<Vec<u8>> {
        let buffer = self.machine.write_to_memory_buffer(&self.module, kind);
        Ok(buffer.map_err(|error| io::Error::other(error.to_string()))?.as_slice().to_vec())
    }
}

fn is_optimizable(function: FunctionValue) -> bool {
    function.count_basic_blocks() > 0 && !has_attribute(function, "optnone")
}

fn has_attribute(function: FunctionValue, name: &str) -> bool {
    let kind = Attribute::get_named_enum_kind_id(name);
    function.get_enum_attribute(AttributeLoc::Function, kind).is_some()
}
