//! The elements of dense constants that are kept as text: reading them on demand, and making such
//! constants.

use rustc_apfloat::ieee::{BFloat, Double, Float8E4M3FN, Float8E5M2, Half, Single};
use rustc_apfloat::{Float, FloatConvert};

use super::parse::Number;
use crate::ir::splat_if_equal;
use crate::{Attribute, AttributeData, Ir, Scalar, ScalarKind, Type, TypeData};

impl Ir {
    /// The elements of a `dense` constant of integers, in row-major order. A splat may give just
    /// one. `None` for any other attribute, or if one is too large.
    ///
    /// ```
    /// use ir_core::{Extent, Ir, Shaped, Type};
    ///
    /// let mut ir = Ir::default();
    /// let ty = ir.shaped_type(Shaped::tensor([Extent::Fixed(2)], Type::I32));
    /// let constant = ir.dense_integer_attribute(ty, &[4, -2]);
    /// assert_eq!(ir.spell_attribute(constant), "dense<[4, -2]> : tensor<2xi32>");
    /// assert_eq!(ir.dense_integers(constant), Some(vec![4, -2]));
    /// ```
    pub fn dense_integers(&self, attribute: Attribute) -> Option<Vec<i64>> {
        let (element, numbers) = self.kept_numbers(attribute)?;
        let Scalar { kind, bits } = self.scalar(element)?;
        let integer = |number| match number {
            // A signless 255 is -1, as far as eight bits can tell.
            Number::Integer(value) if kind != ScalarKind::Unsigned && (2..128).contains(&bits) => {
                (value << (128 - bits) >> (128 - bits)).try_into().ok()
            }
            Number::Integer(value) => value.try_into().ok(),
            _ => None,
        };
        numbers.into_iter().map(integer).collect()
    }

    /// As [`dense_integers`](Self::dense_integers), for floats. A decimal is not rounded to its
    /// type. `None` also for the bits of an uncommon format.
    pub fn dense_floats(&self, attribute: Attribute) -> Option<Vec<f64>> {
        if let Some((_, elements)) = self.as_dense(attribute) {
            return Some(self.numbers(elements).collect());
        }
        let (element, numbers) = self.kept_numbers(attribute)?;
        let float = |number| match (number, self.type_data(element)) {
            (Number::Float(value), _) => Some(value),
            (Number::Bits(0), _) => Some(0.0),
            (Number::Bits(bits), TypeData::F64) => Some(f64::from_bits(bits as u64)),
            (Number::Bits(bits), TypeData::F32) => Some(widen::<Single>(bits)),
            (Number::Bits(bits), TypeData::OtherFloat { name, .. }) => match *name {
                "f16" => Some(widen::<Half>(bits)),
                "bf16" => Some(widen::<BFloat>(bits)),
                "f8E5M2" => Some(widen::<Float8E5M2>(bits)),
                "f8E4M3FN" => Some(widen::<Float8E4M3FN>(bits)),
                _ => None,
            },
            _ => None,
        };
        numbers.into_iter().map(float).collect()
    }

    /// A constant of `ty`, a tensor of integers with a fixed shape. One number fills any shape.
    pub fn dense_integer_attribute(&mut self, ty: Type, numbers: &[i64]) -> Attribute {
        self.spelled_constant(ty, numbers.iter().map(|&number| number as u64))
    }

    /// A constant of `ty`, a tensor of f32 with a fixed shape. One number fills any shape.
    pub fn dense_f32_attribute(&mut self, ty: Type, numbers: &[f32]) -> Attribute {
        self.spelled_constant(ty, numbers.iter().map(|number| number.to_bits().into()))
    }

    fn spelled_constant(&mut self, ty: Type, bits: impl Iterator<Item = u64>) -> Attribute {
        let text = self.spell_elements(ty, &splat_if_equal(bits.collect())).into();
        self.intern_attribute(AttributeData::Typed { text, ty })
    }

    /// With the type of the elements. The parser has checked the text.
    fn kept_numbers(&self, attribute: Attribute) -> Option<(Type, Vec<Number>)> {
        let AttributeData::Typed { text, ty } = self.attribute_data(attribute) else { return None };
        let element = self.shaped(*ty)?.element;
        let scalar = self.scalar(element)?;
        let body = text.strip_prefix("dense")?.trim_start().strip_prefix('<')?;
        let code = body.lines().flat_map(|line| line.split("//").next());
        let words = code.flat_map(|line| line.split([' ', '\t', ',', '[', ']', '>']));
        let mut words = words.filter(|word| !word.is_empty()).peekable();
        let numbers = match words.next_if(|word| word.starts_with('"')) {
            Some(string) => unpack(&const_hex::decode(string.trim_matches('"')).ok()?, scalar),
            None => words.map(|word| Number::read(word, scalar)).collect(),
        };
        Some((element, numbers?))
    }
}

fn unpack(bytes: &[u8], scalar: Scalar) -> Option<Vec<Number>> {
    let number = |bytes: &[u8]| {
        let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u128::from(byte));
        match scalar.kind {
            ScalarKind::Float => Number::Bits(bits),
            _ => Number::Integer(bits as i128),
        }
    };
    (2..128).contains(&scalar.bits).then(|| bytes.chunks(scalar.bytes()).map(number).collect())
}

fn widen<F: Float + FloatConvert<Double>>(bits: u128) -> f64 {
    let wide: Double = F::from_bits(bits).convert(&mut false).value;
    f64::from_bits(wide.to_bits() as u64)
}
