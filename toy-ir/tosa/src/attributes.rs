//! The attributes, each declared as a [`Form`](ir_core::Form).

use ir_core::Field::{self, Enum, EnumList, Integer};
use ir_core::Form::{OrderedRecord, Record, Single};
use ir_core::{ParametricDef, parametric};

pub static ALL: &[&ParametricDef] = &[
    &UNARY_QUANT,
    &CONV_QUANT,
    &MATMUL_QUANT,
    &PAD_QUANT,
    &PROFILE,
    &EXTENSION,
    &LEVEL,
    &SPECIFICATION_VERSION,
    &TARGET_ENV,
    &RESIZE_MODE,
    &NAN_MODE,
    &ROUNDING_MODE,
    &BLOCK_SIZE,
];

pub static UNARY_QUANT: ParametricDef =
    parametric!("tosa.unary_quant", Record(&[("input_zp", Integer), ("output_zp", Integer)]));
pub static CONV_QUANT: ParametricDef =
    parametric!("tosa.conv_quant", Record(&[("input_zp", Integer), ("weight_zp", Integer)]));
pub static MATMUL_QUANT: ParametricDef =
    parametric!("tosa.matmul_quant", Record(&[("a_zp", Integer), ("b_zp", Integer)]));
pub static PAD_QUANT: ParametricDef =
    parametric!("tosa.pad_quant", Record(&[("input_zp", Integer)]));

pub static PROFILE: ParametricDef = parametric!("tosa.prof", Single(Enum(PROFILES)));
pub static EXTENSION: ParametricDef = parametric!("tosa.ext", Single(Enum(EXTENSIONS)));
pub static LEVEL: ParametricDef = parametric!("tosa.level", Single(LEVELS));
pub static SPECIFICATION_VERSION: ParametricDef =
    parametric!("tosa.specification_version", Single(VERSIONS));
pub static TARGET_ENV: ParametricDef = parametric!(
    "tosa.target_env",
    OrderedRecord(&[
        ("specification_version", VERSIONS),
        ("level", LEVELS),
        ("profiles", EnumList(PROFILES)),
        ("extensions", EnumList(EXTENSIONS)),
    ])
);

pub static RESIZE_MODE: ParametricDef = parametric!("tosa.resize_mode", Single(RESIZE_MODES));
pub static NAN_MODE: ParametricDef = parametric!("tosa.nan_mode", Single(NAN_MODES));
pub static ROUNDING_MODE: ParametricDef = parametric!("tosa.rounding_mode", Single(ROUNDING_MODES));
pub static BLOCK_SIZE: ParametricDef = parametric!("tosa.block_size", Single(BLOCK_SIZES));

/// The properties whose values the custom form of an op writes as bare words.
pub(crate) static BARE_PROPERTIES: &[(&str, &ParametricDef, Field)] = &[
    ("mode", &RESIZE_MODE, RESIZE_MODES),
    ("nan_mode", &NAN_MODE, NAN_MODES),
    ("rounding_mode", &ROUNDING_MODE, ROUNDING_MODES),
    ("block_size", &BLOCK_SIZE, BLOCK_SIZES),
];

const PROFILES: &[&str] = &["none", "pro_int", "pro_fp"];
const EXTENSIONS: &[&str] = &[
    "none",
    "int16",
    "int4",
    "bf16",
    "fp8e4m3",
    "fp8e5m2",
    "fft",
    "variable",
    "controlflow",
    "doubleround",
    "inexactround",
    "dynamic",
    "mxfp",
    "int64",
    "shape",
    "mxfp_conv",
];
const LEVELS: Field = Enum(&["none", "8k"]);
const VERSIONS: Field = Enum(&["1.0", "1.1.draft"]);
const RESIZE_MODES: Field = Enum(&["NEAREST_NEIGHBOR", "BILINEAR"]);
const NAN_MODES: Field = Enum(&["PROPAGATE", "IGNORE"]);
const ROUNDING_MODES: Field = Enum(&["SINGLE_ROUND", "INEXACT_ROUND", "DOUBLE_ROUND"]);
const BLOCK_SIZES: Field = Enum(&["BLOCK_SIZE_1", "BLOCK_SIZE_32"]);
