//! Reads an old ONNX module from standard input, simplifies it, names its nodes and prints it.

mod legacy;
mod onnx;

use std::io::{self, Read};

use ir_core::builtin::Module;
use ir_core::text::{ParseOptions, PrintOptions, parse_module, print_module};
use ir_core::{Dialect, Problems, Source, passes};

static DIALECTS: &[&Dialect] = &[&onnx::DIALECT, &legacy::DIALECT];

fn main() -> io::Result<()> {
    let mut bytes = Vec::new();
    io::stdin().read_to_end(&mut bytes)?;
    let source = Source::decode("<stdin>", &bytes);
    let module = transform(&source).unwrap_or_else(|problems| {
        for problem in problems {
            eprintln!("line {}: {}", source.position(problem.span.start).line, problem.message);
        }
        std::process::exit(1)
    });
    print_module(&module, &source, PrintOptions::default(), &mut io::stdout())
}

fn transform(source: &Source) -> Result<Module, Problems> {
    let options = ParseOptions { dialects: DIALECTS, allow_unregistered: false };
    let mut module = parse_module(source, options)?;
    ir_core::verify(&module)?;
    for pass in [&passes::CANONICALIZE, &onnx::NAME_NODES] {
        (pass.run)(&mut module)?;
    }
    Ok(module)
}
