//! Attributes: the constant data on operations. They are interned, like types.

use std::borrow::Cow;

use cranelift_entity::entity_impl;
use itertools::Itertools;

use crate::{AffineMap, Ir, Parameter, Parametric, ParametricDef, StridedLayout, Type};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Attribute(u32);
entity_impl!(Attribute, "attribute");

/// The numbers of a dense constant, shared by all shapes that they are given.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Elements(u32);
entity_impl!(Elements, "elements");

pub type Entries = Vec<(Cow<'static, str>, Attribute)>;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum AttributeData {
    Unit,
    Bool(bool),
    Integer {
        value: i64,
        ty: Type,
    },
    /// An f64, compared by its bits so that `-0.0` is not `0.0`.
    Float {
        bits: u64,
    },
    String(Box<str>),
    Symbol(Box<str>),
    Type(Type),
    Array(Vec<Attribute>),
    /// `array<i32: 1, 2>`
    Integers {
        element: Type,
        values: Vec<i64>,
    },
    /// Sorted by name.
    Dictionary(Entries),
    /// A ranked tensor of f64.
    Dense {
        ty: Type,
        elements: Elements,
    },
    AffineMap(AffineMap),
    Strided(StridedLayout),
    Dialect(Parametric),
    /// Any other value with a type, as it was written: the `1.5` of `1.5 : f32`, or a `dense<...>`.
    /// [`Ir::dense_integers`] and [`Ir::dense_floats`] give the numbers of the latter.
    Typed {
        text: Box<str>,
        ty: Type,
    },
    /// Any other attribute, as it was written.
    Opaque(Box<str>),
}

pub(super) const PREDEFINED: [AttributeData; 2] =
    [AttributeData::Dictionary(Vec::new()), AttributeData::Unit];

impl Attribute {
    pub const EMPTY_DICTIONARY: Attribute = Attribute(0);
    pub const UNIT: Attribute = Attribute(1);
}

pub(crate) fn splat_if_equal(bits: Vec<u64>) -> Vec<u64> {
    match bits.iter().all_equal_value() {
        Ok(&only) => vec![only],
        Err(_) => bits,
    }
}

impl Ir {
    pub fn intern_attribute(&mut self, data: AttributeData) -> Attribute {
        self.attributes.intern(data)
    }

    pub fn attribute_data(&self, attribute: Attribute) -> &AttributeData {
        self.attributes.get(attribute)
    }

    pub fn integer_attribute(&mut self, value: i64, ty: Type) -> Attribute {
        self.intern_attribute(AttributeData::Integer { value, ty })
    }

    pub fn float_attribute(&mut self, value: f64) -> Attribute {
        self.intern_attribute(AttributeData::Float { bits: value.to_bits() })
    }

    pub fn string_attribute(&mut self, text: &str) -> Attribute {
        self.intern_attribute(AttributeData::String(text.into()))
    }

    pub fn symbol_attribute(&mut self, name: &str) -> Attribute {
        self.intern_attribute(AttributeData::Symbol(name.into()))
    }

    pub fn type_attribute(&mut self, ty: Type) -> Attribute {
        self.intern_attribute(AttributeData::Type(ty))
    }

    /// `array<i64: 1, 2>`
    pub fn integers_attribute(&mut self, values: impl IntoIterator<Item = i64>) -> Attribute {
        let values = values.into_iter().collect();
        self.intern_attribute(AttributeData::Integers { element: Type::I64, values })
    }

    pub fn affine_map_attribute(&mut self, map: AffineMap) -> Attribute {
        self.intern_attribute(AttributeData::AffineMap(map))
    }

    pub fn array_attribute(&mut self, items: Vec<Attribute>) -> Attribute {
        self.intern_attribute(AttributeData::Array(items))
    }

    pub fn dialect_attribute(
        &mut self,
        def: &'static ParametricDef,
        parameters: Vec<Parameter>,
    ) -> Attribute {
        self.intern_attribute(AttributeData::Dialect(Parametric { def, parameters }))
    }

    /// The parameters of `attribute`, if `def` defines it.
    pub fn attribute_parameters(
        &self,
        attribute: Attribute,
        def: &ParametricDef,
    ) -> Option<&[Parameter]> {
        match self.attribute_data(attribute) {
            AttributeData::Dialect(parametric) => parametric.parameters_of(def),
            _ => None,
        }
    }

    pub fn dictionary(&mut self, mut entries: Entries) -> Attribute {
        if entries.is_empty() {
            return Attribute::EMPTY_DICTIONARY;
        }
        entries.sort_unstable_by(|(a, _), (b, _)| a.cmp(b));
        self.intern_attribute(AttributeData::Dictionary(entries))
    }

    /// Equal `numbers` are stored as one, a splat; and one number fills any shape.
    pub fn dense_attribute(&mut self, ty: Type, numbers: &[f64]) -> Attribute {
        self.dense_attribute_of_bits(ty, numbers.iter().map(|number| number.to_bits()).collect())
    }

