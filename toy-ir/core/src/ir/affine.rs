//! Affine maps, which say how loop counters become subscripts and bounds, and strided layouts.

use std::fmt::{self, Write};

use itertools::Itertools;
use smallvec::SmallVec;

/// `(d0, d1)[s0] -> (d0 + s0, d1 floordiv 2)`
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct AffineMap {
    pub dimensions: usize,
    pub symbols: usize,
    pub results: SmallVec<AffineExpr, 2>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum AffineExpr {
    /// An operand of the map, by its position. The symbols follow the dimensions.
    Variable(usize),
    Constant(i64),
    /// As in MLIR, `a - b` is `a + b * -1`.
    Binary(AffineOperator, Box<[AffineExpr; 2]>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AffineOperator {
    Add,
    Mul,
    FloorDiv,
    CeilDiv,
    Mod,
}

/// `strided<[4, 1], offset: ?>`, in elements. `None` is known only at run time.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct StridedLayout {
    pub strides: Vec<Option<i64>>,
    pub offset: Option<i64>,
}

/// Writes a variable, given its position.
type Spell<'a> = &'a dyn Fn(&mut String, usize);

impl AffineMap {
    pub fn of_dimensions(dimensions: usize, results: impl IntoIterator<Item = AffineExpr>) -> Self {
        AffineMap { dimensions, symbols: 0, results: results.into_iter().collect() }
    }

    pub fn constant(value: i64) -> Self {
        AffineMap::of_dimensions(0, [AffineExpr::Constant(value)])
    }

    pub fn as_constant(&self) -> Option<i64> {
        match self.results[..] {
            [AffineExpr::Constant(value)] => Some(value),
            _ => None,
        }
    }

    pub fn operand_count(&self) -> usize {
        self.dimensions + self.symbols
    }
}

impl AffineOperator {
    pub fn keyword(self) -> &'static str {
        match self {
            AffineOperator::Add => "+",
            AffineOperator::Mul => "*",
            AffineOperator::FloorDiv => "floordiv",
            AffineOperator::CeilDiv => "ceildiv",
            AffineOperator::Mod => "mod",
        }
    }
}

impl AffineExpr {
    pub fn combine(self, operator: AffineOperator, right: AffineExpr) -> AffineExpr {
        AffineExpr::Binary(operator, Box::new([self, right]))
    }

    pub fn negated(self) -> AffineExpr {
        match self {
            AffineExpr::Constant(value) => AffineExpr::Constant(value.wrapping_neg()),
            _ => self.combine(AffineOperator::Mul, AffineExpr::Constant(-1)),
        }
    }

    pub fn renumbered(&self, new: &impl Fn(usize) -> usize) -> AffineExpr {
        match self {
            AffineExpr::Variable(old) => AffineExpr::Variable(new(*old)),
            AffineExpr::Constant(_) => self.clone(),
            AffineExpr::Binary(operator, sides) => {
                sides[0].renumbered(new).combine(*operator, sides[1].renumbered(new))
            }
        }
    }

    /// Whether it only divides by positive constants, and so always has a value.
    pub fn is_total(&self) -> bool {
        match self {
            AffineExpr::Binary(AffineOperator::Add | AffineOperator::Mul, sides) => {
                sides.iter().all(AffineExpr::is_total)
            }
            AffineExpr::Binary(_, sides) => {
                sides[0].is_total() && matches!(sides[1], AffineExpr::Constant(1..))
            }
            _ => true,
        }
    }

    /// Appends the text that MLIR has for it.
    pub fn write(&self, out: &mut String, variable: Spell) {
        match self {
            AffineExpr::Variable(position) => variable(out, *position),
            AffineExpr::Constant(value) => _ = write!(out, "{value}"),
            AffineExpr::Binary(AffineOperator::Add, sides) => {
                let subtracted = sides[1].without_minus();
                sides[0].write(out, variable);
                out.push_str(if subtracted.is_some() { " - " } else { " + " });
                let term = subtracted.as_ref().unwrap_or(&sides[1]);
                let is_sum = matches!(term, AffineExpr::Binary(AffineOperator::Add, _));
                term.write_enclosed(out, variable, is_sum);
            }
            AffineExpr::Binary(AffineOperator::Mul, sides)
                if sides[1] == AffineExpr::Constant(-1) =>
            {
                out.push('-');
                sides[0].write_enclosed(
                    out,
                    variable,
                    !matches!(sides[0], AffineExpr::Variable(_)),
                );
            }
            AffineExpr::Binary(operator, sides) => {
                let is_compound = |side| matches!(side, &AffineExpr::Binary(..));
                sides[0].write_enclosed(out, variable, is_compound(&sides[0]));
                _ = write!(out, " {} ", operator.keyword());
                sides[1].write_enclosed(out, variable, is_compound(&sides[1]));
            }
        }
    }

    fn write_enclosed(&self, out: &mut String, variable: Spell, needs_parentheses: bool) {
        out.extend(needs_parentheses.then_some('('));
        self.write(out, variable);
        out.extend(needs_parentheses.then_some(')'));
    }

    /// The opposite of a term that has a negative factor.
    fn without_minus(&self) -> Option<AffineExpr> {
        match self {
            AffineExpr::Constant(value @ ..0) => value.checked_neg().map(AffineExpr::Constant),
            AffineExpr::Binary(AffineOperator::Mul, sides) => match &**sides {
                [term, AffineExpr::Constant(-1)] => Some(term.clone()),
                [term, factor @ AffineExpr::Constant(_)] => {
                    Some(term.clone().combine(AffineOperator::Mul, factor.without_minus()?))
                }
                _ => None,
            },
            _ => None,
        }
    }
}

impl fmt::Display for AffineMap {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let names = |letter, count| {
            (0..count).format_with(", ", move |n, f| f(&format_args!("{letter}{n}")))
        };
        write!(out, "affine_map<({})", names('d', self.dimensions))?;
        if self.symbols > 0 {
            write!(out, "[{}]", names('s', self.symbols))?;
        }
        let mut results = String::new();
        for result in &self.results {
            results.push_str(if results.is_empty() { "" } else { ", " });
            result.write(
                &mut results,
                &|out, position| match position.checked_sub(self.dimensions) {
                    Some(symbol) => _ = write!(out, "s{symbol}"),
                    None => _ = write!(out, "d{position}"),
                },
            );
        }
        write!(out, " -> ({results})>")
    }
}

