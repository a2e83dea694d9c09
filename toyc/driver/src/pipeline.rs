//! Which passes run, and in what order. There is one pipeline: each `-emit` shows a prefix of it.

use ir_core::Dialect;
use ir_core::passes::{CANONICALIZE, CSE, DCE, INLINE, Pass};
use itertools::Itertools;
use lowering::dialects::{
    affine, arith, check, func, linalg, llvm, math, memref, rows, scf, tensor, vector,
};
use lowering::{
    BUFFERIZE, CHECK_BUFFERS, FUSE_LOOPS, REPLACE_SCALARS, TO_LLVM, TOY_TO_AFFINE, TOY_TO_LINALG,
};
use lowering_optimize as fast;
use strum::{EnumMessage, IntoStaticStr, VariantArray};
use toy_ir::{CHECK_MAIN, CHECK_SHAPES, INFER_SHAPES};
use toy_to_tosa::TOY_TO_TOSA;

pub const LAST_CHAPTER: u8 = 7;

pub static DIALECTS: &[&Dialect] = &[
    &toy_ir::dialect::DIALECT,
    &linalg::DIALECT,
    &tensor::DIALECT,
    &check::DIALECT,
    &scf::DIALECT,
    &vector::DIALECT,
    &affine::DIALECT,
    &arith::DIALECT,
    &func::DIALECT,
    &math::DIALECT,
    &memref::DIALECT,
    &rows::DIALECT,
    &llvm::DIALECT,
    &tosa::DIALECT,
];

/// How far to go. The names and comments here are those of `-emit`.
#[derive(Clone, Copy, PartialEq, PartialOrd, EnumMessage, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum Stage {
    /// The words of the source
    Tokens,
    /// The syntax tree
    Ast,
    /// The toy dialect
    Mlir,
    /// Run the toy dialect in the interpreter, which needs no LLVM
    Interpret,
    /// The tosa dialect, in f32, for other MLIR compilers
    Tosa,
    /// Index maps and scalar bodies, on tensors
    MlirLinalg,
    /// Loops over buffers
    MlirAffine,
    /// The llvm dialect
    MlirLlvm,
    /// LLVM IR
    Llvm,
    /// A page that shows the IR after each pass
    Html,
    /// Assembly
    Asm,
    /// An object file
    Obj,
    /// An executable, linked by the system's `cc`
    Exe,
    /// Compile to machine code and run it
    Jit,
}

impl Stage {
    /// The chapter of the tutorial that brings this stage.
    pub fn chapter(self) -> u8 {
        match self {
            Stage::Tokens | Stage::Ast => 1,
            Stage::Mlir => 2,
            Stage::Interpret => 4,
            Stage::Tosa | Stage::MlirLinalg | Stage::MlirAffine => 5,
            _ => 6,
        }
    }
}

pub fn passes(stage: Stage, optimize: bool, chapter: u8) -> Vec<&'static Pass> {
    let lowers = stage > Stage::Mlir;
    let to_linalg = stage >= Stage::MlirLinalg;
    let to_loops = stage >= Stage::MlirAffine;
    let to_llvm = stage >= Stage::MlirLlvm;
    let mut passes = Vec::new();
    let mut add = |applies: bool, more: &[&'static Pass]| {
        if applies {
            passes.extend(more);
        }
    };
    // ANCHOR: passes
    add(lowers, &[&CHECK_MAIN, &CHECK_BUFFERS]);
    add(lowers || optimize, on_tensors(chapter));
    add(stage == Stage::Tosa, &[&TOY_TO_TOSA, &CSE, &tosa::VALIDATE]);
    add(to_linalg, &[&TOY_TO_LINALG]);
    add(to_linalg && optimize, FAST_TENSORS);
    add(to_loops, &[&fast::MARK_GLOBALS, &BUFFERIZE]);
    add(to_loops && optimize, FAST_BUFFERS);
    add(to_loops, &[&fast::OUTLINE_KERNELS]);
    add(to_loops && optimize, FAST_KERNELS);
    add(to_loops, &[&TOY_TO_AFFINE]);
    add(to_loops && optimize, &[&FUSE_LOOPS, &REPLACE_SCALARS]);
    add(to_llvm && optimize, &[&fast::EXPAND_MATH]);
    add(to_llvm, &[&fast::PLAN_BUFFERS, &fast::SPLIT_FUNCTIONS, &TO_LLVM]);
    // ANCHOR_END: passes
    passes
}

#[rustfmt::skip]
const FAST_TENSORS: &[&Pass] = &[
    &fast::SCALARIZE, &CANONICALIZE, &CSE, &fast::HOIST_INVARIANTS, &fast::NARROW_LOADS,
    &fast::FUSE_PRODUCERS, &fast::PROVE_INDICES, &fast::RECOMPUTE, &fast::FUSE_SIBLINGS,
    &CANONICALIZE, &CSE, &fast::HOIST_INVARIANTS,
];

#[rustfmt::skip]
const FAST_BUFFERS: &[&Pass] = &[
    &fast::UPDATE_IN_PLACE, &fast::FUSE_ROWS, &fast::SWAP_BUFFERS, &fast::PACK_PRODUCTS, &fast::PARALLELIZE_LOOPS,
];

const FAST_KERNELS: &[&Pass] =
    &[&fast::INTERCHANGE_LOOPS, &fast::COALESCE_LOOPS, &fast::TILE_LOOPS, &fast::VECTORIZE_LOOPS];

fn on_tensors(chapter: u8) -> &'static [&'static Pass] {
    match chapter {
        ..=2 => &[],
        3 => const { &[&CANONICALIZE] },
        4..=6 => const { &[&CHECK_SHAPES, &INLINE, &INFER_SHAPES, &CANONICALIZE, &CSE] },
        _ => const { &[&CHECK_SHAPES, &INLINE, &CANONICALIZE, &INFER_SHAPES, &CANONICALIZE, &CSE] },
    }
}

/// Every pass that `--passes` can name.
pub fn all_passes() -> Vec<&'static Pass> {
    let usual = [Stage::Jit, Stage::Tosa].map(|stage| passes(stage, true, LAST_CHAPTER));
    usual.into_iter().flatten().chain([&DCE]).unique_by(|pass| pass.name).collect()
}
