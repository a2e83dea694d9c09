//! Link flags, all for a quick start: loading takes as long as compiling a small program. They live
//! here because `cargo install` honours a build script, but not `.cargo/config.toml`.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux") {
        // LLVM's tables then need no relocating.
        println!("cargo::rustc-link-arg-bins=-no-pie");
        // Its initializers then lie together, on few pages.
        println!("cargo::rustc-link-arg-bins=-Wl,-z,keep-text-section-prefix");
        for library in ["stdc++", "z", "zstd"] {
            println!("cargo::rustc-link-lib=static:-bundle={library}");
        }
    }
}
