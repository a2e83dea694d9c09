//! How Toy says what Python and NumPy have names for.

pub fn for_variable(name: &str) -> Option<&'static str> {
    Some(match name {
        "True" | "False" | "true" | "false" => "a condition is a number: 1 or 0",
        "break" | "continue" => {
            "a loop cannot be left early; put the test into a `while` or an `if`"
        }
        "None" | "newaxis" => "`reshape(a, [-1, 1])` adds a dimension",
        "np" | "numpy" | "math" => "the functions are built in: `exp(a)`",
        "pi" => "define it: `var pi = 3.141592653589793;`",
        "inf" | "nan" => "infinity is `1 / 0`, and NaN is `0 / 0`",
        _ => return None,
    })
}

pub fn for_function(name: &str) -> Option<&'static str> {
    Some(match name {
        "len" => "the first extent is `shape(a)[0]`",
        "arange" => "write `range(n)` or `range(a, b)`",
        "ones" | "full" => "write `zeros([2, 3]) + 1`",
        "zeros_like" | "ones_like" => "write `zeros(shape(a))`",
        "eye" | "identity" => "write `range(n) == reshape(range(n), [n, 1])`",
        "mean" => "write `sum(a) / size(a)`",
        "dot" => "write `a @ b`",
        "power" => "write `pow(a, b)`",
        "concatenate" | "hstack" | "vstack" => "write `concat(a, b, axis)`",
        "stack" | "array" => "write `[a, b]`",
        "flatten" | "ravel" => "write `reshape(a, -1)`",
        "int" | "round" | "ceil" => "`floor(x)` rounds down, and `floor(x + 0.5)` to the nearest",
        "rand" => "write `random([2, 3], seed)`",
        "all" | "any" => "write `min(a != 0)` for all, and `max(a != 0)` for any",
        "if" | "while" => "a block in braces must follow the condition",
        "not" => "the opposite of a condition is `a == 0`",
        _ => return None,
    })
}

pub fn for_attribute(name: &str) -> Option<&'static str> {
    Some(match name {
        "T" => "write `transpose(a)`",
        "shape" => "write `shape(a)`",
        "size" | "length" => "write `size(a)`",
        "ndim" => "write `size(shape(a))`",
        _ => return None,
    })
}
