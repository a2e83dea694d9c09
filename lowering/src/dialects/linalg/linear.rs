//! Subscripts that are sums of multiples of loop counters, in a form in which equal means equal.

use std::ops::{Add, Mul};

use ir_core::{AffineExpr, AffineOperator, Builder, Value};
use itertools::Itertools;
use smallvec::SmallVec;
use toy_source::limits;

use crate::dialects::arith;
use crate::dialects::layout::row_major;

/// `2 * d0 - d1 + 5`. A loop is named by its *level*, which is 0 for the outermost.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Linear {
    /// Levels in ascending order, each with a factor that is not 0.
    terms: SmallVec<(usize, i64), 1>,
    pub constant: i64,
}

impl Linear {
    pub fn counter(level: usize) -> Linear {
        Linear { terms: [(level, 1)].into(), constant: 0 }
    }

    pub fn constant(constant: i64) -> Linear {
        Linear { terms: SmallVec::new(), constant }
    }

    /// The iteration's position in row-major order, in loops of these extents.
    pub fn position_in(extents: &[u64]) -> Linear {
        let strides = row_major(extents).into_iter().enumerate();
        strides
            .fold(Linear::default(), |sum, (level, stride)| sum + Linear::counter(level) * stride)
    }

    /// `None` if it divides, multiplies counters, or has numbers that no subscript could.
    pub fn from_affine(expression: &AffineExpr) -> Option<Linear> {
        let linear = match expression {
            AffineExpr::Variable(level) => return Some(Linear::counter(*level)),
            AffineExpr::Constant(constant) => Linear::constant(*constant),
            AffineExpr::Binary(operator, sides) => {
                let (left, right) =
                    (Linear::from_affine(&sides[0])?, Linear::from_affine(&sides[1])?);
                match (operator, left.as_constant(), right.as_constant()) {
                    (AffineOperator::Add, ..) => left + right,
                    (AffineOperator::Mul, _, Some(factor)) => left * factor,
                    (AffineOperator::Mul, Some(factor), _) => right * factor,
                    _ => return None,
                }
            }
        };
        let mut numbers = linear.terms().map(|(_, factor)| factor).chain([linear.constant]);
        let is_modest = numbers.all(|number| number.unsigned_abs() <= limits::ELEMENTS);
        drop(numbers);
        is_modest.then_some(linear)
    }

    pub fn to_affine(&self) -> AffineExpr {
        let terms = self.terms().map(|(level, factor)| match factor {
            1 => AffineExpr::Variable(level),
            _ => AffineExpr::Variable(level)
                .combine(AffineOperator::Mul, AffineExpr::Constant(factor)),
        });
        let terms =
            terms.chain((self.constant != 0).then_some(AffineExpr::Constant(self.constant)));
        terms
            .reduce(|sum, term| sum.combine(AffineOperator::Add, term))
            .unwrap_or(AffineExpr::Constant(0))
    }

    pub fn terms(&self) -> impl Iterator<Item = (usize, i64)> + Clone {
        self.terms.iter().copied()
    }

    pub fn factor(&self, level: usize) -> i64 {
        self.terms().find(|&(own, _)| own == level).map_or(0, |(_, factor)| factor)
    }

    pub fn as_constant(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.constant)
    }

    /// The level, if this is just a counter.
    pub fn as_counter(&self) -> Option<usize> {
        match (&self.terms[..], self.constant) {
            (&[(level, 1)], 0) => Some(level),
            _ => None,
        }
    }

    /// With `counters[n]` in place of the counter of level `n`. This composes index maps.
    pub fn substitute(&self, counters: &[Linear]) -> Linear {
        self.terms().fold(Linear::constant(self.constant), |sum, (level, factor)| {
            sum + counters[level].clone() * factor
        })
    }

    /// The least and the greatest value, when each counter runs from 0 to before its extent.
    pub fn extremes(&self, extent: impl Fn(usize) -> u64) -> [i64; 2] {
        self.terms().fold([self.constant; 2], |[least, greatest], (level, factor)| {
            let last = factor.saturating_mul(i64::try_from(extent(level) - 1).unwrap_or(i64::MAX));
            [least.saturating_add(last.min(0)), greatest.saturating_add(last.max(0))]
        })
    }

    /// Inserts the arithmetic. `counter` gives the value of each level's.
    pub fn evaluate(
        &self,
        builder: &mut Builder,
        mut counter: impl FnMut(&mut Builder, usize) -> Value,
    ) -> Value {
        let (mut terms, mut constant) = (SmallVec::<Value, 4>::new(), self.constant);
        for (level, factor) in self.terms() {
            let counter = counter(builder, level);
            match (arith::as_integer(builder, counter), factor) {
                (Some(known), _) => constant += known * factor,
                (None, 1) => terms.push(counter),
                (None, _) => {
                    let factor = arith::index(builder, factor);
                    terms.push(arith::apply(builder, &arith::MULI, &[counter, factor]));
                }
            }
        }
        if constant != 0 || terms.is_empty() {
            terms.push(arith::index(builder, constant));
        }
        terms
            .into_iter()
            .reduce(|sum, term| arith::apply(builder, &arith::ADDI, &[sum, term]))
            .expect("it has a term")
    }
}

impl Add for Linear {
    type Output = Linear;

    fn add(self, other: Linear) -> Linear {
        let merged = self.terms().merge(other.terms());
        let terms = merged.coalesce(|a, b| {
            if a.0 == b.0 { Ok((a.0, a.1.saturating_add(b.1))) } else { Err((a, b)) }
        });
        Linear {
            terms: terms.filter(|&(_, factor)| factor != 0).collect(),
            constant: self.constant.saturating_add(other.constant),
        }
    }
}

impl Add<i64> for Linear {
    type Output = Linear;

    fn add(self, constant: i64) -> Linear {
        Linear { constant: self.constant.saturating_add(constant), ..self }
    }
}

impl Mul<i64> for Linear {
    type Output = Linear;

    fn mul(self, by: i64) -> Linear {
        let terms = self
            .terms()
            .filter(|_| by != 0)
            .map(|(level, factor)| (level, factor.saturating_mul(by)));
        Linear { terms: terms.collect(), constant: self.constant.saturating_mul(by) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reversing_twice_is_the_counter() {
        let reversed = Linear::counter(0) * -1 + 5;
        assert_eq!(reversed.substitute(std::slice::from_ref(&reversed)).as_counter(), Some(0));
        assert_eq!(reversed.extremes(|_| 6), [0, 5]);
    }

    #[test]
    fn terms_cancel_and_keep_one_order() {
        let [i, j] = [0, 1].map(Linear::counter);
        assert_eq!(j.clone() + i.clone(), i.clone() + j.clone());
        assert_eq!((i.clone() + j + i * -1).as_counter(), Some(1));
    }

    #[test]
    fn it_survives_an_affine_map() {
        let linear = Linear::counter(2) * -3 + Linear::counter(0) + 7;
        assert_eq!(Linear::from_affine(&linear.to_affine()), Some(linear));
    }
}
