//! The interpreter's tensors, which find every element by its subscripts.

use std::fmt::Write;

pub struct Tensor {
    pub shape: Vec<usize>,
    /// In row-major order.
    pub elements: Vec<f64>,
}

impl Tensor {
    /// `elements` are all of them, or one to repeat.
    pub(super) fn filled(shape: &[u64], elements: &[f64]) -> Tensor {
        let shape: Vec<usize> = shape.iter().map(|&extent| extent as usize).collect();
        let elements = elements.iter().copied().cycle().take(shape.iter().product()).collect();
        Tensor { shape, elements }
    }

    pub(super) fn map(&self, function: fn(f64) -> f64) -> Tensor {
        Tensor::from_subscripts(self.shape.clone(), |at| function(self.get(at)))
    }

    pub(super) fn combine(&self, other: &Tensor, operator: fn(f64, f64) -> f64) -> Tensor {
        let extent =
            |tensor: &Tensor, back| tensor.shape.iter().rev().nth(back).copied().unwrap_or(1);
        let rank = self.shape.len().max(other.shape.len());
        let shape = (0..rank).rev().map(|back| extent(self, back).max(extent(other, back)));
        Tensor::from_subscripts(shape.collect(), |at| operator(self.get(at), other.get(at)))
    }

    pub(super) fn transposed(&self) -> Tensor {
        let reversed = |list: &[usize]| list.iter().rev().copied().collect::<Vec<_>>();
        Tensor::from_subscripts(reversed(&self.shape), |at| self.get(&reversed(at)))
    }

    pub(super) fn reduce(
        &self,
        axis: Option<i64>,
        start: f64,
        operator: fn(f64, f64) -> f64,
    ) -> Tensor {
        let Some(axis) = axis else {
            let all = self.elements.iter().copied().fold(start, operator);
            return Tensor::filled(&[], &[all]);
        };
        let axis = axis.rem_euclid(self.shape.len() as i64) as usize;
        let mut shape = self.shape.clone();
        let length = std::mem::replace(&mut shape[axis], 1);
        Tensor::from_subscripts(shape, |at| {
            let mut at = at.to_vec();
            (0..length).fold(start, |so_far, index| {
                at[axis] = index;
                operator(so_far, self.get(&at))
            })
        })
    }

    pub(super) fn product(&self, other: &Tensor) -> Tensor {
        Tensor::from_subscripts(vec![self.shape[0], other.shape[1]], |at| {
            let terms = (0..self.shape[1]).map(|k| self.get(&[at[0], k]) * other.get(&[k, at[1]]));
            terms.fold(0.0, |sum, term| sum + term)
        })
    }

    pub(super) fn print(&self, output: &mut String) {
        print(&self.shape, &self.elements, output);
    }

    fn from_subscripts(shape: Vec<usize>, element: impl Fn(&[usize]) -> f64) -> Tensor {
        let mut at = vec![0; shape.len()];
        let elements = (0..shape.iter().product()).map(|mut position| {
            for (index, extent) in at.iter_mut().zip(&shape).rev() {
                *index = position % extent;
                position /= extent;
            }
            element(&at)
        });
        Tensor { elements: elements.collect(), shape }
    }

    /// Broadcasts: subscripts that the tensor has no room for are ignored.
    fn get(&self, at: &[usize]) -> f64 {
        let subscripts = at[at.len() - self.shape.len()..].iter().zip(&self.shape);
        let position =
            subscripts.fold(0, |position, (index, extent)| position * extent + index % extent);
        self.elements[position]
    }
}

fn print(shape: &[usize], elements: &[f64], output: &mut String) {
    if let [extent, inner @ ..] = shape
        && !inner.is_empty()
    {
        for part in elements.chunks(elements.len() / extent) {
            print(inner, part, output);
            output.push('\n');
        }
        return;
    }
    for element in elements {
        _ = if element.is_nan() { write!(output, "nan ") } else { write!(output, "{element:.6} ") };
    }
}
