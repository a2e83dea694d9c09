//! The words `name=value`, which give the parameters of `main` a number or a file.

use std::path::Path;

use toy_ir::Argument;

pub type Binding = (String, Argument);

/// The name and the value, if `word` has that form.
pub fn split(word: &str) -> Option<(&str, &str)> {
    let is_name = |name: &str| {
        name.starts_with(|c: char| !c.is_ascii_digit())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    };
    word.split_once('=').filter(|(name, _)| is_name(name))
}

pub fn parse(word: &str) -> Result<Binding, String> {
    let Some((name, value)) = split(word) else {
        return Err(
            "after the program come only words such as `steps=500` or `x=data.npy`".to_owned()
        );
    };
    Ok((name.to_owned(), parse_value(value, |path| Path::new(path).exists())?))
}

/// What reads as a number is one, even if a file has that name: `./5` names the file.
fn parse_value(value: &str, exists: impl Fn(&str) -> bool) -> Result<Argument, String> {
    let text = value.trim();
    if text.is_empty() {
        return Err("a number or a .npy file must follow the `=`, with no space".to_owned());
    }
    let Ok(number) = text.parse::<f64>() else {
        // Taking `0,5` or `1_000` for a file would only report that there is no such file.
        let digits = text.trim_start_matches(|c: char| !c.is_alphanumeric() && c != '/');
        let is_numeric =
            digits.starts_with(char::is_numeric) && !text.to_lowercase().ends_with(".npy");
        if is_numeric && !exists(value) {
            return Err(
                "this is no file, and a number is written as `1000`, `-0.5` or `1e-3`".to_owned()
            );
        }
        return Ok(Argument::File(value.to_owned()));
    };
    let significand = text.split(['e', 'E']).next().unwrap_or(text);
    let is_nonzero = significand.contains(|c| matches!(c, '1'..='9'));
    if is_nonzero && (number == 0.0 || number.is_infinite()) {
        return Err(format!(
            "this number is too {} for f64",
            if number == 0.0 { "small" } else { "large" }
        ));
    }
    // A seed or an id that was rounded would be another one.
    let whole = text.trim_start_matches(['+', '-']).trim_start_matches('0');
    if number != 0.0
        && whole.bytes().all(|byte| byte.is_ascii_digit())
        && format!("{:.0}", number.abs()) != whole
    {
        return Err(format!("f64 cannot hold this whole number; the nearest is {number:.0}"));
    }
    Ok(Argument::Number(number))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_read_as_it_was_meant_or_refused() {
        let read =
            |value| parse_value(value, |path| path == "1,5").map(|value| format!("{value:?}"));
        for (value, wanted) in
            [("+5", 5.0), ("-.5", -0.5), ("1E3", 1e3), ("007", 7.0), (" 2\r", 2.0), ("-0", -0.0)]
        {
            assert_eq!(read(value), Ok(format!("Number({wanted:?})")));
        }
        for value in ["a=b.npy", "2024.NPY", "./5.npy", "1,5", "data"] {
            assert_eq!(read(value), Ok(format!("File({value:?})")));
        }
        let slips =
            ["", "0,5", "1,000", "1_000", "1 000", "−1", "５", "0x10", "5%", "1/3", "[1,2]", "$5"];
        for value in slips.into_iter().chain(["1e999", "1e-999", "9007199254740993"]) {
            assert!(read(value).is_err(), "{value}");
        }
    }
}
