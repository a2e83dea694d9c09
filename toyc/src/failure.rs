//! The ways in which a compilation fails.

use std::io;

use toy_ir::BindError;
use toy_source::wording::did_you_mean;
use toy_source::{Diagnostic, Problems};

pub enum Failure {
    Program(Problems),
    Write(io::Error),
    /// A message without a place, and the exit status.
    Refusal(String, u8),
}

fn unknown_parameter(name: &str, parameters: &[String]) -> String {
    let help =
        did_you_mean(name, parameters.iter().map(String::as_str)).unwrap_or_else(
            || match parameters {
                [] => "it has none".to_owned(),
                _ => format!("it has `{}`", parameters.join("`, `")),
            },
        );
    format!("`main` has no parameter `{name}`; {help}")
}

impl From<Problems> for Failure {
    fn from(problems: Problems) -> Failure {
        Failure::Program(problems)
    }
}

impl From<BindError> for Failure {
    fn from(error: BindError) -> Failure {
        match error {
            BindError::Unknown { name, parameters } => {
                Failure::Refusal(unknown_parameter(&name, &parameters), 2)
            }
            BindError::Unbound(problems) => Failure::Program(problems),
        }
    }
}

impl From<Diagnostic> for Failure {
    fn from(error: Diagnostic) -> Failure {
        Failure::Program(error.into())
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Failure {
        Failure::Write(error)
    }
}
