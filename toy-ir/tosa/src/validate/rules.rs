//! The element types that the specification gives each op, and what a target needs for them.

use std::ops::Range;

use ir_core::OpDef;

use crate::ops::*;

pub struct Rule {
    pub ops: &'static [&'static OpDef],
    /// The operands whose types choose a row. Those after them are zero points, shifts or shapes.
    pub inputs: Range<usize>,
    pub rows: &'static [&'static [Row]],
}

/// The elements of the inputs and then of the result, or just one if they are all alike.
pub type Row = (&'static [&'static str], Needs);

#[derive(Clone, Copy)]
pub struct Needs {
    /// Any one of these.
    pub profiles: &'static [&'static str],
    /// All of these.
    pub extensions: &'static [&'static str],
    pub draft_version: bool,
}

pub static RULES: &[Rule] = &[
    Rule { ops: &[&ADD, &SUB], inputs: 0..2, rows: &[FLOATS, &[(&["i32"], EITHER), I64]] },
    Rule { ops: &[&MAXIMUM, &MINIMUM], inputs: 0..2, rows: &[FLOATS, WIDE_INTEGERS] },
    Rule { ops: &[&MUL], inputs: 0..2, rows: &[FLOATS, INTEGER_PRODUCTS] },
    Rule {
        ops: &[&EXP, &LOG, &TANH, &RECIPROCAL, &RSQRT, &FLOOR, &SIN, &COS, &ERF],
        inputs: 0..1,
        rows: &[FLOATS],
    },
    Rule { ops: &[&ABS, &REDUCE_SUM], inputs: 0..1, rows: &[FLOATS, WIDE_INTEGERS] },
    Rule {
        ops: &[&NEGATE, &REDUCE_MAX, &REDUCE_MIN],
        inputs: 0..1,
        rows: &[FLOATS, NARROW_INTEGERS, WIDE_INTEGERS],
    },
    Rule {
        ops: &[&RESHAPE, &TRANSPOSE, &SLICE, &REVERSE],
        inputs: 0..1,
        rows: &[FLOATS, SMALL_FLOATS, BOOL, NARROW_INTEGERS, WIDE_INTEGERS],
    },
    Rule {
        ops: &[&CONCAT],
        inputs: 0..1,
        rows: &[FLOATS, SMALL_FLOATS, BOOL, &[(&["i8"], INT), (&["i16"], INT16)], WIDE_INTEGERS],
    },
    Rule { ops: &[&POW], inputs: 0..2, rows: &[FLOATS] },
    Rule { ops: &[&EQUAL, &GREATER, &GREATER_EQUAL], inputs: 0..2, rows: &[COMPARISONS] },
    Rule { ops: &[&SELECT], inputs: 1..3, rows: &[FLOATS, BOOL, NARROW_INTEGERS, WIDE_INTEGERS] },
    Rule { ops: &[&GATHER], inputs: 0..2, rows: &[GATHERS] },
    Rule { ops: &[&CAST], inputs: 0..1, rows: &[CASTS] },
    Rule { ops: &[&MATMUL], inputs: 0..2, rows: &[MATRIX_PRODUCTS] },
    Rule { ops: &[&ARGMAX], inputs: 0..1, rows: &[POSITIONS] },
    Rule { ops: &[&CONST], inputs: 0..0, rows: &[FLOATS, SMALL_FLOATS, OTHER_CONSTANTS] },
];

const FLOATS: &[Row] = &[(&["f16"], FP), (&["f32"], FP), (&["bf16"], BF16)];
const SMALL_FLOATS: &[Row] = &[(&["f8E4M3FN"], E4M3), (&["f8E5M2"], E5M2)];
const NARROW_INTEGERS: &[Row] = &[(&["i8"], INT), (&["i16"], INT)];
const WIDE_INTEGERS: &[Row] = &[(&["i32"], INT), I64];
const BOOL: &[Row] = &[(&["i1"], EITHER)];
const I64: Row = (&["i64"], INT64);

const INTEGER_PRODUCTS: &[Row] =
    &[(&["i8", "i8", "i32"], INT), (&["i16", "i16", "i32"], INT), (&["i32"], EITHER), I64];

const MATRIX_PRODUCTS: &[Row] = &[
    (&["i8", "i8", "i32"], INT),
    (&["i16", "i16", "i48"], INT16),
    (&["f16"], FP),
    (&["f16", "f16", "f32"], FP),
    (&["f32"], FP),
    (&["bf16", "bf16", "f32"], BF16),
    (&["f8E4M3FN", "f8E4M3FN", "f16"], E4M3),
    (&["f8E4M3FN", "f8E4M3FN", "f32"], E4M3.in_draft()),
    (&["f8E5M2", "f8E5M2", "f16"], E5M2),
    (&["f8E5M2", "f8E5M2", "f32"], E5M2.in_draft()),
    (&["f8E4M3FN", "f8E5M2", "f16"], BOTH_FP8),
    (&["f8E4M3FN", "f8E5M2", "f32"], BOTH_FP8),
    (&["f8E5M2", "f8E4M3FN", "f16"], BOTH_FP8),
    (&["f8E5M2", "f8E4M3FN", "f32"], BOTH_FP8),
];

