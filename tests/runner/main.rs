//! Runs every test of the project. `tests/README.md` says how to add one.

mod docs;
mod edited_loops;
mod generator;
mod interpreter;
mod invariants;
mod limits;
mod listings;
mod messages;
mod numpy;
mod oracle;
mod programs;
mod reference;
mod saved_files;
mod shell;
mod tosa_export;
mod tosa_validation;

use std::path::{Path, PathBuf};

use libtest_mimic::{Arguments, Trial};

fn main() {
    let suites = [
        listings::tests,
        programs::tests,
        interpreter::tests,
        messages::tests,
        docs::tests,
        reference::tests,
        saved_files::tests,
        limits::tests,
        oracle::tests,
        numpy::tests,
        edited_loops::tests,
        tosa_export::tests,
        tosa_validation::tests,
    ];
    let tests = suites.iter().flat_map(|suite| suite()).collect();
    libtest_mimic::run(&Arguments::from_args(), tests).exit();
}

/// A test that fails by panicking.
fn test(name: impl Into<String>, check: impl FnOnce() + Send + 'static) -> Trial {
    Trial::test(name, || {
        check();
        Ok(())
    })
}

/// A test for each source file in `folder`, which is relative to the project.
fn test_each_file(folder: &str, check: fn(&Path)) -> Vec<Trial> {
    test_files(folder, |name| name.ends_with(".toy") || name.ends_with(".mlir"), check)
}

fn test_files(folder: &str, is_wanted: fn(&str) -> bool, check: fn(&Path)) -> Vec<Trial> {
    let mut files: Vec<PathBuf> =
        project().join(folder).read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    files.retain(|file| is_wanted(name_of(file)));
    files.sort();
    assert!(!files.is_empty(), "{folder} has no tests");
    let name = |file: &Path| file.strip_prefix(project()).unwrap().display().to_string();
    files.into_iter().map(|file| test(name(&file), move || check(&file))).collect()
}

fn project() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

fn name_of(file: &Path) -> &str {
    file.file_name().unwrap().to_str().unwrap()
}

fn read(file: &Path) -> String {
    std::fs::read_to_string(file).unwrap()
}
