//! The llvm dialect to LLVM IR, and that to running machine code. Knows nothing of Toy. All of the
//! compiler's `unsafe` is here.

#![allow(unsafe_code)]

mod allocator;
mod instructions;
mod jit;
mod stdout;
mod translate;

use std::io::{self, Write};

pub use allocator::ExitOnFailure;
use inkwell::OptimizationLevel;
use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::context::Context;
use inkwell::passes::PassBuilderOptions;
use inkwell::targets::{
    CodeModel, FileType, InitializationConfig, RelocMode, Target, TargetMachine,
};
use inkwell::values::FunctionValue;
pub use jit::Executable;
use toy_source::Diagnostic;

/// Owns what LLVM allocates for a [`Program`].
pub struct Llvm(Context);

/// A module of LLVM IR, for the CPU that this runs on.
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
    pub fn translate(&self, module: &ir_core::builtin::Module) -> Result<Program<'_>, Diagnostic> {
        let module = translate::translate(&self.0, module)?;
        // LLVM's quick instruction selector takes a tenth of the time, which wins unless some
        // function runs long.
        let is_hot = module.get_functions().any(|function| has_attribute(function, "hot"));
        let machine =
            host_machine(if is_hot { OptimizationLevel::Default } else { OptimizationLevel::None });
        module.set_triple(&machine.get_triple());
        module.set_data_layout(&machine.get_target_data().get_data_layout());

        // Recorded in the IR too, for `lli` and `llc`.
        let (cpu, features) = (machine.get_cpu(), machine.get_feature_string());
        let cpu = self.0.create_string_attribute("target-cpu", &cpu.to_string_lossy());
        let features =
            self.0.create_string_attribute("target-features", &features.to_string_lossy());
        for function in module.get_functions().filter(|&function| is_optimizable(function)) {
            function.add_attribute(AttributeLoc::Function, cpu);
            function.add_attribute(AttributeLoc::Function, features);
        }
        Ok(Program { module, machine })
    }
}

impl Program<'_> {
    pub fn optimize(&self) {
        if self.module.get_functions().any(is_optimizable) {
            let options = PassBuilderOptions::create();
            let ran = self.module.run_passes("default<O2>", &self.machine, options);
            ran.expect("LLVM knows its default pipeline");
        }
    }

    pub fn write_ir(&self, out: &mut dyn Write) -> io::Result<()> {
        out.write_all(self.module.print_to_string().to_bytes())
    }

    /// Generates machine code, and links it into this process.
    pub fn compile(&self) -> io::Result<Executable> {
        let object = self.machine.write_to_memory_buffer(&self.module, FileType::Object);
        Executable::link(object.map_err(|error| io::Error::other(error.to_string()))?)
    }
}

fn host_machine(level: OptimizationLevel) -> TargetMachine {
    let parts =
        InitializationConfig { asm_parser: false, disassembler: false, ..Default::default() };
    // `initialize_native` would link in every target, and each adds to the time to start.
    #[cfg(target_arch = "x86_64")]
    Target::initialize_x86(&parts);
    #[cfg(target_arch = "aarch64")]
    Target::initialize_aarch64(&parts);
    let triple = TargetMachine::get_default_triple();
    let (cpu, features) =
        (TargetMachine::get_host_cpu_name(), TargetMachine::get_host_cpu_features());
    let (cpu, features) = (cpu.to_string_lossy(), features.to_string_lossy());
    let target = Target::from_triple(&triple).expect("the native target has been initialized");
    let machine = target.create_target_machine(
        &triple,
        &cpu,
        &features,
        level,
        RelocMode::PIC,
        CodeModel::Small,
    );
    machine.expect("LLVM can generate code for this machine")
}

fn is_optimizable(function: FunctionValue) -> bool {
    function.count_basic_blocks() > 0 && !has_attribute(function, "optnone")
}

fn has_attribute(function: FunctionValue, name: &str) -> bool {
    let kind = Attribute::get_named_enum_kind_id(name);
    function.get_enum_attribute(AttributeLoc::Function, kind).is_some()
}
