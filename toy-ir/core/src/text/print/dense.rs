//! `dense<...>` constants, from the bits of their elements.

use super::Printer;
use crate::{Elements, Extent, Ir, Type};

/// As in MLIR.
const MAX_DECIMAL_ELEMENTS: u64 = 100;
const ELIDED: &str = "dense_resource<__elided__>";

impl Ir {
    pub(in crate::text) fn spell_elements(&self, ty: Type, bits: &[u64]) -> String {
        std::mem::take(&mut Printer::new(self).dense_bits(ty, bits).buffer)
    }
}

impl Printer<'_> {
    /// `dense<...>`, without the type.
    pub fn dense(&mut self, ty: Type, elements: Elements) -> &mut Self {
        match self.ir.element_bits(elements) {
            bits if bits.len() > 1 && self.is_too_long(ty) => self.text(ELIDED),
            bits => self.dense_bits(ty, bits),
        }
    }

    /// A value that is kept as `text`, without its type.
    pub(super) fn kept_constant(&mut self, text: &str, ty: Type) -> &mut Self {
        let inside = text.strip_prefix("dense").map(|rest| rest.trim_start_matches(['<', ' ']));
        let is_list =
            inside.map_or(text.starts_with("sparse"), |rest| rest.starts_with(['[', '"']));
        self.text(if is_list && self.is_too_long(ty) { ELIDED } else { text })
    }

    fn is_too_long(&self, ty: Type) -> bool {
        let Some(limit) = self.options.max_shown_elements else { return false };
        let extents = self.ir.shaped(ty).and_then(|shaped| shaped.extents).unwrap_or_default();
        let count = extents.into_iter().fold(1u64, |count, extent| match extent {
            Extent::Fixed(extent) | Extent::Scalable(extent) => count.saturating_mul(extent),
            Extent::Dynamic => count,
        });
        count > limit
    }

    fn dense_bits(&mut self, ty: Type, bits: &[u64]) -> &mut Self {
        let element = self.ir.shaped(ty).expect("a dense constant has a shaped type").element;
        let max_decimal = self.options.max_decimal_elements.unwrap_or(MAX_DECIMAL_ELEMENTS);
        self.text("dense<");
        match (bits.len(), self.ir.scalar(element)) {
            (0, _) => {}
            (1, _) => self.rows(&[], element, bits),
            (count, Some(scalar))
                if count as u64 > max_decimal && matches!(scalar.bits, 8 | 16 | 32 | 64) =>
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
