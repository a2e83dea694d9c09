//! Link flags, all for a quick start: loading takes as long as compiling a small program. They live
//! here because `cargo install` honours a build script, but not `.cargo/config.toml`.

fn main() {
    println!("cargo::rerun-if-changed=startup.ld");
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux") {
        // LLVM's tables then need no relocating.
        println!("cargo::rustc-link-arg-bins=-no-pie");
        println!("cargo::rustc-link-arg-bins=-T{}/startup.ld", env!("CARGO_MANIFEST_DIR"));
        for library in ["stdc++", "z", "zstd"] {
            println!("cargo::rustc-link-lib=static:-bundle={library}");
        }
    }
}
