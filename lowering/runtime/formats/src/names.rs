//! Finds the tensors of an archive that a name stands for.

use std::collections::BTreeMap;

use itertools::Itertools;

use crate::error::{Error, Result, quoted};

const MAX_LISTED: usize = 5;
/// Edit distance is quadratic, so only this much of a name is compared.
const MAX_COMPARED_CHARACTERS: usize = 80;

pub enum Selection<'a, T> {
    One(&'a str, &'a T),
    /// Those for which `*` is 0, 1, 2 and so on.
    Layers(Vec<(&'a str, &'a T)>),
}

pub fn select<'a, T>(
    table: &'a BTreeMap<String, T>,
    name: Option<&str>,
) -> Result<Selection<'a, T>> {
    if table.is_empty() {
        return Err(Error::new(
            "it is an archive without tensors in the .npz or .safetensors format",
        ));
    }
    let Some(name) = name else {
        let more = table.len().saturating_sub(MAX_LISTED);
        let more = if more > 0 { format!(" and {more} more") } else { String::new() };
        let listed = table.keys().take(MAX_LISTED).map(|name| quoted(name)).join(", ");
        return Err(Error::new(format!(
            "it is an archive, so `load` needs a tensor's name too; it has {listed}{more}"
        )));
    };
    if let Some((name, entry)) = table.get_key_value(name) {
        return Ok(Selection::One(name, entry));
    }
    let Some((before, after)) = name.split_once('*') else { return Err(missing(table, name)) };
    if after.contains('*') {
        return Err(Error::new(format!("the name {} has more than one `*`", quoted(name))));
    }
    let number = |key: &str| {
        let digits = key.strip_prefix(before)?.strip_suffix(after)?;
        digits.parse::<usize>().ok().filter(|number| number.to_string() == digits)
    };
    let layers: BTreeMap<usize, _> =
        table.iter().filter_map(|(key, entry)| Some((number(key)?, (&key[..], entry)))).collect();
    // Stopping at a gap would drop the later layers without a word.
    match (0..layers.len().max(1)).find(|number| !layers.contains_key(number)) {
        Some(absent) => Err(missing(table, &format!("{before}{absent}{after}"))),
        None => Ok(Selection::Layers(layers.into_values().collect())),
    }
}

fn missing<T>(table: &BTreeMap<String, T>, name: &str) -> Error {
    let comparable = |name: &str| -> String {
        name.chars().rev().take(MAX_COMPARED_CHARACTERS).flat_map(char::to_lowercase).collect()
    };
    let wanted = comparable(name);
    // A model's file often has a prefix, such as `transformer.`, that its paper leaves out.
    let distance =
        |key: &str| (!key.ends_with(name), strsim::osa_distance(&wanted, &comparable(key)));
    let nearest = table.keys().map(|key| (distance(key), key)).k_smallest(MAX_LISTED);
    let nearest = nearest.map(|(_, key)| quoted(key)).join(", ");
    let lead = if table.len() > MAX_LISTED { "the nearest names are" } else { "it has" };
    Error::new(format!("it has no tensor {}; {lead} {nearest}", quoted(name)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn selected(keys: &[&str], name: &str) -> String {
        let table = keys.iter().map(|&key| (key.to_owned(), ())).collect();
        match select(&table, Some(name)) {
            Ok(Selection::One(name, ())) => name.to_owned(),
            Ok(Selection::Layers(layers)) => layers.iter().map(|layer| layer.0).join(" "),
            Err(error) => error.to_string(),
        }
    }

    #[test]
    fn layers_are_in_numeric_order() {
        let keys = (0..12).map(|layer| format!("h{layer}.w")).collect_vec();
        let others = ["h01.w", "h+1.w", "h.w", "h1.b"];
        let all = keys.iter().map(String::as_str).chain(others).collect_vec();
        assert_eq!(selected(&all, "h*.w"), keys.join(" "));
    }

    #[test]
    fn a_gap_is_refused() {
        assert!(selected(&["h0", "h1", "h3"], "h*").starts_with("it has no tensor `h2`"));
        assert!(selected(&["h1", "h2"], "h*").starts_with("it has no tensor `h0`"));
    }

    #[test]
    fn a_name_with_a_prefix_is_nearest() {
        let keys = ["a", "b", "c", "d", "e", "transformer.wte"];
        assert!(selected(&keys, "wte").contains("nearest names are `transformer.wte`"));
    }
}
