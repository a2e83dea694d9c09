//! Floats, spelled as MLIR spells them, which takes LLVM's own arithmetic.

use rustc_apfloat::Float;
use rustc_apfloat::ieee::{Double, Single};

use super::Printer;

impl Printer<'_> {
    pub(super) fn float(&mut self, number: f64) -> &mut Self {
        let bits = number.to_bits();
        let reads_back = |text: &str| text.parse().map(f64::to_bits) == Ok(bits);
        let spelled = self.spelled_floats.entry(bits);
        self.buffer.push_str(spelled.or_insert_with(|| spell::<Double>(bits, reads_back).into()));
        self
    }

    pub(super) fn single_float(&mut self, number: f32) -> &mut Self {
        let reads_back = |text: &str| text.parse().map(f32::to_bits) == Ok(number.to_bits());
        self.text(&spell::<Single>(number.to_bits().into(), reads_back))
    }
}

/// Six digits if they read back exactly; else all digits if they have a point; else the bits.
fn spell<F: Float>(bits: u64, reads_back: impl Fn(&str) -> bool) -> String {
    let exact = F::from_bits(bits.into());
    if exact.is_finite() {
        let short = format!("{exact:#width$.6}", width = 0);
        if reads_back(&short) {
            return short;
        }
        let long = exact.to_string();
        if long.contains('.') {
            return long;
        }
    }
    format!("0x{bits:X}")
}