    pub(crate) fn dense_attribute_of_bits(&mut self, ty: Type, bits: Vec<u64>) -> Attribute {
        let elements = self.elements.intern(splat_if_equal(bits));
        self.intern_attribute(AttributeData::Dense { ty, elements })
    }

    /// In row-major order, or just one for a splat.
    pub fn numbers(&self, elements: Elements) -> impl ExactSizeIterator<Item = f64> + Clone + '_ {
        self.element_bits(elements).iter().map(|&bits| f64::from_bits(bits))
    }

    pub(crate) fn element_bits(&self, elements: Elements) -> &[u64] {
        self.elements.get(elements)
    }

    /// The one number, if all are equal.
    pub fn splat(&self, elements: Elements) -> Option<f64> {
        let mut numbers = self.numbers(elements);
        numbers.next().filter(|_| numbers.len() == 0)
    }

    pub fn as_dense(&self, attribute: Attribute) -> Option<(Type, Elements)> {
        match *self.attribute_data(attribute) {
            AttributeData::Dense { ty, elements } => Some((ty, elements)),
            _ => None,
        }
    }

    pub fn as_integer(&self, attribute: Attribute) -> Option<i64> {
        match *self.attribute_data(attribute) {
            AttributeData::Integer { value, .. } => Some(value),
            _ => None,
        }
    }

    pub fn as_float(&self, attribute: Attribute) -> Option<f64> {
        match *self.attribute_data(attribute) {
            AttributeData::Float { bits } => Some(f64::from_bits(bits)),
            _ => None,
        }
    }

    /// The numbers of `array<i32: 1, 2>`.
    pub fn as_integers(&self, attribute: Attribute) -> Option<&[i64]> {
        match self.attribute_data(attribute) {
            AttributeData::Integers { values, .. } => Some(values),
            _ => None,
        }
    }

    /// The text of a string, or the name in a symbol reference.
    pub fn as_text(&self, attribute: Attribute) -> Option<&str> {
        match self.attribute_data(attribute) {
            AttributeData::String(text) | AttributeData::Symbol(text) => Some(text),
            _ => None,
        }
    }

    pub fn as_type(&self, attribute: Attribute) -> Option<Type> {
        match *self.attribute_data(attribute) {
            AttributeData::Type(ty) => Some(ty),
            _ => None,
        }
    }

    pub fn as_array(&self, attribute: Attribute) -> Option<&[Attribute]> {
        match self.attribute_data(attribute) {
            AttributeData::Array(items) => Some(items),
            _ => None,
        }
    }

    pub fn as_affine_map(&self, attribute: Attribute) -> Option<&AffineMap> {
        match self.attribute_data(attribute) {
            AttributeData::AffineMap(map) => Some(map),
            _ => None,
        }
    }

    /// The type of a value that passes can compute with: an integer, an f64 or a tensor of f64.
    pub fn type_of_attribute(&self, attribute: Attribute) -> Option<Type> {
        match *self.attribute_data(attribute) {
            AttributeData::Integer { ty, .. } | AttributeData::Dense { ty, .. } => Some(ty),
            AttributeData::Float { .. } => Some(Type::F64),
            _ => None,
        }
    }

    /// As [`type_of_attribute`](Self::type_of_attribute), also for values that are kept as text.
    pub fn type_of_any_value(&self, attribute: Attribute) -> Option<Type> {
        match *self.attribute_data(attribute) {
            AttributeData::Typed { ty, .. } => Some(ty),
            AttributeData::Bool(_) => Some(Type::I1),
            _ => self.type_of_attribute(attribute),
        }
    }

    /// Anything but a dictionary has none.
    pub fn entries(&self, dictionary: Attribute) -> &[(Cow<'static, str>, Attribute)] {
        match self.attribute_data(dictionary) {
            AttributeData::Dictionary(entries) => entries,
            _ => &[],
        }
    }

    pub fn entry(&self, dictionary: Attribute, name: &str) -> Option<Attribute> {
        self.entries(dictionary).iter().find(|(key, _)| key == name).map(|&(_, value)| value)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dictionary_has_no_order() {
        let mut ir = Ir::default();
        let [a, b] = ["a", "b"].map(|name| (Cow::from(name), ir.string_attribute(name)));
        let dictionary = ir.dictionary(vec![b.clone(), a.clone()]);
        assert!(dictionary == ir.dictionary(vec![a, b.clone()]));
        assert!(ir.entry(dictionary, "b") == Some(b.1) && ir.entry(dictionary, "c").is_none());
    }

    #[test]
    fn numbers_are_equal_only_if_their_bits_are() {
        let mut ir = Ir::default();
        let ty = ir.tensor_type(&[2]);
        assert!(ir.dense_attribute(ty, &[f64::NAN; 2]) == ir.dense_attribute(ty, &[f64::NAN]));
        assert!(ir.dense_attribute(ty, &[0.0, -0.0]) != ir.dense_attribute(ty, &[0.0]));
        assert!(ir.float_attribute(0.0) != ir.float_attribute(-0.0));
    }
}
