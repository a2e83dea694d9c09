//! The two ways in which tensors are printed.

use std::fmt::Write;

use ndarray::ArrayViewD;

/// As the tutorial prints: C's `"%f "`, and a newline after each step of all dimensions but the last.
pub fn write_tensor(tensor: ArrayViewD<f64>, text: &mut String) {
    if tensor.ndim() > 1 {
        for part in tensor.outer_iter() {
            write_tensor(part, text);
            text.push('\n');
        }
        return;
    }
    for element in tensor {
        _ = if element.is_nan() { write!(text, "nan ") } else { write!(text, "{element:.6} ") };
    }
}

/// C's `%.8g`, except that every NaN is `nan`.
pub fn general(number: f64) -> String {
    const DIGITS: i32 = 8;
    let scientific = format!("{number:.*e}", DIGITS as usize - 1);
    let Some((digits, exponent)) = scientific.split_once('e') else {
        return scientific.to_lowercase();
    };
    let trimmed = |digits: &str| match digits.contains('.') {
        true => digits.trim_end_matches('0').trim_end_matches('.').to_owned(),
        false => digits.to_owned(),
    };
    match exponent.parse().unwrap_or_default() {
        exponent @ -4..DIGITS => trimmed(&format!("{number:.*}", (DIGITS - 1 - exponent) as usize)),
        exponent => format!("{}e{exponent:+03}", trimmed(digits)),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn general_is_as_in_c() {
        let numbers = [0.0, -0.0, 100.0, 0.0001, 1e-5, 99999999.0, 99999999.5, 1e300, 2.0 / 3.0];
        let wanted = "0 -0 100 0.0001 1e-05 99999999 1e+08 1e+300 0.66666667";
        assert_eq!(numbers.map(super::general).join(" "), wanted);
        assert_eq!([-f64::INFINITY, -f64::NAN].map(super::general), ["-inf", "nan"]);
    }
}
