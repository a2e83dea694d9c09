//! `exp`, `log` and `tanh` without branches or tables, so that they work on whole vectors. Each is
//! within 4 ulp, with or without fused multiply-add.

use std::f64::consts::{FRAC_1_SQRT_2, LOG2_E};

use ir_core::OpDef;
use lowering::dialects::math;

use super::notation::Vector;

type Formula = for<'a, 'ir> fn(Vector<'a, 'ir>) -> Vector<'a, 'ir>;

pub fn formula(def: &OpDef) -> Option<Formula> {
    let formulas: [(&OpDef, Formula); _] =
        [(&math::EXP, exp), (&math::LOG, log), (&math::TANH, tanh)];
    formulas.into_iter().find(|&(known, _)| known == def).map(|(_, formula)| formula)
}

const FRACTION_BITS: u64 = 52;
const EXPONENT_BIAS: f64 = 1023.0;

/// Adding this rounds a small number to a whole one, which is then in the low bits of the sum.
const ROUNDER: f64 = (3u64 << 51) as f64;

/// ln 2 in two parts. The first is short, so its multiples are exact.
const LN_2_HIGH: f64 = 2977044471.0 / (1u64 << 32) as f64;
const LN_2_LOW: f64 = 1.908_214_929_270_587_7e-10;

/// Chebyshev fits, each from its constant term on. Of (e^r - 1 - r) / r², for |r| up to ln 2 / 2:
const EXP_SERIES: [f64; 10] = [
    0.5000000000000001,
    0.16666666666666669,
    0.04166666666662413,
    0.008333333333330062,
    0.0013888888917213717,
    0.00019841269863053618,
    2.4801521295954376e-5,
    2.7557268459997064e-6,
    2.7620088445409746e-7,
    2.510038549551032e-8,
];
/// Of 2/3 + 2z/5 + 2z²/7 + ..., for z up to 0.0295:
const LOG_SERIES: [f64; 7] = [
    0.666666666666667,
    0.3999999999989938,
    0.28571428626031065,
    0.2222221112572281,
    0.18182889786191042,
    0.15331699633543858,
    0.14616721179861816,
];

/// e^x = 2^n e^r
fn exp<'a, 'ir>(x: Vector<'a, 'ir>) -> Vector<'a, 'ir> {
    // Beyond these the result is 0 or infinite. A NaN gets through.
    let x = x.is("olt", -750.0).select(-750.0, x);
    let x = x.is("ogt", 750.0).select(750.0, x);
    let (n, exp_r_minus_1) = reduce(x);
    // 2^n may be out of range when the result is not, so it comes as two factors.
    let half_n = x.mul_add(LOG2_E / 2.0, ROUNDER).to_bits();
    let scale = power_of_two(half_n);
    scale.mul_add(exp_r_minus_1, scale) * power_of_two(n - half_n)
}

/// tanh |x| = t / (t + 2), where t = e^2|x| - 1
fn tanh<'a, 'ir>(x: Vector<'a, 'ir>) -> Vector<'a, 'ir> {
    let twice = x.abs() * 2.0;
    // Beyond this the result is 1.
    let (n, exp_r_minus_1) = reduce(twice.is("ogt", 40.0).select(40.0, twice));
    let scale = power_of_two(n);
    let t = scale.mul_add(exp_r_minus_1, scale - 1.0);
    (t / (t + 2.0)).with_sign_of(x)
}

/// ln x = k ln 2 + ln(1 + f), where 1 + f is within a factor of √2 of 1
fn log<'a, 'ir>(x: Vector<'a, 'ir>) -> Vector<'a, 'ir> {
    const LIFT: i32 = 54;
    let is_subnormal = x.is("olt", f64::MIN_POSITIVE);
    let least = FRAC_1_SQRT_2.to_bits();
    let bits = is_subnormal.select(x * 2f64.powi(LIFT), x).to_bits() + (1f64.to_bits() - least);
    let f = ((bits & ((1u64 << FRACTION_BITS) - 1)) + least).to_float() - 1.0;
    let excess =
        is_subnormal.select(ROUNDER + EXPONENT_BIAS + f64::from(LIFT), ROUNDER + EXPONENT_BIAS);
    let k = ((bits >> FRACTION_BITS) | ROUNDER.to_bits()).to_float() - excess;

    // ln(1 + f) = 2s + 2s³/3 + 2s⁵/5 + ..., and 2s = f - sf, whose larger part is exact.
    let s = f / (f + 2.0);
    let z = s * s;
    let small_parts = s.mul_add(z * polynomial(z, &LOG_SERIES) - f, k * LN_2_LOW);
    let ordinary = k.mul_add(LN_2_HIGH, f + small_parts);
    let of_zero_or_less = x.is("oeq", 0.0).select(f64::NEG_INFINITY, f64::NAN);
    x.is("ogt", 0.0).select(x.is("oeq", f64::INFINITY).select(x, ordinary), of_zero_or_less)
}

/// Splits x into n ln 2 + r, with r as small as can be. Gives n, in the low bits, and e^r - 1.
fn reduce<'a, 'ir>(x: Vector<'a, 'ir>) -> (Vector<'a, 'ir>, Vector<'a, 'ir>) {
    let rounded = x.mul_add(LOG2_E, ROUNDER);
    let n = rounded - ROUNDER;
    let r = n.mul_add(-LN_2_LOW, n.mul_add(-LN_2_HIGH, x));
    (rounded.to_bits(), (r * r).mul_add(polynomial(r, &EXP_SERIES), r))
}

/// Only the low bits of `n` count.
fn power_of_two<'a, 'ir>(n: Vector<'a, 'ir>) -> Vector<'a, 'ir> {
    ((n << FRACTION_BITS) + 1f64.to_bits()).to_float()
}

/// The odd and the even terms are summed apart, so that the processor can work on both at once.
fn polynomial<'a, 'ir>(x: Vector<'a, 'ir>, coefficients: &[f64]) -> Vector<'a, 'ir> {
    let square = x * x;
    let [even, odd] = [0, 1].map(|first| {
        let terms = coefficients[first..].iter().step_by(2).rev().map(|&each| x.splat(each));
        terms.reduce(|sum, coefficient| square.mul_add(sum, coefficient)).expect("there are terms")
    });
    x.mul_add(odd, even)
}
