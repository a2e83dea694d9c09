//! Builds the copy of the run-time library that toyc carries for executables, and sets link flags.
//! Both live here because `cargo install` honours a build script, but not `.cargo/config.toml`.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

fn main() {
    let out = PathBuf::from(variable("OUT_DIR"));
    prelink(&build_runtime(&out), &out.join("runtime.o"));

    // These are for a quick start: loading takes as long as compiling a small program.
    if variable("CARGO_CFG_TARGET_OS") == "linux" {
        // LLVM's tables then need no relocating.
        println!("cargo::rustc-link-arg-bins=-no-pie");
        println!("cargo::rerun-if-changed=startup.ld");
        println!("cargo::rustc-link-arg-bins=-T{}/startup.ld", env!("CARGO_MANIFEST_DIR"));
        for library in ["stdc++", "z", "zstd"] {
            println!("cargo::rustc-link-lib=static:-bundle={library}");
        }
    }
}

/// Gives the path of the static library. Stable Cargo cannot depend on one, so this runs another.
fn build_runtime(out: &Path) -> PathBuf {
    let (target, folder) = (variable("TARGET"), variable("PROFILE"));
    let profile = if folder == "debug" { "dev" } else { "release" };
    let settings = ["panic='abort'", "debug=false", "incremental=false"];
    let settings = settings.into_iter().chain((profile == "release").then_some("lto=true"));
    run(Command::new(variable("CARGO"))
        .args([
            "rustc",
            "--lib",
            "--crate-type=staticlib",
            "--profile",
            profile,
            "--target",
            &target,
        ])
        .args(["--manifest-path", &variable("DEP_TOYRT_MANIFEST"), "--target-dir"])
        .arg(out)
        .args(settings.map(|setting| format!("--config=profile.{profile}.{setting}")))
        // Sharing the outer build's folder would wait for its lock.
        .env("CARGO_BUILD_BUILD_DIR", out)
        // Executables run elsewhere, so flags such as `-Ctarget-cpu=native` must not reach them.
        .env("CARGO_ENCODED_RUSTFLAGS", "-Cforce-frame-pointers=yes")
        .env_remove("RUSTC_WORKSPACE_WRAPPER"));

    let library = out.join(target).join(folder).join("libtoy_runtime.a");
    let rule = fs::read_to_string(library.with_extension("d")).expect("Cargo lists the sources");
    for source in rule.replace("\\ ", "\0").split_whitespace().skip(1) {
        println!("cargo::rerun-if-changed={}", source.replace('\0', " "));
    }
    library
}

/// Makes one object of what the ABI's functions use, and hides every other name. It links in a
/// fraction of the archive's time, and needs only the C library.
fn prelink(library: &Path, object: &Path) {
    println!("cargo::rerun-if-changed=runtime.ld");
    let symbols = run(Command::new("nm").args(["--defined-only", "--extern-only"]).arg(library));
    let exported = symbols.split_whitespace().filter(|word| word.starts_with("toyrt_"));
    run(Command::new("cc")
        .args(["-r", "-nostdlib", "-Wl,--gc-sections,--force-group-allocation", "-Truntime.ld"])
        .args(exported.map(|name| format!("-Wl,--undefined={name}")))
        .arg(library)
        .args(["-lgcc_eh", "-o"])
        .arg(object));
    run(Command::new("objcopy")
        .args(["--wildcard", "--keep-global-symbol=toyrt_*", "--strip-unneeded"])
        .arg(object));
}

/// Gives what the command prints.
fn run(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    assert!(output.status.success(), "{command:?}\n{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into_owned()
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_else(|_| panic!("Cargo sets {name}"))
}
