//! Hands each event of a compilation to those who watch it: the timer, the dumps, the statistics
//! and the explorer.

use std::path::{Path, PathBuf};
use std::{fs, io};

use toy_driver::Event;
use toy_driver::dumps::{Dump, Dumps};
use toy_driver::explorer::Explorer;
use toy_driver::statistics::Statistics;
use toy_source::{Diagnostic, Source};

use crate::cli::{Arguments, MlirFlags};
use crate::files::Output;
use crate::report::{Reporter, emit};
use crate::timing::Timer;

pub struct Instrumentation<'a> {
    pub timer: Timer,
    /// Present for `-emit=html`.
    pub explorer: Option<Explorer<'a>>,
    flags: &'a MlirFlags,
    input: &'a Path,
    source: &'a Source,
    reporter: Reporter,
    dumps: Dumps<'a>,
    dump_count: usize,
    /// The first dump that could not be written to its file, and why.
    dump_failure: Option<(PathBuf, io::Error)>,
    statistics: Option<Statistics>,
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
        let statistics = flags.statistics.then(Statistics::default);
        Instrumentation {
            timer,
            explorer,
            flags,
            input: &arguments.file,
            source,
            reporter,
            dumps,
            dump_count: 0,
            dump_failure: None,
            statistics,
        }
    }

    pub fn observe(&mut self, event: Event) {
        match event {
            Event::StepBegins => self.timer.begin_step(),
            Event::StepEnds(name) => self.timer.end_step(name),
            Event::Warnings(warnings) => self.report(warnings),
            Event::BeforePass(..) => {}
            _ => self.explore(|explorer| explorer.observe(event)),
        }
        if let Some(statistics) = &mut self.statistics {
            statistics.observe(event);
        }
        match (self.dumps.observe(event), &self.flags.dump_folder) {
            (Some(dump), Some(folder)) => self.save_dump(&dump, folder),
            // If stderr cannot be written, there is nowhere left to say so.
            (Some(dump), None) => _ = dump.write(&mut io::stderr().lock()),
            (None, _) => {}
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

    /// Prints the reports, and says whether every dump was written.
    pub fn finish(self) -> bool {
        if let Some(statistics) = &self.statistics {
            emit(&format!("{}{statistics}\n", heading("Pass statistics report")));
        }
        if self.flags.timing {
            emit(&(heading("Execution time report") + &self.timer.report()));
        }
        let Some((path, error)) = &self.dump_failure else { return true };
        self.reporter.fail_io(&format!("cannot write to {}", path.display()), error);
        false
    }

    fn save_dump(&mut self, dump: &Dump, root: &Path) {
        let folder = root.join(dump.folder());
        let path = folder.join(format!("{}_{}.mlir", self.dump_count, dump.pass.name));
        self.dump_count += 1;
        let file = Output::File(path.clone());
        let saved = if file.is_same_file_as(self.input) {
            Err(io::Error::other("it is the input"))
        } else {
            fs::create_dir_all(folder).and_then(|()| file.write(|out| dump.write(out)))
        };
        if let Err(error) = saved {
            self.dump_failure.get_or_insert((path, error));
        }
    }
}

fn heading(title: &str) -> String {
    let rule = format!("==={}===", "-".repeat(73));
    format!("{rule}\n{:25}... {title} ...\n{rule}\n", "")
}
