//! Watching the passes: `-mlir-print-ir-*` and `-mlir-timing`. All of it goes to stderr, where a
//! failure to write has nowhere to be reported.

use std::io::{self, Write};
use std::time::{Duration, Instant};

use ir_core::builtin::Module;
use ir_core::passes::Pass;
use ir_core::text::print_module;
use toy_source::{Problems, Source};

use crate::cli::MlirFlags;

pub struct Instrumentation<'a> {
    flags: &'a MlirFlags,
    start: Instant,
    steps: Vec<(&'static str, Duration)>,
}

impl<'a> Instrumentation<'a> {
    pub fn new(flags: &'a MlirFlags) -> Self {
        Instrumentation { flags, start: Instant::now(), steps: Vec::new() }
    }

    pub fn time<T>(&mut self, name: &'static str, step: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = step();
        self.steps.push((name, start.elapsed()));
        result
    }

    pub fn run_pass(
        &mut self,
        pass: &Pass,
        module: &mut Module,
        source: &Source,
    ) -> Result<(), Problems> {
        let is_named = |passes: &[&Pass]| passes.iter().any(|named| named.name == pass.name);
        if self.flags.before_all && !pass.only_checks || is_named(&self.flags.before) {
            self.dump("Before", pass, module, source);
        }
        self.time(pass.title, || (pass.run)(module))?;
        if self.flags.after_all && !pass.only_checks || is_named(&self.flags.after) {
            self.dump("After", pass, module, source);
        }
        Ok(())
    }

    pub fn report_timing(&self) {
        if !self.flags.timing {
            return;
        }
        let total = self.start.elapsed();
        let rest = total.saturating_sub(self.steps.iter().map(|&(_, time)| time).sum());
        let rule = format!("==={}===", "-".repeat(73));
        let mut report = format!("{rule}\n{:25}... Execution time report ...\n{rule}\n", "");
        report += &format!("  Total Execution Time: {:.4} seconds\n\n", total.as_secs_f64());
        report += "  ----Wall Time----  ----Name----\n";
        for (name, time) in self.steps.iter().chain(&[("Rest", rest), ("Total", total)]) {
            let percent = 100.0 * time.div_duration_f64(total);
            report += &format!("  {:8.4} ({percent:5.1}%)  {name}\n", time.as_secs_f64());
        }
        _ = io::stderr().write_all(report.as_bytes());
    }

    fn dump(&self, when: &str, pass: &Pass, module: &Module, source: &Source) {
        let mut stderr = io::stderr().lock();
        _ = writeln!(stderr, "// -----// IR Dump {when} {} ({}) //----- //", pass.title, pass.name);
        _ = print_module(module, source, self.flags.print_options(), &mut stderr);
        _ = writeln!(stderr);
    }
}
