use std::fs::{self, File};
use std::process::Command;

const MESSY: &str = "def main(){print(1);}";
const TIDY: &str = "def main() {\n  print(1);\n}\n";

fn toyc() -> Command {
    Command::new(env!("CARGO_BIN_EXE_toyc"))
}

#[test]
fn files_are_rewritten_unless_that_could_lose_something() {
    let folder = tempfile::tempdir().unwrap();
    let files: [(_, &[u8]); 3] = [
        ("broken.toy", b"def main(){"),
        ("latin.toy", b"#\xe9\ndef f(){}"),
        ("a.toy", MESSY.as_bytes()),
    ];
    files.iter().for_each(|(name, bytes)| fs::write(folder.path().join(name), bytes).unwrap());
    let read = |name| fs::read(folder.path().join(name)).unwrap();
    let run =
        |words: &[&str]| toyc().arg("--format").args(words).current_dir(&folder).output().unwrap();

    assert_eq!(run(&["--check", "a.toy"]).status.code(), Some(1));
    assert_eq!(read("a.toy"), MESSY.as_bytes());
    let input = File::open(folder.path().join("a.toy")).unwrap();
    assert_eq!(toyc().arg("-format").stdin(input).output().unwrap().stdout, TIDY.as_bytes());

    let all = run(&files.map(|(name, _)| name));
    let errors = String::from_utf8(all.stderr).unwrap();
    assert_eq!(all.status.code(), Some(1));
    assert!(
        errors.contains("broken.toy:1:") && errors.contains("latin.toy: it is not UTF-8"),
        "{errors}"
    );
    assert_eq!(files.map(|(name, _)| read(name)), [files[0].1, files[1].1, TIDY.as_bytes()]);
    assert_eq!(run(&["--check", "a.toy"]).status.code(), Some(0));
}
