//! What the command line must know of the LLVM that is linked in, if any.

use toy_driver::Target;

pub const HAS_LLVM: bool = cfg!(feature = "llvm");
pub const NATIVE: &str = "native";

pub fn needs_llvm(asker: &str) -> String {
    format!(
        "{asker} needs LLVM, and this toyc was built without it. In toyc's source, run \
         `scripts/setup`, and install again without `--no-default-features`; see docs/install.md"
    )
}

pub fn llvm_version() -> String {
    cfg_select! {
        feature = "llvm" => format!("LLVM {}", lowering_llvm::version()),
        _ => "without LLVM".to_owned(),
    }
}

pub fn cpu_names() -> Vec<&'static str> {
    cfg_select! {
        feature = "llvm" => lowering_llvm::Cpu::names().collect(),
        _ => vec![NATIVE],
    }
}

/// `name` is one of [`cpu_names`].
#[cfg(feature = "llvm")]
pub fn of_cpu(name: &str) -> Target {
    let processor = lowering_llvm::Cpu::named(name).processor;
    Target { lanes: processor.lanes, vector_registers: processor.vector_registers }
}

/// No code will run, so the listings are the same on every machine.
#[cfg(not(feature = "llvm"))]
pub fn of_cpu(_name: &str) -> Target {
    Target::default()
}
