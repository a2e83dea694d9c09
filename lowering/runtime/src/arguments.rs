//! An executable's command line, on which `x=other.npy` gives a parameter of `main` another file.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use itertools::Itertools;

use crate::exit;

type Bindings = Vec<(String, PathBuf)>;

static BINDINGS: OnceLock<Bindings> = OnceLock::new();

/// Exits with status 2 on a word that binds none of the `parameters`.
pub fn bind<'a>(words: impl Iterator<Item = &'a OsStr>, parameters: &str) {
    match parse(words, &parameters.split_whitespace().collect_vec()) {
        Ok(bindings) => _ = BINDINGS.set(bindings),
        Err(message) => exit::with_message(2, format_args!("error: {message}")),
    }
}

pub fn file(parameter: &str) -> Option<&'static Path> {
    BINDINGS.get()?.iter().find(|(name, _)| name == parameter).map(|(_, file)| &**file)
}

fn parse<'a>(
    words: impl Iterator<Item = &'a OsStr>,
    parameters: &[&str],
) -> Result<Bindings, String> {
    let mut bindings = Bindings::new();
    for word in words {
        let binding = parameters.iter().find_map(|&name| {
            Some((name, word.as_encoded_bytes().strip_prefix(name.as_bytes())?.strip_prefix(b"=")?))
        });
        let Some((name, file)) = binding.filter(|(_, file)| !file.is_empty()) else {
            let taken = match parameters {
                [] => "no arguments".to_owned(),
                _ => format!(
                    "only {}",
                    parameters.iter().map(|name| format!("{name}=FILE")).join(" ")
                ),
            };
            let note = if word.as_encoded_bytes().contains(&b'=') {
                "; numbers are compiled in"
            } else {
                ""
            };
            return Err(format!(
                "unexpected `{}`: this program takes {taken}{note}",
                word.display()
            ));
        };
        if bindings.iter().any(|(bound, _)| bound == name) {
            return Err(format!("`{name}` is given twice"));
        }
        // SAFETY: the word was cut just after an ASCII character.
        let file = unsafe { OsStr::from_encoded_bytes_unchecked(file) };
        bindings.push((name.to_owned(), file.into()));
    }
    Ok(bindings)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_files_for_parameters_are_taken() {
        let parse = |line: &str| parse(line.split(' ').map(OsStr::new), &["x", "xs"]);
        assert_eq!(parse("xs=a=b.npy"), Ok(vec![("xs".into(), "a=b.npy".into())]));
        for line in ["n=3", "x", "x=", "--help", "x=a x=b"] {
            assert!(parse(line).is_err(), "{line}");
        }
    }
}
