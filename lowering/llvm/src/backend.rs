//! Takes a module through LLVM, spending effort only where there is run time to win.

use inkwell::OptimizationLevel;
use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::context::Context;
use inkwell::module::Module;
use inkwell::passes::PassBuilderOptions;
use inkwell::targets::{FileType, TargetMachine};
use inkwell::values::FunctionValue;
use ir_core::Location;
use toy_source::Diagnostic;

use crate::Cpu;
use crate::debug_info::{DebugInfo, locations_of_lines};
use crate::out_of_memory::write_to_memory;
use crate::translate::{check_symbols, translate};
use crate::units::{self, Unit};

/// All that is left to optimize is a small program, which runs in no time. These work out its
/// results as `-O2` would, in a third of the time.
const FOLDING_PASSES: &str = "inferattrs,function(loop-unroll<O2;no-partial;no-runtime;no-peeling>,\
                              gvn,instcombine<no-verify-fixpoint>,simplifycfg),globaldce";

pub struct Backend<'a> {
    source: &'a ir_core::builtin::Module,
    cpu: &'a Cpu,
    optimizes: bool,
    pub debug_info: Option<DebugInfo<'a>>,
}

type Bytes = Result<Vec<u8>, Diagnostic>;

impl<'a> Backend<'a> {
    /// `source` must be verified.
    pub fn new(
        source: &'a ir_core::builtin::Module,
        cpu: &'a Cpu,
        optimizes: bool,
    ) -> Result<Self, Diagnostic> {
        check_symbols(source).map(|()| Backend { source, cpu, optimizes, debug_info: None })
    }

    pub fn llvm_ir(&self) -> Bytes {
        self.compile(&units::whole(self.source), |module, _| {
            Ok(module.print_to_string().to_bytes().to_vec())
        })
    }

    /// Where each line of [`Backend::llvm_ir`] comes from. Line tables change no instruction, and
    /// add lines only at the end.
    pub fn llvm_ir_locations(&self) -> Result<Vec<Location>, Diagnostic> {
        let text = Backend { debug_info: Some(DebugInfo::LocationIds), ..*self }.llvm_ir()?;
        Ok(locations_of_lines(&String::from_utf8_lossy(&text)))
    }

    pub fn assembly(&self) -> Bytes {
        self.generate(&units::whole(self.source), FileType::Assembly)
    }

    pub fn object(&self) -> Bytes {
        self.generate(&units::whole(self.source), FileType::Object)
    }

    /// The same code as several object files, which is quicker. Each job makes one, and any thread
    /// with 8 MiB of stack can do it.
    pub fn object_jobs(&self, threads: usize) -> Vec<impl FnOnce() -> Bytes + Send> {
        let job = |unit: Unit| move || self.generate(&unit, FileType::Object);
        units::divide(self.source, threads).into_iter().map(job).collect()
    }

    fn generate(&self, unit: &Unit, kind: FileType) -> Bytes {
        self.compile(unit, |module, machine| {
            let failure =
                |error| self.source.ir.error(self.source.op, format!("LLVM failed: {error}"));
            write_to_memory(machine, module, kind).map_err(failure)
        })
    }

    fn compile(&self, unit: &Unit, finish: impl FnOnce(&Module, &TargetMachine) -> Bytes) -> Bytes {
        let context = Context::create();
        let module = translate(&context, self.source, unit, self.debug_info.as_ref())?;
        let optimizable: Vec<_> =
            module.get_functions().filter(|&each| is_optimizable(each)).collect();
        // LLVM's quick code generator takes a tenth of the time, which wins unless a function is hot.
        let is_hot = |&function: &FunctionValue| has_attribute(function, "hot");
        let level = if optimizable.iter().any(is_hot) {
            OptimizationLevel::Default
        } else {
            OptimizationLevel::None
        };
        let machine = self.cpu.machine(level);
        module.set_triple(&machine.get_triple());
        module.set_data_layout(&machine.get_target_data().get_data_layout());

        // Recorded in the IR too, for `lli` and `llc`.
        for (key, value) in
            [("target-cpu", &self.cpu.name), ("target-features", &self.cpu.features)]
        {
            let attribute = context.create_string_attribute(key, value);
            optimizable
                .iter()
                .for_each(|each| each.add_attribute(AttributeLoc::Function, attribute));
        }
        // Hot functions come from our own loop passes, which know more than LLVM can find out.
        if self.optimizes && !optimizable.iter().all(is_hot) {
            let ran = module.run_passes(FOLDING_PASSES, &machine, PassBuilderOptions::create());
            ran.expect("LLVM knows these passes");
        }
        finish(&module, &machine)
    }
}

fn is_optimizable(function: FunctionValue) -> bool {
    function.count_basic_blocks() > 0 && !has_attribute(function, "optnone")
}

fn has_attribute(function: FunctionValue, name: &str) -> bool {
    let kind = Attribute::get_named_enum_kind_id(name);
    function.get_enum_attribute(AttributeLoc::Function, kind).is_some()
}
