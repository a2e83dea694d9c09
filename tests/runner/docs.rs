//! Keeps the docs true. A `console` block must show what its commands print. A `rust` block that
//! starts with `// FILE: ANCHOR` must be that part of the source. A `diff` block must apply, and a
//! link must lead to a file. `UPDATE_EXPECT=1` rewrites the first two.

use std::path::Path;

use expect_test::expect_file;
use libtest_mimic::Trial;

use crate::shell::Shell;

pub fn tests() -> Vec<Trial> {
    let pages = |folder| crate::test_files(folder, |name| name.ends_with(".md"), check);
    ["", "docs", "docs/book", "tests"].into_iter().flat_map(pages).collect()
}

fn check(page: &Path) {
    let shell = Shell::with_file("page.md", "");
    std::os::unix::fs::symlink(crate::project(), shell.path("project")).unwrap();
    shell.output("cp project/docs/book/programs/* .; ln -s project/examples .");

    // Prose and blocks alternate between the fences.
    let mut parts = Vec::new();
    for (index, part) in crate::read(page).split("```").enumerate() {
        if index % 2 == 0 {
            check_links(page, part);
            parts.push(part.to_owned());
        } else {
            let (language, body) = part.split_once('\n').unwrap();
            parts.push(format!("{language}\n{}", true_block(&shell, language, body)));
        }
    }
    expect_file![page].assert_eq(&parts.join("```"));
}

/// What the body of a block should be.
fn true_block(shell: &Shell, language: &str, body: &str) -> String {
    let first_line = body.lines().next().unwrap();
    let origin = first_line.strip_prefix("// ").and_then(|comment| comment.split_once(": "));
    match (language, origin) {
        ("console", _) => run_again(shell, body),
        ("rust", Some((file, anchor))) => format!("{first_line}\n{}", excerpt(file, anchor)),
        ("diff", _) => {
            std::fs::write(shell.path("change"), body).unwrap();
            shell.output("git -C project apply --check < change");
            body.to_owned()
        }
        _ => body.to_owned(),
    }
}

fn run_again(shell: &Shell, session: &str) -> String {
    let mut again = String::new();
    for command in session.lines().filter_map(|line| line.strip_prefix("$ ")) {
        // A command may fail to show its message, but not for want of a program.
        let outcome = shell.run(&format!("exec 2>&1; {command}"));
        assert!(matches!(outcome.status, Some(0 | 1 | 141)), "{command}\n{}", outcome.stdout);
        again += &format!("$ {command}\n");
        for line in outcome.stdout.trim_end().lines() {
            again += &format!("{}\n", line.trim_end());
        }
    }
    again
}

fn excerpt(file: &str, anchor: &str) -> String {
    let source = crate::read(&crate::project().join(file));
    let (before, rest) = source.split_once(&format!("// ANCHOR: {anchor}\n")).expect("an anchor");
    let (lines, _) = rest.split_once(&format!("// ANCHOR_END: {anchor}\n")).expect("its end");
    let indent = before.rsplit('\n').next().unwrap();
    let unindented = |line: &str| format!("{}\n", line.strip_prefix(indent).unwrap_or(line));
    lines.trim_end().lines().map(unindented).collect()
}

fn check_links(page: &Path, prose: &str) {
    for link in prose.split("](").skip(1).filter(|link| !link.starts_with("https:")) {
        let target = link.split(')').next().unwrap();
        let (file, heading) = target.split_once('#').unwrap_or((target, ""));
        let file = if file.is_empty() { page.to_owned() } else { page.with_file_name(file) };
        assert!(file.exists(), "there is no {target}");
        let wanted = format!("# {}\n", heading.replace('-', " "));
        let has_heading = || crate::read(&file).to_lowercase().replace('-', " ").contains(&wanted);
        assert!(heading.is_empty() || has_heading(), "there is no heading {target}");
    }
}
