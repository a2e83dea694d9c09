//! Passes and their options as text, in MLIR's syntax: `first{option=2 other=3},second`.

use std::fmt;

use ir_core::passes::{Pass, PassOptions};
use itertools::Itertools;
use toy_source::wording::did_you_mean;

/// A pass, with the options that the user gave it.
#[derive(Clone)]
pub struct ConfiguredPass {
    pub pass: &'static Pass,
    pub options: PassOptions,
}

/// Reads a list of some of the `known` passes. The error is a whole message.
pub fn parse(text: &str, known: &[&'static Pass]) -> Result<Vec<ConfiguredPass>, String> {
    // This is how `mlir-opt --pass-pipeline` has it.
    let text = text.trim();
    let inside = text.strip_circumfix("builtin.module(", ")");
    let mut rest = inside.unwrap_or(text).trim();
    let mut passes = Vec::new();
    while !rest.is_empty() {
        let name;
        (name, rest) = rest.split_at(rest.find([',', '{', '(', ' ']).unwrap_or(rest.len()));
        rest = rest.trim_start();
        if rest.starts_with('(') {
            return Err(format!("every pass runs on the whole module: drop `{name}(` and its `)`"));
        }
        let mut configured = ConfiguredPass::from(find(name, known)?);
        if let Some(opened) = rest.strip_prefix('{') {
            let unclosed = || format!("the options of `{name}` need a closing `}}`");
            let (options, after) = opened.split_once('}').ok_or_else(unclosed)?;
            options.split_whitespace().try_for_each(|option| configured.set(option))?;
            rest = after.trim_start();
        }
        passes.push(configured);
        rest = match rest.strip_prefix(',').map(str::trim_start) {
            Some("") => return Err("a pass must follow the last comma".to_owned()),
            Some(next) => next,
            None if rest.is_empty() => rest,
            None => return Err(format!("a comma must come between `{name}` and `{rest}`")),
        };
    }
    Ok(passes)
}

fn find(name: &str, known: &[&'static Pass]) -> Result<&'static Pass, String> {
    known.iter().copied().find(|pass| pass.name == name).ok_or_else(|| {
        if name.is_empty() {
            return "the name of a pass is missing".to_owned();
        }
        let hint = did_you_mean(name, known.iter().map(|pass| pass.name));
        let hint = hint.as_deref().unwrap_or("--list-passes shows those that there are");
        format!("there is no pass `{name}`; {hint}")
    })
}

impl ConfiguredPass {
    /// Takes in one `option=2`.
    fn set(&mut self, text: &str) -> Result<(), String> {
        let (name, value) = text.split_once('=').unwrap_or((text, ""));
        let names = || self.pass.options.iter().map(|option| option.name);
        let Some(name) = names().find(|&known| known == name) else {
            let pass = self.pass.name;
            return Err(match names().map(|name| format!("`{name}`")).join(", ").as_str() {
                "" => format!("the pass `{pass}` takes no options"),
                names => format!("the pass `{pass}` has no option `{name}`; it has {names}"),
            });
        };
        if value.contains(',') {
            return Err(format!("`{name}` takes one number; spaces, not commas, separate options"));
        }
        let unquoted = ['"', '\''].iter().find_map(|&quote| value.strip_circumfix(quote, quote));
        let Ok(number) = unquoted.unwrap_or(value).parse() else {
            return Err(format!("`{name}` needs a whole number below 2^64, as in `{name}=4`"));
        };
        self.options.set(name, number);
        Ok(())
    }
}

impl From<&'static Pass> for ConfiguredPass {
    fn from(pass: &'static Pass) -> Self {
        ConfiguredPass { pass, options: PassOptions::default() }
    }
}

impl fmt::Display for ConfiguredPass {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.options.iter().map(|(name, value)| format!("{name}={value}")).join(" ") {
            options if options.is_empty() => out.write_str(self.pass.name),
            options => write!(out, "{}{{{options}}}", self.pass.name),
        }
    }
}

#[cfg(test)]
mod tests {
    use ir_core::passes::{CSE, PassOption};

    use super::*;
    use crate::{Compiler, Event, Options, Source, Target};

    static TILE: Pass = Pass::new("tile", "Tile", "", |_| Ok(())).with_options(&[
        PassOption { name: "size", summary: "" },
        PassOption { name: "lanes", summary: "" },
    ]);

    fn read(text: &str) -> String {
        parse(text, &[&TILE, &CSE]).map_or_else(|error| error, |passes| passes.iter().join(","))
    }

    #[test]
    fn reads_options() {
        assert_eq!(read("tile{size=2 lanes=3},cse"), "tile{size=2 lanes=3},cse");
        assert_eq!(read(" tile { size=1  size='2' } , cse{} "), "tile{size=2},cse");
        assert_eq!(read("builtin.module(cse, cse)"), "cse,cse");
        assert_eq!(read(""), "");
    }

    #[test]
    fn names_each_mistake() {
        for (text, message) in [
            ("tlie", "there is no pass `tlie`; did you mean `tile`?"),
            ("cse,,cse", "the name of a pass is missing"),
            ("cse,", "a pass must follow the last comma"),
            ("cse tile", "a comma must come between `cse` and `tile`"),
            ("cse{size=2}", "the pass `cse` takes no options"),
            ("tile{width=2}", "the pass `tile` has no option `width`; it has `size`, `lanes`"),
            ("tile{size=2", "the options of `tile` need a closing `}`"),
            ("tile{size}", "`size` needs a whole number below 2^64, as in `size=4`"),
            ("tile{size=-1}", "`size` needs a whole number below 2^64, as in `size=4`"),
            (
                "tile{size=1,lanes=2}",
                "`size` takes one number; spaces, not commas, separate options",
            ),
            ("toy.func(cse)", "every pass runs on the whole module: drop `toy.func(` and its `)`"),
        ] {
            assert_eq!(read(text), message);
        }
    }

    #[test]
    fn a_pass_gets_the_target_and_only_its_own_options() {
        let options = Options {
            passes: parse("tile{size=5 lanes=1},tile", &[&TILE]).ok(),
            target: Target { lanes: 8, vector_registers: 32 },
            ..Options::default()
        };
        let mut seen = Vec::new();
        let mut observer = |event: Event| {
            if let Event::AfterPass(_, module) = event {
                seen.push(["size", "lanes", "vector-registers"].map(|key| module.options.get(key)));
            }
        };
        let source = Source::decode("a.toy", b"def main() {}");
        assert!(Compiler::new(&source, &options, &mut observer).compile().is_ok());
        assert_eq!(seen, [[Some(5), Some(1), Some(32)], [None, Some(8), Some(32)]]);
    }
}