const POSITIONS: &[Row] = &[
    (&["i8", "i32"], INT),
    (&["i16", "i32"], INT16),
    (&["f16", "i32"], FP),
    (&["f32", "i32"], FP),
    (&["bf16", "i32"], BF16),
    (&["f8E4M3FN", "i32"], E4M3),
    (&["f8E5M2", "i32"], E5M2),
    (&["i8", "i64"], INT64),
    (&["i16", "i64"], INT64),
    (&["i32", "i64"], INT64),
    I64,
    (&["f16", "i64"], INT64),
    (&["f32", "i64"], INT64),
    (&["bf16", "i64"], BF16.with(&["bf16", "int64"]).in_draft()),
    (&["f8E4M3FN", "i64"], E4M3.with(&["fp8e4m3", "int64"]).in_draft()),
    (&["f8E5M2", "i64"], E5M2.with(&["fp8e5m2", "int64"]).in_draft()),
];

const COMPARISONS: &[Row] = &[
    (&["i32", "i32", "i1"], INT),
    (&["i64", "i64", "i1"], INT64),
    (&["f16", "f16", "i1"], FP),
    (&["f32", "f32", "i1"], FP),
    (&["bf16", "bf16", "i1"], BF16),
];

const GATHERS: &[Row] = &[
    (&["i8", "i32", "i8"], INT),
    (&["i16", "i32", "i16"], INT),
    (&["i32", "i32", "i32"], INT),
    (&["f16", "i32", "f16"], FP),
    (&["f32", "i32", "f32"], FP),
    (&["bf16", "i32", "bf16"], BF16),
    (&["f8E4M3FN", "i32", "f8E4M3FN"], E4M3),
    (&["f8E5M2", "i32", "f8E5M2"], E5M2),
    (&["i8", "i64", "i8"], INT64),
    (&["i16", "i64", "i16"], INT64),
    (&["i32", "i64", "i32"], INT64),
    (&["i64", "i64", "i64"], INT64),
    (&["f16", "i64", "f16"], INT64),
    (&["f32", "i64", "f32"], INT64),
    (&["bf16", "i64", "bf16"], BF16.with(&["bf16", "int64"]).in_draft()),
    (&["f8E4M3FN", "i64", "f8E4M3FN"], E4M3.with(&["fp8e4m3", "int64"]).in_draft()),
    (&["f8E5M2", "i64", "f8E5M2"], E5M2.with(&["fp8e5m2", "int64"]).in_draft()),
];

/// A row for each direction between a type on the left and one on the right.
macro_rules! both_ways {
    ($($left:literal: $($right:literal)* => $needs:expr;)*) => {
        &[$($((&[$left, $right], $needs), (&[$right, $left], $needs),)*)*]
    };
}

const CASTS: &[Row] = both_ways! {
    "i1": "i8" "i16" "i32" => INT;
    "i8": "i16" "i32" => INT;
    "i16": "i32" => INT;
    "i64": "i32" => INT64;
    "f16": "i8" "i16" "i32" "f32" => FP;
    "f32": "i8" "i16" "i32" => FP;
    "bf16": "i8" "i16" "i32" "f32" => BF16;
    "f8E4M3FN": "f16" "f32" => E4M3;
    "f8E5M2": "f16" "f32" => E5M2;
    "f8E4M3FN": "bf16" => FP.with(&["bf16", "fp8e4m3"]);
    "f8E5M2": "bf16" => FP.with(&["bf16", "fp8e5m2"]);
};

const OTHER_CONSTANTS: &[Row] = &[
    (&["i1"], EITHER),
    (&["i4"], INT.with(&["int4"])),
    (&["i8"], EITHER),
    (&["i16"], EITHER),
    (&["i32"], EITHER),
    (&["i48"], INT16),
    I64,
    (&["f8E8M0FNU"], MXFP),
    (&["f6E3M2FN"], MXFP),
    (&["f6E2M3FN"], MXFP),
    (&["f4E2M1FN"], MXFP),
    (&["!tosa.mxint8"], MXFP),
];

const EITHER: Needs =
    Needs { profiles: &["pro_int", "pro_fp"], extensions: &[], draft_version: false };
const INT: Needs = Needs { profiles: &["pro_int"], ..EITHER };
const FP: Needs = Needs { profiles: &["pro_fp"], ..EITHER };
const INT16: Needs = INT.with(&["int16"]);
const INT64: Needs = EITHER.with(&["int64"]).in_draft();
const BF16: Needs = FP.with(&["bf16"]);
const E4M3: Needs = FP.with(&["fp8e4m3"]);
const E5M2: Needs = FP.with(&["fp8e5m2"]);
const BOTH_FP8: Needs = FP.with(&["fp8e4m3", "fp8e5m2"]).in_draft();
const MXFP: Needs = FP.with(&["mxfp"]).in_draft();

impl Needs {
    const fn with(self, extensions: &'static [&'static str]) -> Needs {
        Needs { extensions, ..self }
    }

    const fn in_draft(self) -> Needs {
        Needs { draft_version: true, ..self }
    }
}
