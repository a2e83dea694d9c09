//! One op for every computation on whole tensors: loops, an index map for each operand, and a body
//! on single numbers.

mod generic;
mod linear;
mod nest;
mod ops;

pub use self::generic::{Combiner, Generic};
pub use self::linear::Linear;
pub use self::nest::{Access, Loop, Nest, Subscripts, copy, fill, index};
pub use self::ops::{DIALECT, GENERIC, INDEX, YIELD};
