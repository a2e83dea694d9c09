//! Runs the tests against NumPy, which are in Python.

use std::path::Path;

use libtest_mimic::Trial;

use crate::shell::Shell;

/// Debian's NumPy is only for Debian's Python, which need not be the first on the path.
const SCRIPT: &str =
    "for python in $(type -aP python3); do $python -c 'import numpy' && break; done
                      $python -m unittest";

pub fn tests() -> Vec<Trial> {
    crate::test_files("tests/numpy", |name| name.starts_with("test_"), check)
}

fn check(file: &Path) {
    let shell = Shell::with_file(crate::name_of(file), crate::read(file));
    std::fs::copy(file.with_file_name("toy.py"), shell.path("toy.py")).unwrap();
    std::os::unix::fs::symlink(crate::project().join("examples"), shell.path("examples")).unwrap();
    shell.output(SCRIPT);
}
