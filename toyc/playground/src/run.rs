//! Runs a program in the interpreter.

use toy_driver::pipeline::Stage;
use toy_driver::report::Renderer;
use toy_driver::{Host, Tensor, interpret};
use toy_formats::npy;

use crate::Browser;
use crate::compile::{Program, compile};
use crate::files::PageFiles;

/// The error is a whole message. What a program means depends on no chapter or pass, so the
/// visitor's choice of those does not apply.
pub fn run(program: &Program, browser: impl Browser) -> Result<(), String> {
    let source = program.source();
    let compiled = compile(&source, &program.options(Stage::Interpret), browser, &mut |_| {});
    let ran = compiled.and_then(|module| {
        let module = module.expect("the last chapter always makes IR");
        Ok(interpret(&module, &mut PageFiles(browser))?)
    });
    ran.map_err(|problems| Renderer::PLAIN.render(&source, &Vec::from_iter(problems)))
}

impl<B: Browser> Host for PageFiles<B> {
    fn print(&mut self, text: &str) -> Result<(), String> {
        self.0.print(text);
        Ok(())
    }

    fn load(&mut self, path: &str, name: Option<&str>) -> Result<Tensor, String> {
        self.with_tensor(path, name, toy_driver::read_stored)
    }

    fn save(&mut self, path: &str, tensor: &Tensor) -> Result<(), String> {
        let mut bytes = npy::header(&Vec::from_iter(tensor.shape().iter().map(|&n| n as u64)));
        bytes.extend(tensor.iter().flat_map(|number| number.to_le_bytes()));
        self.0.write_file(path, &bytes);
        Ok(())
    }
}
