//! One view of all the types of single numbers.

use crate::{Ir, Type, TypeData};

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Scalar {
    pub kind: ScalarKind,
    pub bits: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ScalarKind {
    /// `i32`: the ops say whether it has a sign.
    Signless,
    /// `si32`
    Signed,
    /// `ui32`
    Unsigned,
    Index,
    Float,
}

/// The floats besides f64 and f32, with their widths.
pub(crate) const OTHER_FLOATS: &[(&str, u32)] = &[
    ("f16", 16),
    ("bf16", 16),
    ("tf32", 19),
    ("f80", 80),
    ("f128", 128),
    ("f8E5M2", 8),
    ("f8E4M3", 8),
    ("f8E4M3FN", 8),
    ("f8E5M2FNUZ", 8),
    ("f8E4M3FNUZ", 8),
    ("f8E4M3B11FNUZ", 8),
    ("f8E3M4", 8),
    ("f8E8M0FNU", 8),
    ("f6E2M3FN", 6),
    ("f6E3M2FN", 6),
    ("f4E2M1FN", 4),
];

impl Scalar {
    /// How much room one takes in the hex form of a dense constant.
    pub fn bytes(self) -> usize {
        self.bits.div_ceil(8) as usize
    }

    /// Whether an integer type can hold `value`. A signless one takes either reading of its bits.
    pub fn holds(self, value: i128) -> bool {
        let magnitude_bits = 128 - if value < 0 { !value } else { value }.leading_zeros();
        match self.kind {
            ScalarKind::Unsigned if value < 0 => false,
            ScalarKind::Unsigned | ScalarKind::Signless if value >= 0 => {
                magnitude_bits <= self.bits
            }
            _ => value == 0 || magnitude_bits < self.bits,
        }
    }
}

impl Ir {
    /// `None` unless `ty` is an integer, `index` or a float.
    pub fn scalar(&self, ty: Type) -> Option<Scalar> {
        let (kind, bits) = match *self.type_data(ty) {
            TypeData::F64 => (ScalarKind::Float, 64),
            TypeData::F32 => (ScalarKind::Float, 32),
            TypeData::OtherFloat { bits, .. } => (ScalarKind::Float, bits),
            TypeData::Index => (ScalarKind::Index, 64),
            TypeData::Integer { bits } => (ScalarKind::Signless, bits),
            TypeData::SignedInteger { bits } => (ScalarKind::Signed, bits),
            TypeData::UnsignedInteger { bits } => (ScalarKind::Unsigned, bits),
            _ => return None,
        };
        Some(Scalar { kind, bits })
    }
}
