//! `numpy.matmul`.

use ndarray::linalg::general_mat_mul;
use ndarray::{Array3, ArrayD, ArrayView2, ArrayViewD, ArrayViewMut2, Axis, Dimension, Ix2};

/// Gives one matrix for each of the batch, in row-major order.
pub fn matmul<'t>(mut left: ArrayViewD<'t, f64>, mut right: ArrayViewD<'t, f64>) -> ArrayD<f64> {
    if right.ndim() == 1 {
        right.insert_axis_inplace(Axis(1));
    }
    let rank = left.ndim().max(right.ndim());
    for side in [&mut left, &mut right] {
        (side.ndim()..rank).for_each(|_| side.insert_axis_inplace(Axis(0)));
    }
    let extents = left.shape().iter().zip(right.shape()).map(|(&left, &right)| left.max(right));
    let batch: Vec<usize> = extents.take(rank - 2).collect();
    let (rows, columns) = (left.shape()[rank - 2], right.shape()[rank - 1]);
    let mut products = Array3::zeros((batch.iter().product(), rows, columns));
    for (at, product) in ndarray::indices(batch).into_iter().zip(products.outer_iter_mut()) {
        multiply(
            matrix_at(left.clone(), at.slice()),
            matrix_at(right.clone(), at.slice()),
            product,
        );
    }
    products.into_dyn()
}

/// A batch dimension of extent 1 is repeated.
fn matrix_at<'t>(mut batch: ArrayViewD<'t, f64>, at: &[usize]) -> ArrayView2<'t, f64> {
    for &index in at {
        batch.index_axis_inplace(Axis(0), index % batch.shape()[0]);
    }
    batch.into_dimensionality::<Ix2>().expect("two dimensions are left")
}

/// The general product copies both sides into blocks, which a single row or column cannot repay.
fn multiply(left: ArrayView2<f64>, right: ArrayView2<f64>, mut product: ArrayViewMut2<f64>) {
    if right.ncols() == 1 {
        product.column_mut(0).assign(&left.dot(&right.column(0)));
    } else if left.nrows() == 1 {
        let mut sum = product.row_mut(0);
        left.iter().zip(right.rows()).for_each(|(&factor, row)| sum.scaled_add(factor, &row));
    } else {
        general_mat_mul(1.0, &left, &right, 0.0, &mut product);
    }
}
