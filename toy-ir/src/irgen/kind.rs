//! What can be told of a value without its shape.

use ir_core::{Type, Value};

/// A type, and for a struct the definition that names its fields. A bare literal has none.
#[derive(Clone, Copy)]
pub struct Kind {
    pub ty: Type,
    pub definition: Option<usize>,
}

#[derive(Clone, Copy)]
pub struct Typed {
    pub value: Value,
    pub kind: Kind,
}

#[derive(Clone, Copy)]
pub enum Returns {
    Nothing,
    Value(Kind),
}

impl Kind {
    pub const TENSOR: Kind = Kind { ty: Type::UNRANKED_TENSOR, definition: None };
}
