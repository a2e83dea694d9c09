//! Functions of numbers. `toy.exp` becomes `math.exp` by its name, and that the C library's `exp`.

use ir_core::{Dialect, OpDef};

use super::arith::on_floats;
use super::forms::DOUBLES;

macro_rules! functions {
    ($($op:ident $name:literal $arity:literal $summary:literal;)*) => {
        pub static DIALECT: Dialect = Dialect::partial("math", &[$(&$op),*]);
        $(pub static $op: OpDef = on_floats($name, $summary, &[DOUBLES; $arity]);)*
    };
}

functions! {
    EXP "math.exp" 1 "e to the power of a number";
    LOG "math.log" 1 "the natural logarithm";
    SQRT "math.sqrt" 1 "the square root";
    TANH "math.tanh" 1 "the hyperbolic tangent";
    SIN "math.sin" 1 "the sine";
    COS "math.cos" 1 "the cosine";
    ERF "math.erf" 1 "the error function";
    FLOOR "math.floor" 1 "rounds down";
    ABSF "math.absf" 1 "the absolute value";
    POWF "math.powf" 2 "one number to the power of another";
    COPYSIGN "math.copysign" 2 "one number with the sign of another";
}

/// `exp` for `math.exp`, and `abs` for `math.absf`. `None` for an op of another dialect.
pub fn function_name(def: &OpDef) -> Option<&'static str> {
    match def.name.strip_prefix("math.")? {
        "absf" => Some("abs"),
        "powf" => Some("pow"),
        name => Some(name),
    }
}
