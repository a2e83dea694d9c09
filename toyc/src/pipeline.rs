//! Which passes run, and in what order. There is one pipeline: each `-emit` shows a prefix of it.

use clap::ValueEnum;
use ir_core::Dialect;
use ir_core::passes::{CANONICALIZE, CSE, DCE, INLINE, Pass};
use itertools::Itertools;
use lowering::dialects::{affine, arith, func, llvm, memref};
use lowering::{
    CHECK_BUFFERS, FUSE_LOOPS, OUTLINE_KERNELS, PLAN_BUFFERS, REPLACE_SCALARS, SPLIT_FUNCTIONS,
    TO_LLVM, TOY_TO_AFFINE,
};
use toy_ir::{CHECK_MAIN, CHECK_SHAPES, INFER_SHAPES};

pub const LAST_CHAPTER: u8 = 7;

pub static DIALECTS: &[&Dialect] = &[
    &toy_ir::dialect::DIALECT,
    &affine::DIALECT,
    &arith::DIALECT,
    &func::DIALECT,
    &memref::DIALECT,
    &llvm::DIALECT,
];

/// How far to go.
#[derive(Clone, Copy, PartialEq, PartialOrd, ValueEnum)]
pub enum Stage {
    /// The syntax tree
    Ast,
    /// The toy dialect
    Mlir,
    /// Loops over buffers
    MlirAffine,
    /// The llvm dialect
    MlirLlvm,
    /// LLVM IR
    Llvm,
    /// Compile to machine code and run it
    Jit,
}

impl Stage {
    /// The chapter of the tutorial that brings this stage.
    pub fn chapter(self) -> u8 {
        match self {
            Stage::Ast => 1,
            Stage::Mlir => 2,
            Stage::MlirAffine => 5,
            Stage::MlirLlvm | Stage::Llvm | Stage::Jit => 6,
        }
    }
}

pub fn passes(stage: Stage, optimize: bool, chapter: u8) -> Vec<&'static Pass> {
    let lowers = stage >= Stage::MlirAffine;
    let mut passes = Vec::new();
    if lowers {
        passes.extend([&CHECK_MAIN, &CHECK_BUFFERS]);
    }
    if optimize || lowers {
        passes.extend_from_slice(match chapter {
            ..=2 => &[],
            3 => const { &[&CANONICALIZE] },
            4..=6 => const { &[&CHECK_SHAPES, &INLINE, &INFER_SHAPES, &CANONICALIZE, &CSE] },
            _ => const { &[&CHECK_SHAPES, &INLINE, &CANONICALIZE, &INFER_SHAPES, &CANONICALIZE, &CSE] },
        });
    }
    if lowers {
        passes.push(&TOY_TO_AFFINE);
    }
    if optimize && lowers {
        passes.extend([&FUSE_LOOPS, &REPLACE_SCALARS]);
    }
    if stage >= Stage::MlirLlvm {
        passes.extend([&OUTLINE_KERNELS, &PLAN_BUFFERS, &SPLIT_FUNCTIONS, &TO_LLVM]);
    }
    passes
}

/// Whether `check-shapes` runs before anything changes the IR.
pub(crate) fn checks_shapes_first(passes: &[&Pass]) -> bool {
    passes.iter().take_while(|pass| pass.only_checks).any(|pass| pass.name == CHECK_SHAPES.name)
}

/// Every pass that `--passes` can name.
pub fn all_passes() -> Vec<&'static Pass> {
    let usual = passes(Stage::Jit, true, LAST_CHAPTER).into_iter();
    usual.chain([&DCE]).unique_by(|pass| pass.name).collect()
}
