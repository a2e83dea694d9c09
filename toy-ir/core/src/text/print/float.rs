//! Floats, spelled as MLIR spells them, which takes LLVM's own arithmetic.

use rustc_apfloat::Float;
use rustc_apfloat::ieee::Double;

use super::Printer;

impl Printer<'_> {
    pub(super) fn float(&mut self, number: f64) -> &mut Self {
        let spelled = self.spelled_floats.entry(number.to_bits());
        self.buffer.push_str(spelled.or_insert_with(|| spell(number).into()));
        self
    }
}

/// Six digits if they read back exactly; else all digits if they have a point; else the bits.
fn spell(number: f64) -> String {
    let bits = number.to_bits();
    if number.is_finite() {
        let exact = Double::from_bits(bits.into());
        let short = format!("{exact:#width$.6}", width = 0);
        if short.parse::<f64>().is_ok_and(|read| read.to_bits() == bits) {
            return short;
        }
        let long = exact.to_string();
        if long.contains('.') {
            return long;
        }
    }
    format!("0x{bits:X}")
}
