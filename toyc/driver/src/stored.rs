//! A tensor in a file, as the compiler and the interpreter want it.

use toy_formats::{Error, Float};
use toy_ir::{NarrowFloat, StoredTensor, Tensor};

/// `name` is the one that the tensor has in an archive.
pub fn describe_stored(tensor: &toy_formats::Tensor, name: Option<&str>) -> StoredTensor {
    // An executable takes a .npy file of any type, so nothing may be assumed of that.
    let stored = name.and(match tensor.narrowest() {
        Float::F64 => None,
        Float::F32 => Some(NarrowFloat::F32),
        Float::F16 => Some(NarrowFloat::F16),
        Float::BF16 => Some(NarrowFloat::Bf16),
    });
    StoredTensor { shape: tensor.shape.clone(), stored }
}

pub fn read_stored(tensor: &toy_formats::Tensor) -> Result<Tensor, Error> {
    let shape = Vec::from_iter(tensor.shape.iter().map(|&extent| extent as usize));
    Ok(Tensor::from_shape_vec(shape, tensor.to_vec()?).expect("the numbers fill the shape"))
}
