//! Hands each event of a compilation to those who watch it: the timer, the dumps and the explorer.

use std::io;

use toy_driver::Event;
use toy_driver::dumps::Dumps;
use toy_driver::explorer::Explorer;
use toy_source::{Diagnostic, Source};

use crate::cli::{Arguments, MlirFlags};
use crate::report::{Reporter, emit};
use crate::timing::Timer;

pub struct Instrumentation<'a> {
    pub timer: Timer,
    /// Present for `-emit=html`.
    pub explorer: Option<Explorer<'a>>,
    flags: &'a MlirFlags,
    source: &'a Source,
    reporter: Reporter,
    dumps: Dumps<'a>,
}

impl<'a> Instrumentation<'a> {
    pub fn new(
        arguments: &'a Arguments,
        source: &'a Source,
        reporter: Reporter,
        timer: Timer,
    ) -> Self {
        let flags = &arguments.mlir;
        let explorer = arguments.wants_page().then(|| {
            let title = arguments.pipeline_flags();
            Explorer::new(source, arguments.language(), title, flags.print_options())
        });
        let dumps = Dumps::new(source, flags.dump_options());
        Instrumentation { timer, explorer, flags, source, reporter, dumps }
    }

    pub fn observe(&mut self, event: Event) {
        match event {
            Event::StepBegins => self.timer.begin_step(),
            Event::StepEnds(name) => self.timer.end_step(name),
            Event::Warnings(warnings) => self.report(warnings),
            Event::BeforePass(..) => {}
            _ => self.explore(|explorer| explorer.observe(event)),
        }
        if let Some(dump) = self.dumps.observe(event) {
            // If stderr cannot be written, there is nowhere left to say so.
            _ = dump.write(&mut io::stderr().lock());
        }
    }

    pub fn report(&mut self, diagnostics: &[Diagnostic]) {
        self.explore(|explorer| explorer.add_diagnostics(diagnostics));
        self.reporter.report(self.source, diagnostics);
    }

    pub fn explore(&mut self, add: impl FnOnce(&mut Explorer<'a>)) {
        if let Some(explorer) = &mut self.explorer {
            self.timer.time("Explorer", || add(explorer));
        }
    }

    pub fn finish(self) {
        if self.flags.timing {
            emit(&self.timer.report());
        }
    }
}
