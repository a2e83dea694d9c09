//! Gives an interpreted program the files and the output that a compiled one has.

use ir_core::Verdict;
use ir_core::builtin::Module;
use toy_ir::dialect::SAVE;
use toy_ir::{Host, Tensor};
use toy_runtime::{output, program, stdio, with_tensor};
use toy_source::wording::io_reason;

pub fn run(module: &Module) -> Verdict {
    program::start(module.ir.walk(module.op).any(|op| module.ir.is(op, &SAVE)));
    toy_driver::interpret(module, &mut ThisProcess)
}

struct ThisProcess;

impl Host for ThisProcess {
    fn print(&mut self, text: &str) -> Result<(), String> {
        stdio::write(text.as_bytes());
        Ok(())
    }

    fn load(&mut self, path: &str, name: Option<&str>) -> Result<Tensor, String> {
        with_tensor(path.as_ref(), name, toy_driver::read_stored).map_err(|error| error.to_string())
    }

    fn save(&mut self, path: &str, tensor: &Tensor) -> Result<(), String> {
        let shape = Vec::from_iter(tensor.shape().iter().map(|&extent| extent as u64));
        let in_order = tensor.as_standard_layout();
        let numbers = in_order.as_slice().expect("it is in row-major order");
        output::save(path.as_ref(), &shape, numbers).map_err(|error| io_reason(&error))
    }
}
