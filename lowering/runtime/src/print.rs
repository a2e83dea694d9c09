//! Prints a tensor with the bytes that `printf("%f ")` gives, several times as fast.

use std::io::Write;

use crate::stdio;

const BUFFER_BYTES: usize = 64 << 10;

pub fn print(numbers: &[f64], shape: &[u64]) {
    let mut text = Vec::new();
    print_part(numbers, shape, &mut text);
    stdio::write(&text);
}

fn print_part(numbers: &[f64], shape: &[u64], text: &mut Vec<u8>) {
    if let [extent, inner @ ..] = shape
        && !inner.is_empty()
    {
        let length = numbers.len() / (*extent).max(1) as usize;
        for index in 0..*extent as usize {
            print_part(&numbers[index * length..][..length], inner, text);
            text.push(b'\n');
        }
        return;
    }
    for &number in numbers {
        push_number(number, text);
        if text.len() >= BUFFER_BYTES {
            stdio::write(text);
            text.clear();
        }
    }
}

fn push_number(number: f64, text: &mut Vec<u8>) {
    const DECIMALS: usize = 6;
    let Some(mut rest) = millionths(number.abs()) else {
        _ = if number.is_nan() {
            write!(text, "nan ")
        } else {
            write!(text, "{number:.DECIMALS$} ")
        };
        return;
    };
    // The digits are written backwards, from the space at the end.
    let mut digits = [b' '; 24];
    let point = digits.len() - DECIMALS - 2;
    let mut start = digits.len() - 1;
    while start >= point || rest > 0 {
        start -= 1;
        if start == point {
            digits[start] = b'.';
        } else {
            digits[start] = b'0' + (rest % 10) as u8;
            rest /= 10;
        }
    }
    if number.is_sign_negative() {
        text.push(b'-');
    }
    text.extend_from_slice(&digits[start..]);
}

/// The nearest count, and the even one of two. It is exact, and `None` if it might not fit.
fn millionths(magnitude: f64) -> Option<u64> {
    const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;
    const EXPONENT_BIAS: u32 = 1023;
    match magnitude {
        ..1e-7 => Some(0),
        ..1e13 => {
            let bits = magnitude.to_bits();
            let mantissa = bits & ((1 << FRACTION_BITS) - 1) | 1 << FRACTION_BITS;
            let shift = EXPONENT_BIAS + FRACTION_BITS - (bits >> FRACTION_BITS) as u32;
            let scaled = u128::from(mantissa) * 1_000_000;
            let is_odd = scaled >> shift & 1;
            Some(((scaled + (1 << (shift - 1)) - 1 + is_odd) >> shift) as u64)
        }
        _ => None,
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_as_printf_has_them() {
        let mut random = fastrand::Rng::with_seed(1);
        let edges = [0.0, -0.0, 5e-7, 1e-7, 0.9999995, 1e13, f64::MAX, 5e-324, f64::NEG_INFINITY];
        let ties = (0..2000).map(|count| f64::from(count) / 128.0);
        let any = (0..100_000).map(|_| (random.f64() - 0.5) * 10f64.powi(random.i32(-9..18)));
        for number in edges.into_iter().chain(ties).chain(any) {
            let (mut ours, mut theirs) = (Vec::new(), [0u8; 400]);
            push_number(number, &mut ours);
            // SAFETY: the buffer's size is given with it.
            let length = unsafe {
                libc::snprintf(theirs.as_mut_ptr().cast(), theirs.len(), c"%f ".as_ptr(), number)
            };
            assert_eq!(str::from_utf8(&ours), str::from_utf8(&theirs[..length as usize]));
        }
    }

    #[test]
    fn each_inner_part_ends_a_line() {
        let mut text = Vec::new();
        print_part(&[1.0, -f64::NAN], &[2, 1, 1], &mut text);
        assert_eq!(text, b"1.000000 \n\nnan \n\n");
    }
}
