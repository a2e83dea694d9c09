//! What the specification demands of shapes, but MLIR's verifiers leave out. A module that MLIR
//! wrote must still be read, so only `tosa-validate` asks for these.

use ir_core::Extent::Fixed;
use ir_core::Verdict;

use super::common::{broadcast, extents_of, output_fits, spell, unify};
use crate::checked::Checked;
use crate::ops::{MATMUL, MUL, REVERSE, SLICE};

pub fn strictly(op: Checked) -> Verdict {
    match op.ir.def(op.op) {
        def if *def == MUL => output_fits(op, broadcast(op, 2)?),
        def if *def == MATMUL => matmul(op),
        def if *def == REVERSE => output_fits(op, op.input(0).extents),
        def if *def == SLICE => slice(op),
        _ => Ok(()),
    }
}

fn matmul(op: Checked) -> Verdict {
    let (left @ [_, rows, _], right @ [.., columns]) = (extents_of(op, 0), extents_of::<3>(op, 1));
    let Some(shared) = unify(&[left[0], left[2]], &right[..2]) else {
        let error = op.error(format!("cannot multiply {} by {}", spell(&left), spell(&right)));
        return Err(error.help("the shapes must be NxHxC and NxCxW"));
    };
    output_fits(op, Some([shared[0], rows, columns].into()))
}

fn slice(op: Checked) -> Verdict {
    let Some(extents) = op.input(0).extents else { return Ok(()) };
    // A splat has one number.
    let numbers = |index| -> Option<Vec<i64>> {
        Some(
            op.ir
                .dense_integers(op.constant(index)?)?
                .into_iter()
                .cycle()
                .take(extents.len())
                .collect(),
        )
    };
    let (Some(starts), Some(lengths)) = (numbers(1), numbers(2)) else { return Ok(()) };
    for ((&start, &length), extent) in starts.iter().zip(&lengths).zip(&extents) {
        let end = start.saturating_add(length) as u64;
        op.require(
            start >= 0 && length > 0 && extent.fixed().is_none_or(|extent| end <= extent),
            || format!("cannot take {length} from position {start} of the extent {extent}"),
        )?;
    }
    output_fits(op, Some(lengths.iter().map(|&length| Fixed(length as u64)).collect()))
}
