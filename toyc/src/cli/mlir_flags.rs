//! The flags that MLIR's tools have, under the same names. `--help` shows only the common ones.

use std::path::PathBuf;

use clap::builder::BoolishValueParser;
use ir_core::text::PrintOptions;
use toy_driver::dumps::{DumpOptions, Selection};

use super::values::pass_name;

#[derive(clap::Args)]
pub struct MlirFlags {
    /// Print the location of each op
    #[arg(long = "mlir-print-debuginfo")]
    locations: bool,

    /// Print those locations for people, in a form that cannot be read back
    #[arg(long = "mlir-pretty-debuginfo", hide_short_help = true)]
    pretty_locations: bool,

    /// Print ops in the generic form
    #[arg(long = "mlir-print-op-generic")]
    generic: bool,

    /// Write out aliases where they are used
    #[arg(long = "mlir-print-local-scope", hide_short_help = true)]
    local_scope: bool,

    /// Say in comments which ops use each value
    #[arg(long = "mlir-print-value-users", hide_short_help = true)]
    value_users: bool,

    /// Give no two values the same name
    #[arg(long = "mlir-print-unique-ssa-ids", hide_short_help = true)]
    unique_names: bool,

    /// Print {...} for each region
    #[arg(long = "mlir-print-skip-regions", hide_short_help = true)]
    skip_regions: bool,

    /// Leave out constants of more than N elements
    #[arg(long = "mlir-elide-elementsattrs-if-larger", value_name = "N", hide_short_help = true)]
    max_shown_elements: Option<u64>,

    /// Print constants of more than N elements in hex; -1 for never [default: 100]
    #[arg(long = "mlir-print-elementsattrs-with-hex-if-larger", value_name = "N")]
    #[arg(value_parser = clap::value_parser!(i64).range(-1..), hide_short_help = true)]
    max_decimal_elements: Option<i64>,

    /// Show the op that a message is about
    #[arg(long = "mlir-print-op-on-diagnostic", value_name = "BOOL", hide_short_help = true)]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    #[arg(value_parser = BoolishValueParser::new())]
    pub show_ops: Option<bool>,

    /// Let ops of unknown dialects through
    #[arg(long = "allow-unregistered-dialect")]
    pub allow_unregistered: bool,

    /// Verify the IR after each pass
    #[arg(long, value_name = "BOOL", hide_short_help = true)]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    #[arg(value_parser = BoolishValueParser::new())]
    pub verify_each: Option<bool>,

    /// Compile on one thread
    #[arg(long = "mlir-disable-threading", hide_short_help = true)]
    pub one_thread: bool,

    /// Print the IR before each pass
    #[arg(long = "mlir-print-ir-before-all", hide_short_help = true)]
    before_all: bool,

    /// Print the IR after each pass
    #[arg(long = "mlir-print-ir-after-all")]
    after_all: bool,

    /// Print the IR before these passes
    #[arg(long = "mlir-print-ir-before", value_name = "PASS,...", value_delimiter = ',')]
    #[arg(value_parser = pass_name(), hide_possible_values = true, hide_short_help = true)]
    before: Vec<String>,

    /// Print the IR after these passes
    #[arg(long = "mlir-print-ir-after", value_name = "PASS,...", value_delimiter = ',')]
    #[arg(value_parser = pass_name(), hide_possible_values = true)]
    after: Vec<String>,

    /// Of the dumps after passes, keep only those where the IR changed
    #[arg(long = "mlir-print-ir-after-change", hide_short_help = true)]
    only_after_change: bool,

    /// Print the IR after a pass only if that pass fails
    #[arg(long = "mlir-print-ir-after-failure", hide_short_help = true)]
    only_after_failure: bool,

    /// Name the module in the header of each dump
    #[arg(long = "mlir-print-ir-module-scope", hide_short_help = true)]
    module_scope: bool,

    /// Write each dump to a file under this folder
    #[arg(long = "mlir-print-ir-tree-dir", value_name = "FOLDER", hide_short_help = true)]
    pub dump_folder: Option<PathBuf>,

    /// Print how many ops each pass adds and erases
    #[arg(long = "mlir-pass-statistics", hide_short_help = true)]
    pub statistics: bool,

    /// Print how long each step takes
    #[arg(long = "mlir-timing")]
    pub timing: bool,
}

impl MlirFlags {
    pub fn print_options(&self) -> PrintOptions {
        PrintOptions {
            generic: self.generic,
            generic_dialect: None,
            locations: self.locations,
            pretty_locations: self.pretty_locations,
            local_scope: self.local_scope,
            value_users: self.value_users,
            unique_names: self.unique_names,
            skip_regions: self.skip_regions,
            max_shown_elements: self.max_shown_elements,
            // -1 becomes the largest number.
            max_decimal_elements: self.max_decimal_elements.map(i64::cast_unsigned),
        }
    }

    pub fn dump_options(&self) -> DumpOptions {
        DumpOptions {
            before: Selection { all: self.before_all, named: self.before.clone() },
            after: Selection { all: self.after_all, named: self.after.clone() },
            only_after_change: self.only_after_change,
            only_after_failure: self.only_after_failure,
            module_scope: self.module_scope,
            print: self.print_options(),
        }
    }
}
