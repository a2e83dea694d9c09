//! The flags that MLIR's tools have, under the same names.

use ir_core::text::PrintOptions;
use toy_driver::dumps::{DumpOptions, Selection};

use super::values::pass_name;

#[derive(clap::Args)]
pub struct MlirFlags {
    /// Print the location of each op
    #[arg(long = "mlir-print-debuginfo")]
    pub locations: bool,

    /// Print ops in the generic form
    #[arg(long = "mlir-print-op-generic")]
    pub generic: bool,

    /// Let ops of unknown dialects through
    #[arg(long = "allow-unregistered-dialect")]
    pub allow_unregistered: bool,

    /// Verify the IR after each pass
    #[arg(long)]
    pub verify_each: bool,

    /// Print the IR before each pass
    #[arg(long = "mlir-print-ir-before-all")]
    pub before_all: bool,

    /// Print the IR after each pass
    #[arg(long = "mlir-print-ir-after-all")]
    pub after_all: bool,

    /// Print the IR before these passes
    #[arg(long = "mlir-print-ir-before", value_name = "PASS,...", value_delimiter = ',')]
    #[arg(value_parser = pass_name(), hide_possible_values = true)]
    pub before: Vec<String>,

    /// Print the IR after these passes
    #[arg(long = "mlir-print-ir-after", value_name = "PASS,...", value_delimiter = ',')]
    #[arg(value_parser = pass_name(), hide_possible_values = true)]
    pub after: Vec<String>,

    /// Print how long each step takes
    #[arg(long = "mlir-timing")]
    pub timing: bool,
}

impl MlirFlags {
    pub fn print_options(&self) -> PrintOptions {
        PrintOptions { generic: self.generic, locations: self.locations }
    }

    pub fn dump_options(&self) -> DumpOptions {
        DumpOptions {
            before: Selection { all: self.before_all, named: self.before.clone() },
            after: Selection { all: self.after_all, named: self.after.clone() },
            print: self.print_options(),
            ..DumpOptions::default()
        }
    }
}
