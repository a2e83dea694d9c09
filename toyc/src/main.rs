use std::process::ExitCode;

fn main() -> ExitCode {
    toyc::main(std::env::args_os())
}
