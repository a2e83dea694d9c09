//! Phrases that messages from several stages share.

use std::io;

use itertools::Itertools;

/// `2x3`, or `scalar` for rank 0.
pub fn spell_shape(shape: &[u64]) -> String {
    if shape.is_empty() { "scalar".to_owned() } else { shape.iter().join("x") }
}

/// `1 field`, `2 fields`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count as u64), if count == 1 { "" } else { "s" })
}

/// `1,048,576`.
pub fn grouped(number: u64) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

/// What went wrong, without the system's number for it.
pub fn io_reason(error: &io::Error) -> String {
    error.to_string().split(" (os error").take(1).collect()
}

/// Suggests the [`nearest`] candidate.
pub fn did_you_mean<'a>(name: &str, candidates: impl Iterator<Item = &'a str>) -> Option<String> {
    did_you_mean_after("", name, candidates)
}

/// As [`did_you_mean`], for names that are written after `prefix`, such as `%` or `toy.`.
pub fn did_you_mean_after<'a>(
    prefix: &str,
    name: &str,
    candidates: impl Iterator<Item = &'a str>,
) -> Option<String> {
    nearest(name, candidates).map(|nearest| format!("did you mean `{prefix}{nearest}`?"))
}

/// The name in a help that [`did_you_mean`] wrote.
pub fn suggested_name(help: &str) -> Option<&str> {
    help.strip_prefix("did you mean `")?.strip_suffix("`?")
}

/// The candidate that `name` is most likely a slip for.
pub fn nearest<'a>(name: &str, candidates: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    // Edit distance is quadratic, and nobody types a name this long.
    const LONGEST_NAME: usize = 64;
    if name.len() > LONGEST_NAME {
        return None;
    }
    let tolerance = (name.len() + 1) / 3;
    let lowercase = name.to_lowercase();
    candidates
        .filter(|&candidate| candidate != name && candidate.len().abs_diff(name.len()) <= tolerance)
        .map(|candidate| (strsim::osa_distance(&lowercase, &candidate.to_lowercase()), candidate))
        .filter(|&(distance, _)| distance <= tolerance)
        .min()
        .map(|(_, candidate)| candidate)
}

/// With the fewest digits that tell it from its neighbours: `17`, `0.5`, `1e300`.
pub fn spell_number(number: f64) -> String {
    match number.abs() {
        0.0 | 1e-5..1e17 => number.to_string(),
        _ => format!("{number:e}").to_lowercase(),
    }
}
