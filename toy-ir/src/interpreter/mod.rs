//! Runs toy IR, before or after any pass on tensors. It shares the ops' shape rules with the
//! compiler, and nothing with the lowering, so the tests can hold that to it.

mod host;
mod liveness;
mod matmul;
mod operations;
mod parts;
mod printing;
mod tensor;

use std::rc::Rc;

use ir_core::builtin::Module;
use ir_core::{Attribute, Block, Ir, Mismatch, Op, SecondaryMap, SymbolTable, Traits, Value};
use itertools::Itertools;
use smallvec::SmallVec;
use toy_source::Diagnostic;

pub use self::host::{Host, InMemory};
use self::liveness::Liveness;
pub(crate) use self::operations::evaluate;
pub use self::tensor::Tensor;
pub(crate) use self::tensor::of_attribute;
use self::tensor::{only_element, shape_of};
use crate::dialect::{self, Item, PrintLine, StructAccess, known, shapes};

/// Runs `main`. The module must pass `check-main` and `check-shapes`.
pub fn interpret(module: &Module, host: &mut dyn Host) -> Result<(), Diagnostic> {
    let ir = &module.ir;
    let symbols = SymbolTable::of(ir, module.op);
    let main = symbols.get(crate::MAIN).expect("there is a `main`");
    let liveness = &Liveness::of(ir, ir.body_ops(module.op));
    Interpreter { ir, symbols, liveness, host, data: SecondaryMap::new() }
        .call(main, Data::new())
        .map(drop)
}

#[derive(Clone)]
enum Datum {
    Tensor(Tensor),
    Struct(Rc<[Datum]>),
}

type Data = SmallVec<Datum, 2>;

struct Interpreter<'a> {
    ir: &'a Ir,
    symbols: SymbolTable<'a>,
    liveness: &'a Liveness,
    host: &'a mut dyn Host,
    /// Without recursion no function is active twice, so one table serves all calls.
    data: SecondaryMap<Value, Option<Datum>>,
}

