//! Link flags live here because `cargo install` honours a build script, but not `.cargo/config`.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux") {
        // Relocating LLVM's tables at every start would take as long as compiling a small program.
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
