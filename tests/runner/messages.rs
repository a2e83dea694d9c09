//! Snapshots of what toyc says about bad input. A file holds many cases, each under a comment
//! `----- name [flags]`, and its `.stderr` file holds what they give.

use std::path::Path;

use expect_test::expect_file;
use libtest_mimic::Trial;

use crate::shell::Shell;

pub fn tests() -> Vec<Trial> {
    crate::test_each_file("tests/messages", check)
}

fn check(file: &Path) {
    let (input, separator) = match file.extension().unwrap() == "toy" {
        true => ("input.toy", "# ----- "),
        false => ("input.mlir", "// ----- "),
    };
    let mut snapshot = String::new();
    for case in crate::read(file).split(separator).skip(1) {
        let (header, source) = case.split_once('\n').unwrap();
        let flags = header.split_once('[').map_or("", |(_, flags)| flags.trim_end_matches(']'));
        let outcome = Shell::with_file(input, source).run(&format!("toyc {input} {flags}"));
        let status = if header.starts_with("warning") { 0 } else { 1 };
        assert_eq!((outcome.status, &*outcome.stdout), (Some(status), ""), "{header}");
        snapshot += &format!("----- {header}\n{}\n", outcome.stderr);
    }
    expect_file![file.with_extension("stderr")].assert_eq(&snapshot);
}
