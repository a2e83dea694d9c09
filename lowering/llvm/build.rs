//! Passes on where LLVM is.
//!
//! Asks for exactly one LLVM. inkwell does too, but amid hundreds of lines of other errors.
//! With two, Cargo may get to inkwell first.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    for (name, folder) in std::env::vars() {
        if name.starts_with("DEP_LLVM_") && name.ends_with("_LIBDIR") {
            println!("cargo::metadata=libdir={folder}");
        }
    }
    let features = std::env::var("CARGO_CFG_FEATURE").unwrap_or_default();
    let chosen: Vec<_> = features.split(',').filter(|name| name.starts_with("llvm")).collect();
    let problem = match chosen.len() {
        0 => "no feature chooses an LLVM".to_owned(),
        1 => return,
        _ => format!("the features {} each choose an LLVM", chosen.join(" and ")),
    };
    println!(
        "cargo::error={problem}; choose one, as in `--no-default-features --features llvm19-1`"
    );
}
