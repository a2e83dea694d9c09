//! Writes the reference of ops and passes from their declarations. `UPDATE_EXPECT=1` saves it.

use expect_test::expect_file;
use ir_core::passes::Pass;
use ir_core::{Constraint, Dialect, OpDef};
use itertools::Itertools;
use libtest_mimic::Trial;
use strum::VariantArray;
use toy_driver::pipeline::{self, DIALECTS, LAST_CHAPTER, Stage};

const NOTICE: &str = "<!-- Written by tests/runner/reference.rs from the declarations. -->";

const ABOUT_PASSES: &str = "\
`--passes` and the `-mlir-print-ir` flags take these names. Each is listed with the first command
that runs it. Lowering needs the passes of `-emit=mlir -opt`, so the later stages run those even
without `-opt`. [The IR](ir.md#large-programs) says what is large and what is hot.

An option is a whole number, given as in MLIR: `--passes='name{option=2 other=3},next'`.";

pub fn tests() -> Vec<Trial> {
    let page = |name: &'static str, write: fn() -> String| {
        crate::test(format!("reference/{name}"), move || {
            expect_file![crate::project().join("docs").join(name)].assert_eq(&write());
        })
    };
    vec![page("ops.md", ops), page("passes.md", passes)]
}

fn ops() -> String {
    let section = |dialect: &&Dialect| {
        let rows: String = dialect.ops.iter().copied().map(op_row).collect();
        let heading = "| op | meaning | operands | results | properties |\n|---|---|---|---|---|";
        format!("\n## {}\n\n{heading}\n{rows}", dialect.name)
    };
    let sections: String = DIALECTS.iter().map(section).collect();
    format!("# Ops\n\n{NOTICE}\n\n[The IR](ir.md) shows how the toy ops are written.\n{sections}")
}

fn op_row(op: &OpDef) -> String {
    assert!(!op.summary.is_empty(), "`{}` has no summary", op.name);
    let operands = values(op.operands, op.more_operands);
    let results = values(op.results, op.more_results);
    let properties = op.properties.iter().map(|property| format!("`{}`", property.name)).join(", ");
    format!("| `{}` | {} | {operands} | {results} | {properties} |\n", op.name, op.summary)
}

fn values(fixed: &[Constraint], more: Option<Constraint>) -> String {
    let runs = fixed.iter().map(|each| each.description).dedup_with_count();
    let fixed = runs.map(|(count, description)| match count {
        1 => description.to_owned(),
        _ => format!("{count}, each {description}"),
    });
    fixed.chain(more.map(|more| format!("any number, each {}", more.description))).join("; ")
}

fn passes() -> String {
    let row = |pass: &Pass| {
        let options =
            pass.options.iter().map(|each| format!("<br>`{}`: {}", each.name, each.summary));
        let options: String = options.collect();
        format!("| `{}` | {} | {}{options} |\n", pass.name, first_use(pass), pass.summary)
    };
    let rows: String = pipeline::all_passes().into_iter().map(row).collect();
    let heading = "| pass | first run by | what it does, and its options |\n|---|---|---|";
    format!("# Passes\n\n{NOTICE}\n\n{ABOUT_PASSES}\n\n{heading}\n{rows}")
}

fn first_use(pass: &Pass) -> String {
    // TOSA and the interpreter are side roads, so they come last.
    for &stage in Stage::VARIANTS
        .iter()
        .filter(|&&stage| stage >= Stage::Mlir)
        .sorted_by_key(|&&stage| matches!(stage, Stage::Tosa | Stage::Interpret))
    {
        let name = <&str>::from(stage);
        for (optimize, flag) in [(false, ""), (true, " -opt")] {
            let passes = pipeline::passes(stage, optimize, LAST_CHAPTER);
            if passes.iter().any(|each| each.name == pass.name) {
                return format!("`-emit={name}{flag}`");
            }
        }
    }
    "only `--passes`".to_owned()
}
