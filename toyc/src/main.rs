use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: lowering_llvm::ExitOnFailure = lowering_llvm::ExitOnFailure;

fn main() -> ExitCode {
    toyc::main(std::env::args_os())
}
