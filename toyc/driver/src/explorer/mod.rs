//! `-emit=html`: watches a compilation, and makes a page of its steps. The page is the files in
//! `page/`, with the steps as JSON.

mod diff;
mod edits;
mod listing;
mod places;

use std::cell::Cell;
use std::io::{self, Write};
use std::ops::Range;

use ir_core::builtin::Module;
use ir_core::passes::Pass;
use ir_core::text::{PrintOptions, print_module_tracking};
use ir_core::{Ir, Location};
use serde::Serialize;
use toy_ast::ast;
use toy_source::{Diagnostic, Severity, Source};

use self::diff::Row;
use self::listing::{Keep, Line, Listing};
use self::places::Places;
use crate::event::Event;
use crate::options::Language;
use crate::pipeline::Stage;
use crate::report::{Renderer, display_name};

pub struct Explorer<'a> {
    source: &'a Source,
    options: PrintOptions,
    /// The IR that the next pass starts from.
    latest: Listing,
    page: Page,
}

/// All that the script is given.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Page {
    flags: String,
    source: Step,
    steps: Vec<Step>,
    places: Places,
    messages: String,
    /// What the errors point at.
    mistakes: Vec<Range<usize>>,
    failed_pass: Option<&'static str>,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Step {
    name: String,
    summary: &'static str,
    syntax: Syntax,
    /// `None` after a pass that changed nothing in them.
    rows: Option<Vec<Row>>,
    /// Whether there are more lines than these.
    is_cut: bool,
}

#[derive(Clone, Copy, Default, Serialize)]
#[serde(rename_all = "lowercase")]
enum Syntax {
    #[default]
    Toy,
    Ast,
    Mlir,
    Llvm,
}

/// How far a page goes with the usual passes of `chapter`.
pub fn last_stage(chapter: u8) -> Stage {
    let mut stages = [Stage::Llvm, Stage::MlirAffine, Stage::Mlir].into_iter();
    stages.find(|stage| stage.chapter() <= chapter).unwrap_or(Stage::Ast)
}

impl<'a> Explorer<'a> {
    /// `flags` are those that chose the passes, for the page to show.
    pub fn new(
        source: &'a Source,
        language: Language,
        flags: String,
        options: PrintOptions,
    ) -> Self {
        let syntax = match language {
            Language::Toy => Syntax::Toy,
            Language::Mlir => Syntax::Mlir,
        };
        let text = Listing::of_source(source.text().as_bytes());
        let page = Page {
            flags,
            source: Step::new(&display_name(source), "", syntax, &text),
            ..Page::default()
        };
        Explorer { source, options, latest: Listing::default(), page }
    }

    pub fn observe(&mut self, event: Event) {
        match event {
            Event::Parsed(tree) => self.add_tree(tree),
            Event::Warnings(warnings) => self.add_diagnostics(warnings),
            Event::FirstIr(module) => self.add_first_ir(module),
            Event::AfterPass(pass, module) if !pass.only_checks => self.add_pass(pass, module),
            Event::FailedPass(pass, _) => self.page.failed_pass = Some(pass.name),
            _ => {}
        }
    }

    fn add_tree(&mut self, tree: &ast::Module) {
        let listing = Listing::record(
            Keep::First,
            |out, current| toy_ast::dump_tracking(tree, self.source, out, current),
            |line, span| line.places.extend(self.page.places.of_node(span)),
        );
        self.page.steps.push(Step::new("AST", "what the parser read", Syntax::Ast, &listing));
    }

    fn add_first_ir(&mut self, module: &Module) {
        self.latest = self.list(module);
        let step = Step::new("MLIR", "the IR before any pass", Syntax::Mlir, &self.latest);
        self.page.steps.push(step);
    }

    fn add_pass(&mut self, pass: &Pass, module: &Module) {
        let listing = self.list(module);
        let rows = diff::changes(&self.latest, &listing);
        let step = Step::new(pass.name, pass.summary, Syntax::Mlir, &listing);
        self.page.steps.push(Step { rows, ..step });
        self.latest = listing;
    }

    /// `locations` has one for each line of `text`.
    pub fn add_llvm_ir(&mut self, text: &[u8], ir: &Ir, locations: &[Location]) {
        let print = |out: &mut dyn Write, current: &Cell<Option<Location>>| {
            text.split_inclusive(|&byte| byte == b'\n').enumerate().try_for_each(|(index, line)| {
                current.set(locations.get(index).copied());
                out.write_all(line)
            })
        };
        let listing = Listing::record(Keep::Main, print, |line, location| {
            line.places = self.page.places.of_location(ir, location.unwrap_or(Location::UNKNOWN));
        });
        let summary = "what LLVM makes machine code from";
        self.page.steps.push(Step::new("LLVM IR", summary, Syntax::Llvm, &listing));
    }

    pub fn add_diagnostics(&mut self, diagnostics: &[Diagnostic]) {
        self.page.messages += &Renderer::PLAIN.render(self.source, diagnostics);
        let errors = diagnostics.iter().filter(|each| each.severity == Severity::Error);
        self.page.mistakes.extend(errors.map(|error| error.span.range()));
    }

    /// What the scripts in `page/` show, for a page that has them already.
    pub fn into_data(self) -> impl Serialize + use<> {
        self.page
    }

    pub fn write_page(&self, out: &mut dyn Write) -> io::Result<()> {
        write!(
            out,
            include_str!("page/page.html"),
            style = include_str!("page/style.css"),
            // Without a `<`, no text of the program's can end the element or open a comment.
            data = serde_json::to_string(&self.page)?.replace('<', r"\u003c"),
            panes = include_str!("page/panes.html"),
            script = script(),
        )
    }

    fn list(&mut self, module: &Module) -> Listing {
        let describe = |line: &mut Line, op| {
            let Some(op) = op else { return };
            line.op = Some(op);
            line.operands = module.ir.operands(op).collect();
            line.places = self.page.places.of_location(&module.ir, module.ir.location(op));
        };
        let mut listing = Listing::record(
            Keep::Main,
            |out, op| print_module_tracking(module, self.source, self.options, out, Some(op)),
            describe,
        );
        if listing.is_cut {
            listing.all_ops.extend(module.ir.walk(module.op));
        }
        listing
    }
}

/// The modules as one. Their names are all distinct, so joining them takes no bundler.
fn script() -> String {
    let modules = [
        include_str!("page/syntax.js"),
        include_str!("page/panes.js"),
        include_str!("page/pointing.js"),
        include_str!("page/controls.js"),
        include_str!("page/source.js"),
        include_str!("page/main.js"),
    ];
    let lines = modules.into_iter().flat_map(|module| module.split_inclusive('\n'));
    lines.filter(|line| !line.starts_with("import ")).collect()
}

impl Step {
    fn new(name: &str, summary: &'static str, syntax: Syntax, listing: &Listing) -> Step {
        let rows = Some(listing.lines.iter().map(Row::kept).collect());
        Step { name: name.to_owned(), summary, syntax, rows, is_cut: listing.is_cut }
    }
}
