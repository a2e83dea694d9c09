//! What toy IR means, said as plainly as possible. It shares no logic with the passes or the
//! lowering, so the tests can hold them to it. The compiler never runs it.

use std::fmt::Write;
use std::rc::Rc;

use ir_core::builtin::Module;
use ir_core::{Attribute, Ir, Op, SymbolTable, Value};
use rustc_hash::FxHashMap;

use crate::dialect::{self, StructAccess};

/// What `main` prints. The module must pass `check-main` and `check-shapes`.
pub fn interpret(module: &Module) -> String {
    let symbols = SymbolTable::of(&module.ir, module.op);
    let main = symbols.get(crate::MAIN).expect("there is a `main`");
    let mut interpreter = Interpreter { ir: &module.ir, symbols, output: String::new() };
    interpreter.call(main, Vec::new());
    interpreter.output
}

#[derive(Clone)]
enum Datum {
    Tensor(Rc<Tensor>),
    Struct(Vec<Datum>),
}

struct Tensor {
    shape: Vec<usize>,
    /// In row-major order.
    elements: Vec<f64>,
}

struct Interpreter<'ir> {
    ir: &'ir Ir,
    symbols: SymbolTable<'ir>,
    output: String,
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
            Datum::Tensor(tensor) => &**tensor,
            Datum::Struct(_) => unreachable!("the verifier wants a tensor here"),
        };
        let result = match ir.name(op) {
            "toy.add" => tensor(0).combine(tensor(1), |a, b| a + b),
            "toy.sub" => tensor(0).combine(tensor(1), |a, b| a - b),
            "toy.mul" => tensor(0).combine(tensor(1), |a, b| a * b),
            "toy.neg" => tensor(0).combine(tensor(0), |a, _| -a),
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
                print(&tensor(0).shape, &tensor(0).elements, &mut self.output);
                return None;
            }
            other => panic!("the interpreter has no rule for `{other}`"),
        };
        Some(Datum::Tensor(Rc::new(result)))
    }
}

fn constant(ir: &Ir, value: Attribute) -> Option<Datum> {
    if let Some(fields) = ir.as_array(value) {
        return fields
            .iter()
            .map(|&field| constant(ir, field))
            .collect::<Option<_>>()
            .map(Datum::Struct);
    }
    let (ty, elements) = ir.as_dense(value)?;
    let elements: Vec<f64> = ir.numbers(elements).collect();
    Some(Datum::Tensor(Rc::new(Tensor::filled(ir.shape(ty)?, &elements))))
}

impl Tensor {
    /// `elements` are all of them, or one to repeat.
    fn filled(shape: &[u64], elements: &[f64]) -> Tensor {
        let shape: Vec<usize> = shape.iter().map(|&extent| extent as usize).collect();
        let elements = elements.iter().copied().cycle().take(shape.iter().product()).collect();
        Tensor { shape, elements }
    }

    /// Either may be a scalar.
    fn combine(&self, other: &Tensor, operator: fn(f64, f64) -> f64) -> Tensor {
        let larger = if self.shape.is_empty() { other } else { self };
        let pairs = self.elements.iter().cycle().zip(other.elements.iter().cycle());
        let elements = pairs.take(larger.elements.len()).map(|(&a, &b)| operator(a, b)).collect();
        Tensor { shape: larger.shape.clone(), elements }
    }

    fn transposed(&self) -> Tensor {
        // The result's last index runs fastest, and it is the input's first.
        let source = |mut position: usize| {
            self.shape.iter().fold(0, |source, &extent| {
                let index = position % extent;
                position /= extent;
                source * extent + index
            })
        };
        let elements = (0..self.elements.len()).map(|at| self.elements[source(at)]).collect();
        Tensor { shape: self.shape.iter().rev().copied().collect(), elements }
    }
}

fn print(shape: &[usize], elements: &[f64], output: &mut String) {
    if let [extent, inner @ ..] = shape
        && !inner.is_empty()
    {
        for part in elements.chunks(elements.len() / extent) {
            print(inner, part, output);
            output.push('\n');
        }
        return;
    }
    for element in elements {
        _ = if element.is_nan() { write!(output, "nan ") } else { write!(output, "{element:.6} ") };
    }
}
