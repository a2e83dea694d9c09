//! Files that say how to test them, as in LLVM: each `RUN:` line is a shell command that must
//! succeed, with `%s` for the file. Most pipe a listing into FileCheck.

use std::path::Path;

use libtest_mimic::Trial;

use crate::shell::Shell;

pub fn tests() -> Vec<Trial> {
    let folders = ["tests/stages", "tests/passes", "tests/command-line"];
    folders.into_iter().flat_map(|folder| crate::test_each_file(folder, check)).collect()
}

fn check(file: &Path) {
    let name = crate::name_of(file);
    let text = crate::read(file);
    let commands: Vec<&str> =
        text.lines().filter_map(|line| Some(line.split_once(" RUN: ")?.1)).collect();
    assert!(!commands.is_empty(), "there is no RUN line");
    let shell = Shell::with_file(name, &text);
    for command in commands {
        shell.output(&command.replace("%s", name));
    }
}
