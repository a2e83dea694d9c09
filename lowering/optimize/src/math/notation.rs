//! Lets a formula be written with Rust's operators, each of which inserts an op. A literal becomes a
//! vector of the same width as what it is combined with.

use std::cell::RefCell;
use std::ops;

use ir_core::{Builder, OpDef, Type, Value};
use lowering::dialects::lanes::{lane_type, lanes};
use lowering::dialects::{arith, math, vector};

/// Of f64, of i64 or of truths.
#[derive(Clone, Copy)]
pub struct Vector<'a, 'ir> {
    builder: &'a RefCell<Builder<'ir>>,
    pub value: Value,
}

pub trait Operand {
    fn beside(self, other: Vector) -> Value;
}

impl Operand for Vector<'_, '_> {
    fn beside(self, _: Vector) -> Value {
        self.value
    }
}

impl Operand for f64 {
    fn beside(self, other: Vector) -> Value {
        other.filled_with(|builder| arith::float(builder, self))
    }
}

impl Operand for u64 {
    fn beside(self, other: Vector) -> Value {
        other.filled_with(|builder| arith::integer(builder, self.cast_signed(), Type::I64))
    }
}

impl<'a, 'ir> Vector<'a, 'ir> {
    pub fn new(builder: &'a RefCell<Builder<'ir>>, value: Value) -> Self {
        Vector { builder, value }
    }

    /// A vector of this one's width.
    pub fn splat(self, number: f64) -> Self {
        Vector { value: number.beside(self), ..self }
    }

    /// `self * factor + addend`, rounded once if the processor can.
    pub fn mul_add(self, factor: impl Operand, addend: impl Operand) -> Self {
        self.apply(&vector::FMA, &[self.value, factor.beside(self), addend.beside(self)])
    }

    pub fn abs(self) -> Self {
        self.apply(&math::ABSF, &[self.value])
    }

    pub fn with_sign_of(self, other: Self) -> Self {
        self.apply(&math::COPYSIGN, &[self.value, other.value])
    }

    /// `predicate` is one of `arith.cmpf`'s or `arith.cmpi`'s.
    pub fn is(self, predicate: &str, other: impl Operand) -> Self {
        let operands = [self.value, other.beside(self)];
        Vector {
            value: arith::compare(&mut self.builder.borrow_mut(), predicate, operands),
            ..self
        }
    }

    /// Of truths.
    pub fn select(self, yes: impl Operand, no: impl Operand) -> Self {
        self.apply(&arith::SELECT, &[self.value, yes.beside(self), no.beside(self)])
    }

    pub fn to_bits(self) -> Self {
        self.cast(Type::I64)
    }

    pub fn to_float(self) -> Self {
        self.cast(Type::F64)
    }

    fn cast(self, lane: Type) -> Self {
        Vector {
            value: arith::convert(
                &mut self.builder.borrow_mut(),
                &arith::BITCAST,
                self.value,
                lane,
            ),
            ..self
        }
    }

    fn apply(self, def: &'static OpDef, operands: &[Value]) -> Self {
        Vector { value: arith::apply(&mut self.builder.borrow_mut(), def, operands), ..self }
    }

    fn is_float(self) -> bool {
        let builder = self.builder.borrow();
        lane_type(&builder, builder.type_of(self.value)) == Type::F64
    }

    fn filled_with(self, number: impl FnOnce(&mut Builder) -> Value) -> Value {
        let builder = &mut *self.builder.borrow_mut();
        let (width, number) =
            (lanes(builder, builder.type_of(self.value)).unwrap_or(1), number(builder));
        vector::broadcast(builder, number, width)
    }
}

macro_rules! operators {
    ($($name:ident $method:ident $on_floats:ident $on_integers:ident;)*) => {$(
        impl<Right: Operand> ops::$name<Right> for Vector<'_, '_> {
            type Output = Self;

            fn $method(self, right: Right) -> Self {
                let def = if self.is_float() { &arith::$on_floats } else { &arith::$on_integers };
                self.apply(def, &[self.value, right.beside(self)])
            }
        }
    )*};
}

operators! {
    Add add ADDF ADDI;
    Sub sub SUBF SUBI;
    Mul mul MULF MULI;
    Div div DIVF DIVSI;
    BitAnd bitand ANDI ANDI;
    BitOr bitor ORI ORI;
    Shl shl SHLI SHLI;
    Shr shr SHRUI SHRUI;
}