impl Interpreter<'_> {
    fn call(&mut self, function: Op, arguments: Data) -> Result<Data, Diagnostic> {
        let body = self.ir.body(function).filter(|_| self.ir.is(function, &dialect::FUNC));
        let body =
            body.ok_or_else(|| self.ir.error(function, "the interpreter runs only toy ops"))?;
        self.run(body, arguments)
    }

    /// Gives the operands of the block's terminator.
    fn run(&mut self, block: Block, arguments: Data) -> Result<Data, Diagnostic> {
        let ir = self.ir;
        for (value, datum) in ir.arguments(block).zip(arguments) {
            self.data[value] = ir.is_used(value).then_some(datum);
        }
        for op in ir.ops(block) {
            let releases = &self.liveness.releases[op];
            let held =
                |value| self.data[value].clone().expect("a value is held until its last use");
            let operands = ir.operands(op).map(held).collect();
            releases.before.iter().for_each(|&value| self.data[value] = None);
            if ir.has(op, Traits::TERMINATOR) {
                return Ok(operands);
            }
            let results = match self.symbols.target(op) {
                Some(callee) => crate::with_stack(|| self.call(callee, operands))?,
                None if ir.regions(op).is_empty() => {
                    self.execute(op, operands).map_err(at(ir, op))?
                }
                None => self.control(op, operands)?,
            };
            for (value, datum) in ir.results(op).zip(results) {
                self.data[value] = Some(datum);
            }
            releases.after.iter().for_each(|&value| self.data[value] = None);
        }
        unreachable!("a verified block ends in a terminator")
    }

    fn control(&mut self, op: Op, mut carried: Data) -> Result<Data, Diagnostic> {
        let ir = self.ir;
        let blocks: SmallVec<Block, 2> = ir.nested_blocks(op).collect();
        let first_number = |data: &mut Data| only_element(&data.remove(0).into_tensor());
        match ir.name(op) {
            "toy.if" => self.run(blocks[usize::from(first_number(&mut carried) == 0.0)], carried),
            "toy.for" => {
                let [lower, upper] = [(); 2].map(|()| known::bound(first_number(&mut carried)));
                for counter in lower.map_err(at(ir, op))?..upper.map_err(at(ir, op))? {
                    carried.insert(0, Datum::Tensor(Tensor::from_elem(&[][..], counter as f64)));
                    carried = self.run(blocks[0], carried)?;
                }
                Ok(carried)
            }
            "toy.while" => loop {
                carried = self.run(blocks[0], carried)?;
                if first_number(&mut carried) == 0.0 {
                    return Ok(carried);
                }
                carried = self.run(blocks[1], carried)?;
            },
            _ => Err(at(ir, op)(unknown_op(ir, op))),
        }
    }

    /// Runs an op that has no blocks.
    fn execute(&mut self, op: Op, mut operands: Data) -> Result<Data, Mismatch> {
        let ir = self.ir;
        let result = match ir.name(op) {
            _ if ir.def(op).infer_shape.is_some() => Datum::Tensor(evaluate(
                ir,
                op,
                operands.into_iter().map(Datum::into_tensor).collect(),
            )?),
            "toy.constant" | "toy.struct_constant" => {
                constant(ir, ir.property(op, "value").expect("a constant has a value"))?
            }
            "toy.struct" => Datum::Struct(operands.into_iter().collect()),
            "toy.struct_access" => match (&operands[0], ir.view(op)) {
                (Datum::Struct(fields), Some(StructAccess { index, .. })) => fields[index].clone(),
                _ => unreachable!("the verifier wants a struct here"),
            },
            "toy.load" => Datum::Tensor(self.load(op)?),
            "toy.save" => {
                let path = dialect::path(ir, op);
                let saved = self.host.save(path, &operands.remove(0).into_tensor());
                saved.map_err(|reason| Mismatch::new(format!("cannot save `{path}`: {reason}")))?;
                return Ok(Data::new());
            }
            "toy.print" | "toy.print_line" => {
                let text = printed(ir.view(op), operands.into_iter().map(Datum::into_tensor));
                self.host.print(&text).map_err(Mismatch::new)?;
                return Ok(Data::new());
            }
            _ => return Err(unknown_op(ir, op)),
        };
        Ok([result].into())
    }

    fn load(&mut self, op: Op) -> Result<Tensor, Mismatch> {
        let ir = self.ir;
        let path = dialect::path(ir, op);
        let refuse = |reason| Mismatch::new(format!("cannot load `{path}`: {reason}"));
        let tensor =
            self.host.load(path, ir.text_property(op, dialect::NAME.name)).map_err(refuse)?;
        let actual = shape_of(&tensor);
        toy_source::limits::check_shape(&actual).map_err(refuse)?;
        match ir.shape(ir.result_type(op)) {
            Some(declared) if *declared != *actual => {
                Err(refuse(shapes::contradiction(&actual, declared).message))
            }
            _ => Ok(tensor),
        }
    }
}

impl Datum {
    fn into_tensor(self) -> Tensor {
        match self {
            Datum::Tensor(tensor) => tensor,
            Datum::Struct(_) => unreachable!("the verifier wants a tensor here"),
        }
    }
}

fn constant(ir: &Ir, value: Attribute) -> Result<Datum, Mismatch> {
    match ir.as_array(value) {
        Some(fields) => {
            fields.iter().map(|&field| constant(ir, field)).try_collect().map(Datum::Struct)
        }
        None => of_attribute(ir, value).map(Datum::Tensor),
    }
}

/// What a `toy.print_line` prints, or else a `toy.print`.
fn printed(line: Option<PrintLine>, mut tensors: impl Iterator<Item = Tensor>) -> String {
    let Some(PrintLine { items }) = line else {
        let mut text = String::new();
        tensors.for_each(|tensor| printing::write_tensor(tensor.view(), &mut text));
        return text;
    };
    let mut words = items.into_iter().map(|item| match item {
        Item::Text(text) => text,
        Item::Value(_) => tensors.next().iter().flatten().copied().map(printing::general).join(" "),
    });
    words.join(" ") + "\n"
}

fn unknown_op(ir: &Ir, op: Op) -> Mismatch {
    Mismatch::new(format!("the interpreter cannot run `{}`", ir.name(op)))
}

fn at(ir: &Ir, op: Op) -> impl Fn(Mismatch) -> Diagnostic {
    move |mismatch| ir.error(op, mismatch.message).maybe_help(mismatch.help)
}
