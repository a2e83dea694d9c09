//! The interpreter's tensors, which share their elements until one of them changes.

use ir_core::{Attribute, Ir, Mismatch, Shape};
use ndarray::{ArcArray, IxDyn, Order};
use smallvec::SmallVec;

pub type Tensor = ArcArray<f64, IxDyn>;

/// Fails if there are not enough addresses for the elements, as on a 32-bit machine.
pub fn dimensions(shape: &[u64]) -> Result<IxDyn, Mismatch> {
    let bytes = shape.iter().try_fold(size_of::<f64>() as u64, |size, &n| size.checked_mul(n));
    if bytes.is_none_or(|bytes| isize::try_from(bytes).is_err()) {
        return Err(Mismatch::new("out of memory"));
    }
    Ok(IxDyn(&shape.iter().map(|&extent| extent as usize).collect::<SmallVec<_, 4>>()))
}

pub fn shape_of(tensor: &Tensor) -> Shape {
    tensor.shape().iter().map(|&extent| extent as u64).collect()
}

/// `elements` are all of them in row-major order, or one to repeat.
pub fn filled(shape: IxDyn, elements: Vec<f64>) -> Tensor {
    match elements[..] {
        [only] => Tensor::from_elem(shape, only),
        _ => Tensor::from_shape_vec(shape, elements).expect("the elements fill the shape"),
    }
}

/// `value` is a dense attribute.
pub fn of_attribute(ir: &Ir, value: Attribute) -> Result<Tensor, Mismatch> {
    let (ty, elements) = ir.as_dense(value).expect("a verified constant is dense");
    Ok(filled(dimensions(ir.shape(ty).unwrap_or_default())?, ir.numbers(elements).collect()))
}

pub fn reshaped(tensor: Tensor, shape: IxDyn) -> Tensor {
    if tensor.len() == 1 {
        return filled(shape, vec![only_element(&tensor)]);
    }
    tensor.into_shape_clone((shape, Order::RowMajor)).expect("the shape has as many elements")
}

pub fn only_element(tensor: &Tensor) -> f64 {
    *tensor.first().expect("no tensor is empty")
}
