//! How large an input may be. `docs/limits.md` gives the reasons.

use crate::wording::{grouped, spell_shape};
use crate::{Diagnostic, Span};

/// A browser has 32-bit addresses, and a small stack that cannot grow.
const IN_BROWSER: bool = cfg!(target_family = "wasm");

pub const SOURCE_BYTES: usize = 256 << 20;
/// Brackets inside brackets. Every recursion over syntax is bounded by this.
pub const NESTING: usize = if IN_BROWSER { 64 } else { 1024 };
/// Below [`NESTING`], so that the IR of any struct can be read back.
pub const STRUCT_NESTING: usize = if IN_BROWSER { 32 } else { 512 };
/// Loops and branches inside one another, after inlining. Below [`NESTING`], so that every listing
/// can be read back.
pub const BLOCK_NESTING: usize = if IN_BROWSER { 40 } else { 500 };
/// The elements of a tensor that the compiler works out.
pub const KNOWN_ELEMENTS: u64 = 4096;
/// The same, over all such tensors of a program.
pub const KNOWN_ELEMENTS_IN_ALL: u64 = 1 << 25;
/// The tensors in a struct, those of nested structs included.
pub const STRUCT_TENSORS: usize = 100_000;
/// The text that the aliases inside one MLIR alias stand for.
pub const ALIAS_BYTES: usize = 16 << 20;
pub const RANK: usize = 64;
pub const ELEMENTS: u64 = if IN_BROWSER { 1 << 27 } else { 1 << 33 };
/// In Toy source, where a tensor literal is one.
pub const TOKENS: usize = 10_000_000;
/// Counted after inlining.
pub const OPERATIONS: u64 = 3_000_000;
/// The calls that inlining expands, and their arguments. They may leave no operation behind, but
/// each takes time.
pub const CALLS: u64 = 30_000_000;
/// The tensors that loops and branches carry, each counted for every block that it passes through.
pub const CARRIED_VALUES: usize = 3_000_000;
pub const REPORTED_PROBLEMS: usize = 20;

/// Says why no tensor can have this shape, if so.
pub fn check_shape(shape: &[u64]) -> Result<(), String> {
    if shape.len() > RANK {
        return Err(rank_exceeded());
    }
    if shape.contains(&0) {
        return Err(format!("the shape {} has a dimension of zero", spell_shape(shape)));
    }
    match shape.iter().try_fold(1u64, |count, &extent| count.checked_mul(extent)) {
        Some(..=ELEMENTS) => Ok(()),
        _ => Err(format!(
            "the shape {} has more than the limit of {} elements",
            spell_shape(shape),
            grouped(ELEMENTS)
        )),
    }
}

pub fn rank_exceeded() -> String {
    format!("this tensor's rank is over the limit of {RANK} dimensions")
}

pub fn nesting_exceeded(span: Span) -> Diagnostic {
    let message = format!("the nesting here is deeper than the limit of {NESTING} levels");
    Diagnostic::error(span, message).here("one level too many")
}

pub fn block_nesting_exceeded(span: Span) -> Diagnostic {
    let message =
        format!("loops and branches nest deeper than the limit of {BLOCK_NESTING} levels");
    Diagnostic::error(span, message).note("each `else if` is a level, and so are those in callees")
}