impl fmt::Display for StridedLayout {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let spell = |number: &Option<i64>| number.map_or("?".to_owned(), |known| known.to_string());
        write!(out, "strided<[{}]", self.strides.iter().map(spell).format(", "))?;
        if self.offset != Some(0) {
            write!(out, ", offset: {}", spell(&self.offset))?;
        }
        out.write_str(">")
    }
}

#[cfg(test)]
mod tests {
    use crate::Source;
    use crate::text::{ParseOptions, parse_module};

    #[test]
    fn maps_and_layouts_print_as_they_were_read() {
        for text in [
            "affine_map<(d0, d1)[s0] -> (d0 + s0, -d1 + 5, (d0 + 1) * 2)>",
            "affine_map<(d0) -> (d0 floordiv 2 - d0 * 3 - d0 mod 2 - 4)>",
            "affine_map<(d0, d1) -> (d0 - (d1 + 2), -(d0 ceildiv 4))>",
            "strided<[6, ?], offset: ?>",
            "strided<[]>",
        ] {
            let source =
                Source::decode("", format!("module attributes {{a.b = {text}}} {{}}").into_bytes());
            let module = parse_module(&source, ParseOptions::ANY_DIALECT).unwrap();
            let attribute = module.ir.annotation(module.op, "a.b").unwrap();
            assert_eq!(module.ir.spell_attribute(attribute), text);
        }
    }
}
