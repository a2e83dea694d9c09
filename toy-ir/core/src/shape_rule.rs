//! How an op declares the shape of its result.

use std::ops::Deref;

use smallvec::SmallVec;

use crate::{Ir, Op, Shape};

/// The shape of an op's result, from those of its operands, which their types may not have yet.
pub type ShapeRule = fn(&Ir, Op, &Operands) -> Result<Shape, Mismatch>;

/// What is known of an op's operands. It dereferences to their shapes.
pub struct Operands<'a> {
    pub shapes: &'a [&'a [u64]],
    /// The elements of the operand at a position, if they can be worked out.
    pub numbers: &'a dyn Fn(usize) -> Option<Numbers>,
}

/// In row-major order.
pub type Numbers = SmallVec<f64, 4>;

/// Why operands do not fit an op.
pub struct Mismatch {
    pub message: String,
    pub help: Option<String>,
    /// The position of an operand whose elements the rule needed, and could not have.
    pub unknown: Option<usize>,
}

impl<'a> Deref for Operands<'a> {
    type Target = [&'a [u64]];

    fn deref(&self) -> &Self::Target {
        self.shapes
    }
}

impl Mismatch {
    pub fn new(message: impl Into<String>) -> Mismatch {
        Mismatch { message: message.into(), help: None, unknown: None }
    }

    pub fn help(self, help: impl Into<String>) -> Mismatch {
        Mismatch { help: Some(help.into()), ..self }
    }
}
