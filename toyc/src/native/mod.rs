//! All that needs LLVM: it takes the llvm dialect to LLVM IR or machine code, and runs that.

mod jit;
mod link;

use std::io;
use std::process::ExitCode;

use ir_core::builtin::Module;
use lowering_llvm::{Backend, Cpu, DebugInfo};
use toy_driver::pipeline::Stage;
use toy_runtime::output::Content;
use toy_runtime::pool;
use toy_source::Source;
use toy_source::wording::io_reason;

use crate::cli::{Arguments, LibraryForm};
use crate::failure::Failure;
use crate::files::Output;
use crate::instrumentation::Instrumentation;

pub fn generate_code(
    module: &Module,
    arguments: &Arguments,
    source: &Source,
    output: &Output,
    steps: &mut Instrumentation,
) -> Result<ExitCode, Failure> {
    let cpu = Cpu::named(&arguments.target_cpu);
    let mut backend = Backend::new(module, &cpu, arguments.optimizes())?;
    backend.debug_info = debug_info(arguments, source);
    let timer = &mut steps.timer;
    let (bytes, content) = match arguments.stage() {
        Stage::Llvm => (timer.time("LLVM", || backend.llvm_ir())?, Content::Data),
        Stage::Asm => (timer.time("LLVM", || backend.assembly())?, Content::Data),
        Stage::Obj => {
            let object = timer.time("LLVM", || backend.object())?;
            (timer.time("Linker", || link::object(&[object])).map_err(unlinked)?, Content::Data)
        }
        Stage::Exe => {
            let objects = timer.time("LLVM", || objects(&backend, arguments))?;
            let linked = timer.time("Linker", || link::executable(&objects));
            (linked.map_err(unlinked)?, Content::Executable)
        }
        _ => {
            let objects = timer.time("LLVM", || objects(&backend, arguments))?;
            let linked = timer.time("Linker", move || jit::link(&objects)).map_err(unlinked)?;
            // Like the module, it is left for the end of the process to free.
            let executable = Box::leak(Box::new(linked));
            return Ok(timer.time("Program", || jit::run(executable, output))?.into());
        }
    };
    if steps.explorer.is_some() {
        let locations = steps.timer.time("LLVM", || backend.llvm_ir_locations())?;
        steps.explore(|explorer| explorer.add_llvm_ir(&bytes, &module.ir, &locations));
    } else {
        steps.timer.time("Output", || output.write_as(content, |out| out.write_all(&bytes)))?;
    }
    Ok(ExitCode::SUCCESS)
}

pub fn runtime_library(form: LibraryForm) -> io::Result<Vec<u8>> {
    match form {
        LibraryForm::Object => Ok(link::RUNTIME.to_vec()),
        LibraryForm::Shared => link::shared_runtime(),
    }
}

fn debug_info<'a>(arguments: &Arguments, source: &'a Source) -> Option<DebugInfo<'a>> {
    if arguments.debug_info {
        // With this a debugger finds the source from any folder.
        let folder = std::env::current_dir().unwrap_or_default();
        return Some(DebugInfo::Lines { source, folder: folder.display().to_string() });
    }
    // The tutorial's listings of LLVM IR have it.
    let is_tutorial = arguments.chapter.is_some() && arguments.stage() == Stage::Llvm;
    is_tutorial.then(|| DebugInfo::Lines { source, folder: String::new() })
}

fn objects(backend: &Backend, arguments: &Arguments) -> Result<Vec<Vec<u8>>, Failure> {
    let objects = match arguments.mlir.one_thread {
        true => backend.object_jobs(1).into_iter().map(|job| job()).collect(),
        false => pool::map(backend.object_jobs(pool::threads()), |job| job()),
    };
    Ok(objects.into_iter().collect::<Result<_, _>>()?)
}

fn unlinked(error: io::Error) -> Failure {
    Failure::Refusal(format!("cannot link the program: {}", io_reason(&error)), 1)
}
