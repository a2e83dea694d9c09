//! Builds the copy of the run-time library that toyc carries for executables, and sets link flags.
//! Both live here because `cargo install` honours a build script, but not `.cargo/config.toml`.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let system = variable("CARGO_CFG_TARGET_OS");
    if system == "windows" {
        // The limit on nesting counts on the stack that other systems give, and not on 1 MiB.
        let is_msvc = variable("CARGO_CFG_TARGET_ENV") == "msvc";
        let flag = if is_msvc { "/STACK:" } else { "-Wl,--stack," };
        println!("cargo::rustc-link-arg-bins={flag}{}", 8 << 20);
    }
    if env::var_os("CARGO_FEATURE_LLVM").is_none() {
        return;
    }
    if system == "windows" {
        println!("cargo::error=on Windows, build with `--no-default-features`, or else in WSL");
        return;
    }

    let out = PathBuf::from(variable("OUT_DIR"));
    let prelink = if system == "macos" { prelink_mach_o } else { prelink_elf };
    prelink(&build_runtime(&out), &out.join("runtime.o"));

    if env::var_os("CARGO_FEATURE_SHARED_LLVM").is_some() {
        // Without this variable there is no LLVM, which llvm-sys reports.
        if let Ok(folder) = env::var("DEP_TOYLLVM_LIBDIR") {
            println!("cargo::rustc-link-arg-bins=-Wl,-rpath,{folder}");
        }
    } else if system == "linux" {
        link_for_a_quick_start();
    }
}

/// Loading takes as long as compiling a small program.
fn link_for_a_quick_start() {
    // LLVM's tables then need no relocating.
    println!("cargo::rustc-link-arg-bins=-no-pie");
    println!("cargo::rerun-if-changed=startup.ld");
    println!("cargo::rustc-link-arg-bins=-T{}/startup.ld", env!("CARGO_MANIFEST_DIR"));
    for library in ["stdc++", "z", "zstd"] {
        // Fedora and Arch have some of these only as shared libraries. `cc` then gives back the name.
        let archive = run(Command::new("cc").arg(format!("-print-file-name=lib{library}.a")));
        if Path::new(&archive).is_absolute() {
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
fn prelink_elf(library: &Path, object: &Path) {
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

/// The same with Apple's linker.
fn prelink_mach_o(library: &Path, object: &Path) {
    run(Command::new("cc")
        .args(["-r", "-nostdlib", "-Wl,-all_load,-exported_symbol,_toyrt_*"])
        .arg(library)
        .arg("-o")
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
