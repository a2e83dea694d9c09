//! `-mlir-print-ir-*`: which moments of a compilation get a dump of the IR, and how it is headed.

use std::hash::{DefaultHasher, Hasher};
use std::io::{self, Write};

use ir_core::builtin::Module;
use ir_core::passes::Pass;
use ir_core::text::{PrintOptions, print_module};
use toy_source::Source;

use crate::event::Event;

#[derive(Default)]
pub struct DumpOptions {
    pub before: Selection,
    pub after: Selection,
    /// Leaves out the dump after a pass that changed nothing.
    pub only_after_change: bool,
    /// Dumps after whichever pass fails, and after no other.
    pub only_after_failure: bool,
    /// Names the op that the pass ran on, which is always the module.
    pub module_scope: bool,
    pub print: PrintOptions,
}

#[derive(Default)]
pub struct Selection {
    /// All the passes that can change the IR.
    pub all: bool,
    pub named: Vec<String>,
}

pub struct Dumps<'a> {
    source: &'a Source,
    options: DumpOptions,
    /// Of the IR before the pass that is running, if it matters whether that changes.
    fingerprint: Option<u64>,
}

/// A dump that is due. The caller chooses where it goes.
pub struct Dump<'a> {
    pub pass: &'static Pass,
    module: &'a Module,
    header: String,
    source: &'a Source,
    print: PrintOptions,
}

impl<'a> Dumps<'a> {
    pub fn new(source: &'a Source, options: DumpOptions) -> Self {
        Dumps { source, options, fingerprint: None }
    }

    pub fn observe<'e>(&mut self, event: Event<'e>) -> Option<Dump<'e>>
    where
        'a: 'e,
    {
        let DumpOptions { before, after, only_after_change, only_after_failure, .. } =
            &self.options;
        match event {
            Event::BeforePass(pass, module) => {
                let is_watched = *only_after_change && after.has(pass);
                self.fingerprint = is_watched.then(|| self.fingerprint(module));
                before.has(pass).then(|| self.dump(format!("Before {}", pass.title), pass, module))
            }
            Event::AfterPass(pass, module) if after.has(pass) && !only_after_failure => {
                let is_same = self.fingerprint.is_some_and(|old| old == self.fingerprint(module));
                (!is_same).then(|| self.dump(format!("After {}", pass.title), pass, module))
            }
            Event::FailedPass(pass, module) if after.has(pass) || *only_after_failure => {
                let mut dump = self.dump(format!("After {} Failed", pass.title), pass, module);
                // An op's custom form may assume that the op is valid.
                dump.print.generic |= ir_core::verify(module).is_err();
                Some(dump)
            }
            _ => None,
        }
    }

    fn dump<'e>(&self, when: String, pass: &'static Pass, module: &'e Module) -> Dump<'e>
    where
        'a: 'e,
    {
        let scope = match module.ir.text_property(module.op, "sym_name") {
            _ if !self.options.module_scope => String::new(),
            Some(name) => format!(" ('builtin.module' operation: @{})", name.escape_debug()),
            None => " ('builtin.module' operation)".to_owned(),
        };
        let header = format!("// -----// IR Dump {when} ({}){scope} //----- //", pass.name);
        Dump { pass, module, header, source: self.source, print: self.options.print }
    }

    fn fingerprint(&self, module: &Module) -> u64 {
        let mut sink = HashingSink(DefaultHasher::new());
        let all = PrintOptions { generic: true, locations: true, ..PrintOptions::default() };
        print_module(module, self.source, all, &mut sink).expect("hashing cannot fail");
        sink.0.finish()
    }
}

impl Selection {
    fn has(&self, pass: &Pass) -> bool {
        self.all && !pass.only_checks || self.named.iter().any(|name| name == pass.name)
    }
}

impl Dump<'_> {
    /// Where MLIR's `-mlir-print-ir-tree-dir` puts the dumps of this module. It is one safe name.
    pub fn folder(&self) -> String {
        let name = self.module.ir.text_property(self.module.op, "sym_name");
        let is_unsafe = |next: char| !next.is_alphanumeric() && !"-_.$".contains(next);
        format!("builtin_module_{}", name.unwrap_or("no-symbol-name").replace(is_unsafe, "_"))
    }

    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{}", self.header)?;
        print_module(self.module, self.source, self.print, out)?;
        writeln!(out)
    }
}

struct HashingSink(DefaultHasher);

impl Write for HashingSink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
