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
    "minimum(_, _)",
    "-_",
    "sqrt(abs(_) + 1)",
];
#[rustfmt::skip]
const ROUNDED: &[&str] = &[
    "exp(-abs(_))", "log(abs(_) + 1)", "tanh(_)", "sin(_)", "cos(_)", "erf(_)",
    "pow(abs(_) + 1, -abs(_))",
];
/// These jump, so they are only for programs that do not round.
#[rustfmt::skip]
const JUMPING: &[&str] = &[
    "(floor(_) + 0.25)", "where(_ < 0, _, _)", "where(_ >= _, 0.5, -1)", "((_ <= _) - 0.5)",
    "((_ == 1 | _ > 0) - 0.5)", "((_ != 1 & _ > 0) - 0.5)",
];

/// Bounds the interpreter's time, and the length of literals.
const MAX_ELEMENTS: u64 = 1 << 20;
const MAX_TERMS: u64 = 1 << 25;

impl Generator {
    pub(super) fn expression(&mut self, shape: &[u64], depth: usize) -> String {
        let Some(depth) = depth.checked_sub(1) else { return self.leaf(shape) };
        let special = match self.rng.u8(..20) {
            0..=7 => Some(self.elementwise(shape, depth)),
            8..=9 => Some(format!("transpose({})", self.expression(&reversed(shape), depth + 1))),
            _ if self.is_generic => None,
            10 => Some(self.call(Some(shape), depth)),
            11..=12 => self.reduction(shape, depth),
            13..=14 => self.product(shape, depth),
            15..=18 => self.moved(shape, depth),
            _ => None,
        };
        special.unwrap_or_else(|| self.leaf(shape))
    }

    fn elementwise(&mut self, shape: &[u64], depth: usize) -> String {
        let forms = [EXACT, if self.rounds { ROUNDED } else { JUMPING }].concat();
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
        let operand = (before <= MAX_ELEMENTS).then(|| self.expression(&input, depth + 1))?;
        Some(match self.rounds && self.rng.u8(..3) > 0 {
            true => format!("(sum({operand}{axis}) / {})", (before / after).isqrt()),
            false => {
                let names = &["max", "min", "argmax", "argmin"][..if self.rounds { 2 } else { 4 }];
                let name = self.rng.choice(names)?;
                format!("({name}({operand}{axis}) / {})", if name.len() > 3 { before } else { 1 })
            }
        })
    }

    /// Elements that are picked, joined or rearranged, or else made from nothing.
    fn moved(&mut self, shape: &[u64], depth: usize) -> Option<String> {
        let axis = self.rng.choice(0..shape.len())?;
        let (extent, skipped) = (shape[axis], ":, ".repeat(axis));
        let mut order = (0..shape.len()).collect_vec();
        let choice = self.rng.u8(..9);
        if choice == 0 {
            self.rng.shuffle(&mut order);
            let mut input = shape.to_vec();
            order.iter().zip(shape).for_each(|(&from, &extent)| input[from] = extent);
            return Some(format!("transpose({}, {order:?})", self.expression(&input, depth)));
        }
        let value = self.expression(shape, depth);
        let cut = self.rng.u64(..extent);
        Some(match choice {
            1 => format!("({value})[{skipped}::-1]"),
            2 => format!("({value})[{skipped}{}]", self.indices(extent, extent)),
            3 => format!("[{value}, {}][{}]", self.leaf(shape), self.index(2)),
            4 if cut > 0 => {
                let other = self.leaf(shape);
                format!("concat(({value})[{skipped}{cut}:], ({other})[{skipped}:{cut}], {axis})")
            }
            5 => format!("reshape(transpose({value}), {shape:?})"),
            6 => format!("({value} - random({shape:?}, {}))", self.seed()),
            7 => format!("({value} - ({})[{}])", self.leaf(shape), self.index(shape[0])),
            _ => format!("({value} + range({0}) / {0} + zeros({shape:?}))", shape.last()?),
        })
    }

    /// A batch of products, or a single one, or a matrix times a vector.
    fn product(&mut self, shape: &[u64], depth: usize) -> Option<String> {
        let (rows, columns) = shape.split_at(shape.len().saturating_sub(1).max(shape.len().min(1)));
        let side = self.rng.usize(..2);
        let [height, width] = [rows, columns].map(|extents| extents.iter().product::<u64>());
        let fits = |&terms: &u64| {
            height.max(width) * terms <= MAX_ELEMENTS && height * terms * width <= MAX_TERMS
        };
        let terms = self.extent(side).filter(fits).filter(|_| self.rounds)?;
        let [a, b] = [[rows, &[terms]], [&[terms], columns]]
            .map(|side| self.expression(&side.concat(), depth));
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
