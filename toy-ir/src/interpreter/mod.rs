//! What toy IR means, said as plainly as possible. It shares no logic with the passes or the
//! lowering, so the tests can hold them to it. The compiler never runs it.

mod tensor;

use std::collections::BTreeMap;
use std::rc::Rc;

use ir_core::builtin::Module;
use ir_core::{Attribute, Ir, Op, SymbolTable, Value};
use rustc_hash::FxHashMap;

pub use self::tensor::Tensor;
use crate::dialect::{self, StructAccess};

/// What a run leaves behind.
#[derive(Default)]
pub struct Outcome {
    pub printed: String,
    /// By path. The interpreter's files are in memory, and there are none at the start.
    pub files: BTreeMap<String, Rc<Tensor>>,
}

/// Runs `main`. The module must pass `check-main` and `check-shapes`.
pub fn interpret(module: &Module) -> Outcome {
    let symbols = SymbolTable::of(&module.ir, module.op);
    let main = symbols.get(crate::MAIN).expect("there is a `main`");
    let mut interpreter = Interpreter { ir: &module.ir, symbols, outcome: Outcome::default() };
    interpreter.call(main, Vec::new());
    interpreter.outcome
}

#[derive(Clone)]
enum Datum {
    Tensor(Rc<Tensor>),
    Struct(Vec<Datum>),
}

struct Interpreter<'ir> {
    ir: &'ir Ir,
    symbols: SymbolTable<'ir>,
    outcome: Outcome,
}

impl Interpreter<'_> {
    fn call(&mut self, function: Op, arguments: Vec<Datum>) -> Option<Datum> {
        let ir = self.ir;
        let parameters = ir.arguments(ir.body(function)?);
        let mut data: FxHashMap<Value, Datum> = parameters.zip(arguments).collect();
        for op in ir.body_ops(function) {
            let mut operands: Vec<Datum> = ir.operands(op).map(|v| data[&v].clone()).collect();
            if ir.is(op, &dialect::RETURN) {
                return operands.pop();
            }
            data.extend(ir.results(op).zip(self.evaluate(op, operands)));
        }
        None
    }

    fn evaluate(&mut self, op: Op, operands: Vec<Datum>) -> Option<Datum> {
        let ir = self.ir;
        let tensor = |index: usize| match &operands[index] {
            Datum::Tensor(tensor) => tensor,
            Datum::Struct(_) => unreachable!("the verifier wants a tensor here"),
        };
        let axis = || ir.integer_property(op, "axis");
        let result = match ir.name(op) {
            "toy.add" => tensor(0).combine(tensor(1), |a, b| a + b),
            "toy.sub" => tensor(0).combine(tensor(1), |a, b| a - b),
            "toy.mul" => tensor(0).combine(tensor(1), |a, b| a * b),
            "toy.div" => tensor(0).combine(tensor(1), |a, b| a / b),
            "toy.maximum" => tensor(0).combine(tensor(1), maximum),
            "toy.neg" => tensor(0).map(|a| -a),
            "toy.exp" => tensor(0).map(f64::exp),
            "toy.log" => tensor(0).map(f64::ln),
            "toy.sqrt" => tensor(0).map(f64::sqrt),
            "toy.tanh" => tensor(0).map(f64::tanh),
            "toy.abs" => tensor(0).map(f64::abs),
            "toy.sum" => tensor(0).reduce(axis(), 0.0, |a, b| a + b),
            "toy.max" => tensor(0).reduce(axis(), f64::NEG_INFINITY, maximum),
            "toy.matmul" => tensor(0).product(tensor(1)),
            "toy.transpose" => tensor(0).transposed(),
            "toy.reshape" => Tensor::filled(ir.shape(ir.result_type(op))?, &tensor(0).elements),
            "toy.cast" => return Some(operands[0].clone()),
            "toy.constant" | "toy.struct_constant" => {
                return constant(ir, ir.property(op, "value")?);
            }
            "toy.struct_access" => match &operands[0] {
                Datum::Struct(fields) => {
                    return Some(fields[ir.view::<StructAccess>(op)?.index].clone());
                }
                Datum::Tensor(_) => unreachable!("the verifier wants a struct here"),
            },
            "toy.generic_call" => {
                let callee = self.symbols.target(op)?;
                return crate::with_stack(|| self.call(callee, operands));
            }
            "toy.print" => {
                tensor(0).print(&mut self.outcome.printed);
                return None;
            }
            "toy.save" => {
                self.outcome.files.insert(dialect::path(ir, op).to_owned(), Rc::clone(tensor(0)));
                return None;
            }
            "toy.load" => {
                return Some(Datum::Tensor(Rc::clone(&self.outcome.files[dialect::path(ir, op)])));
            }
            other => panic!("the interpreter has no rule for `{other}`"),
        };
        Some(Datum::Tensor(Rc::new(result)))
    }
}

/// As IEEE 754 has it: a NaN wins, and 0 beats -0.
fn maximum(a: f64, b: f64) -> f64 {
    if a.is_nan() || b.is_nan() { f64::NAN } else { std::cmp::max_by(a, b, f64::total_cmp) }
}

fn constant(ir: &Ir, value: Attribute) -> Option<Datum> {
    if let Some(fields) = ir.as_array(value) {
        let fields: Option<_> = fields.iter().map(|&field| constant(ir, field)).collect();
        return fields.map(Datum::Struct);
    }
    let (ty, elements) = ir.as_dense(value)?;
    let elements: Vec<f64> = ir.numbers(elements).collect();
    Some(Datum::Tensor(Rc::new(Tensor::filled(ir.shape(ty)?, &elements))))
}
