//! Expressions, built with Rust's operators. An operator picks its op by the type of its operands,
//! and a literal takes the type of what it is combined with. Division and `>>` are unsigned.

use std::ops;

use ir_core::{OpDef, Type, Value};

use super::{Routine, args};
use crate::dialects::llvm;

/// A value that has been computed.
#[derive(Clone, Copy, PartialEq)]
pub struct Var(pub Value);

#[derive(Clone)]
pub enum Expr {
    Var(Var),
    /// An i64 unless something else is wanted. As a pointer it is null.
    Integer(i64),
    Float(f64),
    /// The address of a C string.
    Text(String),
    /// The op for integers, and the one for floats if there is one.
    Binary(&'static OpDef, Option<&'static OpDef>, Box<[Expr; 2]>),
    /// The predicate for integers, and the one for floats.
    Compare([&'static str; 2], Box<[Expr; 2]>),
    Select(Box<[Expr; 3]>),
    /// To this type, or to a vector of it.
    Cast(&'static OpDef, Type, Box<Expr>),
    /// A pointer, moved by an index into an array of this type.
    Offset(Type, Box<[Expr; 2]>),
    Load(Type, Box<Expr>),
    /// `llvm.` and this name. Its operands and its result have one type.
    Intrinsic(&'static str, Vec<Expr>),
    Call(&'static Routine, Vec<Expr>),
}

pub fn load(ty: Type, address: impl Into<Expr>) -> Expr {
    Expr::Load(ty, Box::new(address.into()))
}

pub fn select(condition: impl Into<Expr>, yes: impl Into<Expr>, no: impl Into<Expr>) -> Expr {
    Expr::Select(Box::new([condition.into(), yes.into(), no.into()]))
}

impl Expr {
    pub fn as_integer(&self) -> Option<i64> {
        match *self {
            Expr::Integer(integer) => Some(integer),
            _ => None,
        }
    }

    /// Leaves out the arithmetic that static shapes make needless.
    fn binary(def: &'static OpDef, on_floats: Option<&'static OpDef>, sides: [Expr; 2]) -> Expr {
        let (is_sum, is_product) = (*def == llvm::ADD, *def == llvm::MUL);
        match sides {
            [Expr::Integer(a), Expr::Integer(b)] if is_sum => Expr::Integer(a.wrapping_add(b)),
            [Expr::Integer(a), Expr::Integer(b)] if is_product => Expr::Integer(a.wrapping_mul(b)),
            [Expr::Integer(0), other] | [other, Expr::Integer(0)] if is_sum => other,
            [other, Expr::Integer(1)] if is_product => other,
            _ => Expr::Binary(def, on_floats, Box::new(sides)),
        }
    }
}

macro_rules! conversions {
    ($($from:ty => $convert:expr;)*) => {$(
        impl From<$from> for Expr {
            fn from(value: $from) -> Expr {
                $convert(value)
            }
        }
    )*};
}

conversions! {
    Var => Expr::Var;
    f64 => Expr::Float;
    i64 => Expr::Integer;
    i32 => |integer: i32| Expr::Integer(integer.into());
    u8 => |byte: u8| Expr::Integer(byte.into());
    u64 => |integer: u64| Expr::Integer(integer as i64);
    &str => |text: &str| Expr::Text(text.to_owned());
}

macro_rules! operators {
    ($ty:ty: $($name:ident $method:ident $on_integers:ident $on_floats:expr;)*) => {$(
        impl<Right: Into<Expr>> ops::$name<Right> for $ty {
            type Output = Expr;

            fn $method(self, right: Right) -> Expr {
                Expr::binary(&llvm::$on_integers, $on_floats, [self.into(), right.into()])
            }
        }
    )*};
}

macro_rules! comparisons {
    ($($method:ident $predicates:expr;)*) => {$(
        pub fn $method(self, right: impl Into<Expr>) -> Expr {
            Expr::Compare($predicates, Box::new([self.into(), right.into()]))
        }
    )*};
}

/// A `Var` can do all that an `Expr` can.
macro_rules! vocabulary {
    ($($ty:ty),*) => {$(
        operators! { $ty:
            Add add ADD Some(&llvm::FADD);
            Sub sub SUB Some(&llvm::FSUB);
            Mul mul MUL Some(&llvm::FMUL);
            Div div UDIV Some(&llvm::FDIV);
            Rem rem UREM None;
            BitAnd bitand AND None;
            BitOr bitor OR None;
            Shl shl SHL None;
            Shr shr LSHR None;
        }

        #[allow(dead_code, reason = "not every method is used on both types")]
        impl $ty {
            // Of these, only `differs` holds for a NaN.
            comparisons! {
                equals ["eq", "oeq"];
                differs ["ne", "une"];
                below ["slt", "olt"];
                above ["sgt", "ogt"];
            }

            /// Of signed integers.
            pub fn min(self, other: impl Into<Expr>) -> Expr {
                Expr::Intrinsic("smin", args![self, other.into()])
            }

            /// `self * factor + addend`, rounded once if the processor can.
            pub fn mul_add(self, factor: impl Into<Expr>, addend: impl Into<Expr>) -> Expr {
                Expr::Intrinsic("fmuladd", args![self, factor.into(), addend.into()])
            }

            pub fn abs(self) -> Expr {
                Expr::Intrinsic("fabs", args![self])
            }

            pub fn cast(self, def: &'static OpDef, ty: Type) -> Expr {
                Expr::Cast(def, ty, Box::new(self.into()))
            }

            pub fn bits_as(self, ty: Type) -> Expr {
                self.cast(&llvm::BITCAST, ty)
            }

            /// The address of the number, or the pointer, that is `index` places on.
            pub fn at(self, index: impl Into<Expr>) -> Expr {
                Expr::Offset(Type::F64, Box::new([self.into(), index.into()]))
            }

            pub fn at_byte(self, index: impl Into<Expr>) -> Expr {
                Expr::Offset(Type::I8, Box::new([self.into(), index.into()]))
            }
        }
    )*};
}

vocabulary!(Expr, Var);
