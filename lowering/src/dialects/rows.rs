//! One op, which only the listings of earlier versions hold. It is read and run, but never made.

use ir_core::function::{self, Signature};
use ir_core::{
    AttributeData, Constraint, Dialect, Ir, Op, OpDef, OpView, Property, SymbolUse, Type, Verdict,
};
use itertools::Itertools;

use super::{func, memref};

pub static DIALECT: Dialect = Dialect { ops: &[&CALL], ..Dialect::named("rows") };

/// The blocks may be taken in any order, or at once. If `rows` does not divide the buffers, a last
/// block ends where they do, and repeats some rows. The callee neither keeps nor frees a buffer.
pub static CALL: OpDef = OpDef {
    summary: "calls a function for each block of rows of the operands that are `moving`",
    more_operands: Some(Constraint::ANY),
    properties: &[
        function::CALLEE,
        Property::integer("rows").required_in_dictionary(),
        Property::new("moving", "an `array<i64>`", |data| {
            matches!(data, AttributeData::Integers { element: Type::I64, .. })
        })
        .required_in_dictionary(),
    ],
    syntax: Some(function::CALL_SYNTAX),
    verify: Some(|ir, op| {
        let fits = ir.view::<Blocks>(op).is_some();
        ir.require(op, fits, "the moving operands must be buffers of one height, at least `rows`")
    }),
    symbol_use: Some(SymbolUse {
        property: "callee",
        kind: "function",
        target: &func::FUNC,
        verify: verify_callee,
    }),
    ..OpDef::named("rows.call")
};

pub struct Blocks {
    /// In one block.
    pub rows: u64,
    pub all_rows: u64,
    /// For each operand, how many elements further on its next row is. 0 if it does not move.
    pub strides: Vec<u64>,
}

impl OpView for Blocks {
    fn of(ir: &Ir, op: Op) -> Option<Blocks> {
        let moving = ir.as_integers(ir.property(op, "moving").filter(|_| ir.is(op, &CALL))?)?;
        let types = ir.operand_types(op).collect_vec();
        let mut heights = Vec::new();
        let mut strides = vec![0; types.len()];
        for index in moving.iter().map(|&index| index as usize) {
            let ty = *types.get(index).filter(|&&ty| (memref::NUMBERS.accepts)(ir, ty))?;
            let (&height, row) = ir.shape(ty)?.split_first()?;
            strides[index] = row.iter().product();
            heights.push(height);
        }
        let rows = ir.integer_property(op, "rows")? as u64;
        let all_rows = heights.into_iter().all_equal_value().ok()?;
        (1..=all_rows).contains(&rows).then_some(Blocks { rows, all_rows, strides })
    }
}

impl Blocks {
    pub fn count(&self) -> u64 {
        self.all_rows.div_ceil(self.rows)
    }
}

fn verify_callee(ir: &Ir, call: Op, callee: Op) -> Verdict {
    let Some(blocks) = ir.view::<Blocks>(call) else { return Ok(()) };
    let Some(Signature { inputs, results, .. }) = Signature::of(ir, callee) else { return Ok(()) };
    let fits = |((passed, &stride), &taken): ((Type, &u64), &Type)| match ir.shape(passed) {
        Some([_, row @ ..]) if stride > 0 => {
            (memref::NUMBERS.accepts)(ir, taken)
                && ir.shape(taken).and_then(<[u64]>::split_first) == Some((&blocks.rows, row))
        }
        _ => passed == taken,
    };
    let mut pairs = ir.operand_types(call).zip(&blocks.strides).zip(&inputs);
    if results.is_empty() && inputs.len() == blocks.strides.len() && pairs.all(fits) {
        return Ok(());
    }
    let message = "the callee must take a block of each moving operand and the others as they are, \
                   and return nothing";
    Err(ir.error(call, message).label(ir.span(callee), "defined here"))
}
