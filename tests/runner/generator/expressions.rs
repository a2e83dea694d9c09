//! An expression of a given shape.

use itertools::Itertools;

use super::{Generator, Kind, Shape, reversed};

/// Each `_` is an operand. Divisors and logarithms are kept clear of zero, where a small error
/// would become a large one.
const EXACT: &[&str] = &[
    "(_ + _)",
    "(_ - _)",
    "(_ * _)",
    "(_ / (abs(_) + 1))",
    "maximum(_, _)",
    "-_",
    "sqrt(abs(_) + 1)",
];
const ROUNDED: &[&str] = &["exp(-abs(_))", "log(abs(_) + 1)", "tanh(_)"];

/// Bounds the interpreter's time, and the length of literals.
const MOST_ELEMENTS: u64 = 1 << 20;
const MOST_TERMS: u64 = 1 << 25;

impl Generator {
    pub(super) fn expression(&mut self, shape: &[u64], depth: usize) -> String {
        let Some(depth) = depth.checked_sub(1) else { return self.leaf(shape) };
        let special = match self.rng.u8(..16) {
            0..=7 => Some(self.elementwise(shape, depth)),
            8..=9 => Some(format!("transpose({})", self.expression(&reversed(shape), depth + 1))),
            _ if self.is_generic => None,
            10 => Some(self.call(Some(shape), depth)),
            11..=12 => self.reduction(shape, depth),
            13..=14 => self.product(shape, depth),
            _ => None,
        };
        special.unwrap_or_else(|| self.leaf(shape))
    }

    fn elementwise(&mut self, shape: &[u64], depth: usize) -> String {
        let forms = [EXACT, if self.rounds { ROUNDED } else { &[] }].concat();
        let pieces = forms[self.rng.usize(..forms.len())].split('_').collect_vec();
        let mut shapes = vec![shape.to_vec(); pieces.len() - 1];
        if let [first, second] = &mut shapes[..]
            && self.rng.u8(..3) == 0
        {
            self.narrow([first, second]);
            self.rng.shuffle(&mut shapes);
        }
        let operands = shapes.iter().map(|shape| self.expression(shape, depth));
        pieces.into_iter().map(String::from).interleave(operands).collect()
    }

    /// Makes two equal shapes smaller, so that they still broadcast to what they were.
    fn narrow(&mut self, [first, second]: [&mut Shape; 2]) {
        let dropped = if self.is_generic { second.len() } else { self.rng.usize(..=second.len()) };
        second.drain(..dropped);
        for extents in first.iter_mut().rev().zip(second.iter_mut().rev()) {
            match self.rng.u8(..5) {
                0 => *extents.0 = 1,
                1..=2 => *extents.1 = 1,
                _ => {}
            }
        }
    }

    fn reduction(&mut self, shape: &[u64], depth: usize) -> Option<String> {
        let (input, axis) = match self.rng.choice(shape.iter().positions(|&n| n == 1).collect_vec())
        {
            _ if shape.is_empty() => (self.shape(), String::new()),
            Some(axis) => {
                let mut input = shape.to_vec();
                input[axis] = self.extent(axis)?;
                (input, format!(", {axis}"))
            }
            None => return None,
        };
        let [before, after] = [&input, shape].map(|shape| shape.iter().product::<u64>());
        let operand = (before <= MOST_ELEMENTS).then(|| self.expression(&input, depth + 1))?;
        Some(match self.rounds && self.rng.u8(..3) > 0 {
            true => format!("(sum({operand}{axis}) / {})", (before / after).isqrt()),
            false => format!("max({operand}{axis})"),
        })
    }

    fn product(&mut self, shape: &[u64], depth: usize) -> Option<String> {
        let (&[rows, columns], side) = (shape, self.rng.usize(..2)) else { return None };
        let fits = |&terms: &u64| {
            rows.max(columns) * terms <= MOST_ELEMENTS && rows * terms * columns <= MOST_TERMS
        };
        let terms = self.extent(side).filter(fits).filter(|_| self.rounds)?;
        let [a, b] = [[rows, terms], [terms, columns]].map(|side| self.expression(&side, depth));
        Some(format!("({a} @ {b} / {})", terms.isqrt()))
    }

    /// One that a tensor in the program is likely to have.
    fn extent(&mut self, axis: usize) -> Option<u64> {
        self.shape().get(axis).copied()
    }

    fn leaf(&mut self, shape: &[u64]) -> String {
        let recent = self.scope.iter().rev().filter(|(_, known)| known == shape).take(4);
        let variable = self.rng.choice(recent.map(|(name, _)| name.clone()).collect_vec());
        let needs_variable = self.is_generic && !shape.is_empty();
        match variable {
            Some(variable) if needs_variable || self.rng.u8(..6) > 0 => variable,
            None if needs_variable => format!("transpose({})", self.leaf(&reversed(shape))),
            _ => self.literal(&Kind::Tensor(shape.to_vec())),
        }
    }
}
