//! What toyc does with or without LLVM. These tests need no shell and no other program, so they run
//! on every platform.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use tempfile::TempDir;

/// A folder that holds `a.toy`.
struct Folder(TempDir);

impl Folder {
    fn with_program(text: &str) -> Folder {
        let folder = Folder(tempfile::tempdir().unwrap());
        fs::write(folder.path("a.toy"), text).unwrap();
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn toyc(&self, words: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_toyc"));
        command.args(words.split(' ')).current_dir(self.0.path());
        command
    }

    /// The exit status, the output and the messages.
    fn run(&self, words: &str) -> (i32, String, String) {
        let output = self.toyc(words).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
    }

    #[track_caller]
    fn output(&self, words: &str) -> String {
        let (status, output, messages) = self.run(words);
        assert_eq!(status, 0, "toyc {words}\n{messages}");
        output
    }
}

#[test]
fn the_examples_run_and_are_lowered() {
    let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples");
    let files = examples.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let programs: Vec<_> = files.filter(|file| file.extension() == Some("toy".as_ref())).collect();
    assert!(!programs.is_empty());
    for file in programs {
        let folder = Folder::with_program(&fs::read_to_string(&file).unwrap());
        // Git may have given the file Windows's line ends.
        let wanted = fs::read_to_string(file.with_extension("out")).unwrap().replace('\r', "");
        assert_eq!(folder.output("a.toy -emit=interpret"), wanted, "{}", file.display());
        assert!(folder.output("a.toy -emit=mlir-llvm -opt").contains("llvm.func @main"));
    }
}

#[test]
fn a_saved_file_is_replaced_under_all_its_names_and_loads_again() {
    let folder =
        Folder::with_program("def main(n) { save(transpose([[1, 2], [3, n]]), \"x.npy\"); }");
    folder.output("a.toy -emit=interpret n=4");
    fs::hard_link(folder.path("x.npy"), folder.path("y.npy")).unwrap();
    folder.output("a.toy -emit=interpret n=5");
    fs::write(folder.path("b.toy"), "def main(x) { print(\"x is\", x); }").unwrap();
    assert_eq!(folder.output("b.toy -emit=interpret x=y.npy"), "x is 1 3 2 5\n");
    assert_eq!(folder.0.path().read_dir().unwrap().count(), 4, "a scratch file is left");
}

#[test]
fn a_run_time_error_keeps_what_was_printed_and_the_old_output_file() {
    let folder =
        Folder::with_program("def main(n) { for i in range(n) { print(\"at\", [7][i]); } }");
    let (status, output, messages) = folder.run("a.toy -emit=interpret n=2");
    assert_eq!((status, &*output), (1, "at 7\n"));
    assert!(messages.contains("a.toy:1:") && messages.contains("the index 1 is out of range"));

    assert_eq!(folder.output("a.toy -emit=interpret n=1 -o out.txt"), "");
    assert_eq!(folder.run("a.toy -emit=interpret n=2 -o out.txt").0, 1);
    assert_eq!(fs::read_to_string(folder.path("out.txt")).unwrap(), "at 7\n");
}

#[test]
fn the_source_is_never_overwritten() {
    let text = "def main() { save(1, \"./a.toy\"); }";
    let folder = Folder::with_program(text);
    for words in ["a.toy -emit=interpret", "a.toy -emit=ast -o ./a.toy"] {
        let (status, _, messages) = folder.run(words);
        assert!(status == 1 && messages.contains("would overwrite"), "{messages}");
    }
    assert_eq!(fs::read_to_string(folder.path("a.toy")).unwrap(), text);
}

#[test]
fn an_endless_program_ends_with_its_reader() {
    let folder = Folder::with_program("def main() { while 1 { print(\"again\"); } }");
    let mut toyc = folder.toyc("a.toy -emit=interpret").stdout(Stdio::piped()).spawn().unwrap();
    let first = BufReader::new(toyc.stdout.take().unwrap()).lines().next();
    assert_eq!(first.unwrap().unwrap(), "again");
    assert!(toyc.wait().unwrap().success());
}

#[test]
fn deep_nesting_gets_a_message() {
    let [open, close] = ["(", ")"].map(|bracket| bracket.repeat(100_000));
    let folder = Folder::with_program(&format!("def main() {{ print({open}1{close}); }}"));
    let (status, _, messages) = folder.run("a.toy -emit=mlir");
    assert!(status == 1 && messages.contains("nest"), "{messages}");
}

#[cfg(not(feature = "llvm"))]
#[test]
fn without_llvm_a_program_is_interpreted_and_the_later_stages_say_what_they_need() {
    let folder = Folder::with_program("def main() { print(\"sum\", 1 + 2); }");
    assert_eq!(folder.output("a.toy"), "sum 3\n");
    assert!(folder.output("a.toy -emit=html").contains("llvm.func"));
    assert!(folder.output("--version").contains("without LLVM"));
    let stages = ["llvm", "asm", "obj", "exe", "jit"].map(|stage| format!("a.toy -emit={stage}"));
    for words in stages.into_iter().chain(["--runtime-library=shared".to_owned()]) {
        let (status, _, messages) = folder.run(&format!("{words} -o out"));
        assert!(status == 2 && messages.contains("scripts/setup"), "{words}\n{messages}");
        assert!(!folder.path("out").exists());
    }
}
