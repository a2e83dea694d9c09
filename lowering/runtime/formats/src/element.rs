//! The types of numbers in files, and how one becomes another.

use half::{bf16, f16};

/// A type that a program can hold a tensor in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Float {
    F64,
    F32,
    F16,
    BF16,
}

/// A type that a file can hold. The sizes are 1, 2, 4 or 8 bytes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Element {
    Float(Float),
    Signed(usize),
    Unsigned(usize),
    Bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Encoding {
    pub element: Element,
    /// Whether the bytes of a number are in the opposite order to this machine's.
    pub is_swapped: bool,
}

pub const ACCEPTED: &str = "floating-point, integer or bool data";

impl Float {
    pub fn size(self) -> usize {
        match self {
            Float::F64 => 8,
            Float::F32 => 4,
            Float::F16 | Float::BF16 => 2,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Float::F64 => "float64",
            Float::F32 => "float32",
            Float::F16 => "float16",
            Float::BF16 => "bfloat16",
        }
    }
}

impl Element {
    pub fn size(self) -> usize {
        match self {
            Element::Float(float) => float.size(),
            Element::Signed(size) | Element::Unsigned(size) => size,
            Element::Bool => 1,
        }
    }

    /// Whether going through `float` gives every number the f64 that it would get directly.
    pub fn fits(self, float: Float) -> bool {
        self == Element::Float(float) || self.size() < float.size() || float == Float::F64
    }
}

impl Encoding {
    pub fn is_native(self, float: Float) -> bool {
        self == Encoding { element: Element::Float(float), is_swapped: false }
    }

    /// Fills `target` with the numbers of `source`, whose type must fit `float`.
    pub fn convert(self, source: &[u8], float: Float, target: &mut [u8]) {
        const STEP: usize = 512;
        if self.is_native(float) {
            return target.copy_from_slice(source);
        } else if float == Float::F64 {
            return self.widen(source, target);
        }
        let mut wide = [0; STEP * size_of::<f64>()];
        let steps = source.chunks(STEP * self.element.size());
        for (source, target) in steps.zip(target.chunks_mut(STEP * float.size())) {
            self.widen(source, &mut wide);
            let number = f64::from_ne_bytes;
            match float {
                Float::F16 => map(&wide, target, |x| f16::from_f64(number(x)).to_ne_bytes()),
                Float::BF16 => map(&wide, target, |x| bf16::from_f64(number(x)).to_ne_bytes()),
                _ => map(&wide, target, |x| (number(x) as f32).to_ne_bytes()),
            }
        }
    }

    fn widen(self, source: &[u8], target: &mut [u8]) {
        macro_rules! each {
            ($ty:ty) => {
                each!($ty, |number| number as f64)
            };
            ($ty:ty, $to_f64:expr) => {
                self.map_to_f64(source, target, <$ty>::from_ne_bytes, $to_f64)
            };
        }
        match self.element {
            Element::Float(Float::F64) => each!(f64, |number| number),
            Element::Float(Float::F32) => each!(f32),
            Element::Float(Float::F16) => each!(f16, f16::to_f64_const),
            Element::Float(Float::BF16) => each!(bf16, |number| number.to_f32().into()),
            Element::Signed(1) => each!(i8),
            Element::Signed(2) => each!(i16),
            Element::Signed(4) => each!(i32),
            Element::Signed(_) => each!(i64),
            Element::Unsigned(1) => each!(u8),
            Element::Unsigned(2) => each!(u16),
            Element::Unsigned(4) => each!(u32),
            Element::Unsigned(_) => each!(u64),
            Element::Bool => each!(u8, |byte| (byte != 0).into()),
        }
    }

    fn map_to_f64<const SIZE: usize, T>(
        self,
        source: &[u8],
        target: &mut [u8],
        read: impl Fn([u8; SIZE]) -> T,
        to_f64: impl Fn(T) -> f64,
    ) {
        map(source, target, |mut bytes: [u8; SIZE]| {
            if self.is_swapped {
                bytes.reverse();
            }
            to_f64(read(bytes)).to_ne_bytes()
        });
    }
}

fn map<const FROM: usize, const TO: usize>(
    source: &[u8],
    target: &mut [u8],
    function: impl Fn([u8; FROM]) -> [u8; TO],
) {
    for (from, to) in source.as_chunks().0.iter().zip(target.as_chunks_mut().0) {
        *to = function(*from);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FLOATS: [Float; 4] = [Float::F64, Float::F32, Float::F16, Float::BF16];

    fn converted(element: Element, source: &[u8], float: Float) -> Vec<u8> {
        let mut target = vec![0; source.len() / element.size() * float.size()];
        Encoding { element, is_swapped: false }.convert(source, float, &mut target);
        target
    }

    #[test]
    fn a_type_fits_exactly_where_no_number_changes() {
        let mut source = vec![0; 1 << 14];
        fastrand::Rng::with_seed(1).fill(&mut source);
        let integers = [1, 2, 4, 8].map(|size| [Element::Signed(size), Element::Unsigned(size)]);
        let numbers = |bytes: Vec<u8>| -> Vec<String> {
            bytes.as_chunks().0.iter().map(|&x| f64::from_ne_bytes(x).to_string()).collect()
        };
        for element in [integers.as_flattened(), &FLOATS.map(Element::Float)].concat() {
            let direct = numbers(converted(element, &source, Float::F64));
            for float in FLOATS {
                let narrow = converted(element, &source, float);
                let back = numbers(converted(Element::Float(float), &narrow, Float::F64));
                assert_eq!(back == direct, element.fits(float), "{element:?} as {float:?}");
            }
        }
    }
}
