//! What a caller asks of the compiler.

use ir_core::passes::PassOptions;
use strum::{EnumMessage, IntoStaticStr, VariantArray};

use crate::pass_list::ConfiguredPass;
use crate::pipeline::{self, LAST_CHAPTER, Stage};

#[derive(Clone)]
pub struct Options {
    pub language: Language,
    /// Where to stop. The stages that need LLVM stop at the llvm dialect, for the caller to go on.
    pub stage: Stage,
    pub optimize: bool,
    /// Whose compiler to behave as.
    pub chapter: u8,
    /// These run in place of the usual passes of the stage.
    pub passes: Option<Vec<ConfiguredPass>>,
    pub target: Target,
    /// Whether MLIR input may hold ops of unknown dialects.
    pub allow_unregistered: bool,
    /// Whether to verify the IR after each pass. Debug builds do so regardless.
    pub verify_each: bool,
    /// Whether a message about an op also shows that op.
    pub show_ops: bool,
}

#[derive(Clone, Copy, PartialEq, EnumMessage, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum Language {
    Toy,
    Mlir,
}

/// What the passes may know of the CPU.
#[derive(Clone, Copy)]
pub struct Target {
    /// How many f64 fit in a vector register.
    pub lanes: u64,
    pub vector_registers: u64,
}

impl Options {
    /// The passes that will run, in order.
    pub fn pipeline(&self) -> Vec<ConfiguredPass> {
        self.passes.clone().unwrap_or_else(|| {
            let usual = pipeline::passes(self.stage, self.optimize, self.chapter);
            usual.into_iter().map(ConfiguredPass::from).collect()
        })
    }
}

impl Default for Options {
    /// From Toy to the toy dialect.
    fn default() -> Options {
        Options {
            language: Language::Toy,
            stage: Stage::Mlir,
            optimize: false,
            chapter: LAST_CHAPTER,
            passes: None,
            target: Target::default(),
            allow_unregistered: false,
            verify_each: false,
            show_ops: false,
        }
    }
}

impl Target {
    /// Every pass gets these options. One that declares them lets the user override them.
    pub(crate) fn options_with(self, given: &PassOptions) -> PassOptions {
        let mut options = PassOptions::default();
        options.set("lanes", self.lanes);
        options.set("vector-registers", self.vector_registers);
        given.iter().for_each(|(name, value)| options.set(name, value));
        options
    }
}

impl Default for Target {
    /// What every 64-bit processor has.
    fn default() -> Target {
        Target { lanes: 2, vector_registers: 16 }
    }
}
