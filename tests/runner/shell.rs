//! Runs commands as a user would: in a shell, in an empty folder, with toyc and LLVM's tools on
//! the path.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use tempfile::TempDir;

static PATH: LazyLock<String> = LazyLock::new(|| {
    let toyc = Path::new(env!("CARGO_BIN_EXE_toyc")).parent().unwrap().display();
    format!("{toyc}:{}:{}", llvm_tools().display(), std::env::var("PATH").unwrap())
});

pub struct Shell(TempDir);

#[derive(Debug, PartialEq)]
pub struct Outcome {
    /// `None` if a signal ended it.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Shell {
    pub fn with_file(name: &str, content: impl AsRef<[u8]>) -> Shell {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join(name), content).unwrap();
        Shell(folder)
    }

    pub fn run(&self, script: &str) -> Outcome {
        let output = Command::new("bash")
            .args(["-e", "-o", "pipefail", "-c", script])
            .current_dir(self.0.path())
            .env("PATH", &*PATH)
            .stdin(Stdio::null())
            .output()
            .unwrap();
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        let (stdout, stderr) = (text(&output.stdout), text(&output.stderr));
        Outcome { status: output.status.code(), stdout, stderr }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// What a script that must succeed prints.
    #[track_caller]
    pub fn output(&self, script: &str) -> String {
        let Outcome { status, stdout, stderr } = self.run(script);
        assert_eq!(status, Some(0), "{script}\n{stderr}");
        stdout
    }
}

/// Looks for LLVM 22 where llvm-sys does.
fn llvm_tools() -> PathBuf {
    if let Some(prefix) = std::env::var_os("LLVM_SYS_221_PREFIX") {
        return Path::new(&prefix).join("bin");
    }
    let ask = |config| Command::new(config).arg("--bindir").output().ok();
    let answer = ask("llvm-config-22").or_else(|| ask("llvm-config")).expect("LLVM is installed");
    String::from_utf8(answer.stdout).unwrap().trim().into()
}
