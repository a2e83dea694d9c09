//! `dense<...>` constants, from the bits of their elements.

use super::Printer;
use crate::{Elements, Ir, Type};

/// A dense constant with more elements than this is written as a hex string.
const MOST_DECIMAL_ELEMENTS: usize = 100;

impl Ir {
    pub(in crate::text) fn spell_elements(&self, ty: Type, bits: &[u64]) -> String {
        std::mem::take(&mut Printer::new(self).dense_bits(ty, bits).buffer)
    }
}

impl Printer<'_> {
    /// `dense<...>`, without the type.
    pub fn dense(&mut self, ty: Type, elements: Elements) -> &mut Self {
        self.dense_bits(ty, self.ir.element_bits(elements))
    }

    fn dense_bits(&mut self, ty: Type, bits: &[u64]) -> &mut Self {
        let element = self.ir.element_type(ty).unwrap_or(Type::F64);
        self.text("dense<");
        match (bits.len(), self.ir.scalar(element)) {
            (0, _) => {}
            (1, _) => self.rows(&[], element, bits),
            (count, Some(scalar))
                if count > MOST_DECIMAL_ELEMENTS && matches!(scalar.bits, 8 | 16 | 32 | 64) =>
            {
                self.text("\"0x");
                for run in bits.chunks(1 << 7) {
                    let words = run.iter().map(|bits| bits.to_le_bytes());
                    let bytes: Vec<u8> = match scalar.bytes() {
                        // Whole words are copied many at once.
                        8 => words.flatten().collect(),
                        size => words.flat_map(|word| word.into_iter().take(size)).collect(),
                    };
                    self.text(&const_hex::encode_upper(bytes)).flush_if_full();
                }
                self.text("\"");
            }
            _ => self.rows(self.ir.shape(ty).unwrap_or_default(), element, bits),
        }
        self.text(">")
    }

    fn rows(&mut self, shape: &[u64], element: Type, bits: &[u64]) {
        match (shape.split_first(), element) {
            (Some((&extent, inner)), _) => {
                let rows = bits.chunks(bits.len() / extent as usize);
                self.text("[")
                    .list(rows, |printer, row| printer.rows(inner, element, row))
                    .text("]")
            }
            (None, Type::F64) => self.float(f64::from_bits(bits[0])),
            (None, Type::F32) => self.single_float(f32::from_bits(bits[0] as u32)),
            (None, _) => self.display(bits[0] as i64),
        };
    }
}
