//! Phrases that messages from several stages share.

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

/// Suggests the candidate that `name` is most likely a slip for.
pub fn did_you_mean<'a>(name: &str, candidates: impl Iterator<Item = &'a str>) -> Option<String> {
    // Edit distance is quadratic, and nobody types a name this long.
    const LONGEST_NAME: usize = 64;
    if name.len() > LONGEST_NAME {
        return None;
    }
    let tolerance = (name.len() + 1) / 3;
    let lowercase = name.to_lowercase();
    let (_, nearest) = candidates
        .filter(|&candidate| candidate != name && candidate.len().abs_diff(name.len()) <= tolerance)
        .map(|candidate| (strsim::osa_distance(&lowercase, &candidate.to_lowercase()), candidate))
        .filter(|&(distance, _)| distance <= tolerance)
        .min()?;
    Some(format!("did you mean `{nearest}`?"))
}
