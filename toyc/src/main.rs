use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: lowering_llvm::ExitOnFailure = lowering_llvm::ExitOnFailure;

fn main() -> ExitCode {
    // Starting up has touched pages all over LLVM.
    lowering_llvm::release_pages();
    toyc::main(std::env::args_os())
}
