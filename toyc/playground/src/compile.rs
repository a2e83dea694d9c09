//! Compiles what is in the editor, and records the explorer's steps.

use std::sync::Arc;

use ir_core::builtin::Module;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use toy_driver::explorer::{self, Explorer};
use toy_driver::pipeline::{Stage, all_passes};
use toy_driver::{Compiler, Event, Language, Options, Source, pass_list};
use toy_ir::provide_files;
use toy_source::{Diagnostic, Problems, Severity};

use crate::Browser;
use crate::files::PageFiles;

/// The editor's text, and the choices above it.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Program {
    text: String,
    is_mlir: bool,
    chapter: u8,
    optimize: bool,
    /// As for `--passes`. Blank means the usual ones.
    passes: String,
}

/// A diagnostic, for the editor to underline.
#[derive(Serialize)]
struct Mark {
    start: u32,
    end: u32,
    severity: &'static str,
    message: String,
}

impl Program {
    pub fn source(&self) -> Source {
        let name = if self.is_mlir { "main.mlir" } else { "main.toy" };
        Source::decode(name, self.text.as_bytes())
    }

    pub fn options(&self, stage: Stage) -> Options {
        let language = if self.is_mlir { Language::Mlir } else { Language::Toy };
        Options { language, stage, ..Options::default() }
    }

    fn chosen_options(&self) -> Result<Options, String> {
        let passes = (!self.passes.trim().is_empty())
            .then(|| pass_list::parse(&self.passes, &all_passes()))
            .transpose()?;
        let stage = if passes.is_some() { Stage::Mlir } else { explorer::last_stage(self.chapter) };
        if self.is_mlir && stage == Stage::Ast {
            return Err("MLIR has no syntax tree, which is all that chapter 1 shows".to_owned());
        }
        let (chapter, optimize) = (self.chapter, self.optimize);
        Ok(Options { chapter, optimize, passes, ..self.options(stage) })
    }
}

pub fn compile(
    source: &Source,
    options: &Options,
    browser: impl Browser,
    observer: &mut dyn FnMut(Event),
) -> Result<Option<Module>, Problems> {
    let mut compiler = Compiler::new(source, options, observer);
    let Some(mut module) = compiler.read()?.into_module() else { return Ok(None) };
    provide_files(&mut module, Arc::new(PageFiles(browser)));
    compiler.run_passes(&mut module)?;
    Ok(Some(module))
}

pub fn explore(program: &Program, browser: impl Browser) -> Value {
    let options = match program.chosen_options() {
        Ok(options) => options,
        Err(refusal) => return json!({ "refusal": refusal }),
    };
    let source = program.source();
    let mut explorer = Explorer::new(&source, options.language, String::new(), Default::default());
    let mut marks = Vec::new();
    let compiled = compile(&source, &options, browser, &mut |event| {
        if let Event::Warnings(warnings) = event {
            marks.extend(warnings.iter().map(Mark::from));
        }
        explorer.observe(event);
    });
    let problems = Vec::from_iter(compiled.err().into_iter().flatten());
    explorer.add_diagnostics(&problems);
    marks.extend(problems.iter().map(Mark::from));
    let needs_llvm = problems.is_empty() && options.stage >= Stage::Llvm;
    json!({ "page": explorer.into_data(), "marks": marks, "needsLlvm": needs_llvm })
}

impl From<&Diagnostic> for Mark {
    fn from(Diagnostic { span, severity, message, help, .. }: &Diagnostic) -> Mark {
        let severity = match severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
        };
        let help = help.as_ref().map_or_default(|help| format!("\nHelp: {help}"));
        Mark { start: span.start, end: span.end, severity, message: format!("{message}{help}") }
    }
}
