//! Tells toyc's build script where this crate is, so that it can build the copy for executables.

fn main() {
    let manifest = std::env::var("CARGO_MANIFEST_PATH").expect("Cargo sets it");
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::metadata=manifest={manifest}");
}
