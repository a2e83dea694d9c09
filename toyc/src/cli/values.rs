//! Teaches clap the values that the driver defines.

use std::ffi::{OsStr, OsString};

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Arg, Command};
use strum::{EnumMessage, VariantArray};
use toy_driver::pass_list::{self, ConfiguredPass};
use toy_driver::pipeline::all_passes;

/// A variant of `T`, with its doc comment as help.
pub fn one_of<T>() -> impl TypedValueParser<Value = T>
where
    T: VariantArray + EnumMessage + Into<&'static str> + Copy + Send + Sync,
{
    let describe = |&each: &T| PossibleValue::new(each.into()).help(each.get_documentation());
    PossibleValuesParser::new(T::VARIANTS.iter().map(describe)).map(|name| {
        *T::VARIANTS.iter().find(|&&each| each.into() == name).expect("clap has checked the name")
    })
}

pub fn pass_name() -> PossibleValuesParser {
    PossibleValuesParser::new(all_passes().iter().map(|pass| pass.name))
}

/// Reads `--passes`, and offers the passes' names to a shell's completion.
#[derive(Clone)]
pub struct PassListParser;

#[derive(Clone)]
pub struct PassList(pub Vec<ConfiguredPass>);

impl TypedValueParser for PassListParser {
    type Value = PassList;

    fn parse_ref(
        &self,
        command: &Command,
        flag: Option<&Arg>,
        value: &OsStr,
    ) -> Result<PassList, clap::Error> {
        let parse = |text: &str| pass_list::parse(text, &all_passes()).map(PassList);
        parse.parse_ref(command, flag, value)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        Some(Box::new(all_passes().into_iter().map(|pass| pass.name.into())))
    }
}

/// Clap would read `-opt` as `-o pt`, and a mistyped `-optimize` would write a file `ptimize`. So
/// up to `--`, every word of several letters after one dash is a long flag.
pub fn with_two_dashes(words: impl IntoIterator<Item = OsString>) -> Vec<OsString> {
    let mut words: Vec<OsString> = words.into_iter().collect();
    for word in words.iter_mut().skip(1).take_while(|word| *word != "--") {
        if let [b'-', first, second, ..] = word.as_encoded_bytes()
            && *first != b'-'
            && *second != b'='
        {
            *word = ["-".as_ref(), word.as_os_str()].into_iter().collect();
        }
    }
    words
}
