//! From expressions to ops.

use ir_core::function::Signature;
use ir_core::{Attribute, NewOp, OpDef, Type};
use smallvec::SmallVec;

use super::{Emitter, Expr, Routine, Var, with_alignment, with_operands};
use crate::dialects::llvm;

type Vars = SmallVec<Var, 4>;

impl Emitter<'_> {
    pub fn eval(&mut self, expr: impl Into<Expr>) -> Var {
        self.eval_as(expr.into(), Type::I64)
    }

    /// An `int` of C, for a place that gives a literal no type.
    pub fn c_int(&mut self, integer: i32) -> Var {
        self.eval_as(integer.into(), Type::I32)
    }

    /// Makes a call whose result is not needed.
    pub fn run(&mut self, routine: &'static Routine, arguments: Vec<Expr>) {
        self.call_routine(routine, arguments);
    }

    /// An op whose operands and result have one type.
    pub fn arithmetic(&mut self, def: &'static OpDef, operands: &[Var]) -> Var {
        self.value(NewOp::new(def), operands, self.type_of(operands[0]))
    }

    /// Calls an outside function whose operands and result have one type.
    pub fn call_like_operands(&mut self, name: &str, operands: &[Var]) -> Var {
        let ty = self.type_of(operands[0]);
        self.call_outside(name, operands, Some(ty)).expect("it has a result")
    }

    pub fn call_outside(
        &mut self,
        name: &str,
        operands: &[Var],
        result: Option<Type>,
    ) -> Option<Var> {
        let inputs = operands.iter().map(|&operand| self.type_of(operand)).collect();
        let signature = Signature { inputs, results: Vec::from_iter(result), is_variadic: false };
        self.symbols.declare(name, signature);
        let callee = self.builder.symbol_attribute(name);
        self.call(callee, operands, result)
    }

    /// `callee` is a symbol reference.
    pub fn call(
        &mut self,
        callee: Attribute,
        arguments: &[Var],
        result: Option<Type>,
    ) -> Option<Var> {
        self.insert_call(NewOp::new(&llvm::CALL).property("callee", callee), arguments, result)
    }

    /// `global` is a symbol reference.
    pub fn address_of(&mut self, global: Attribute) -> Var {
        self.value(NewOp::new(&llvm::ADDRESS_OF).property("global_name", global), &[], self.pointer)
    }

    pub fn address_of_routine(&mut self, routine: &'static Routine) -> Var {
        self.symbols.require(routine);
        let name = self.builder.symbol_attribute(routine.name);
        self.address_of(name)
    }

    /// A vector of f64 with these in its lanes.
    pub fn vector_of(&mut self, numbers: Vec<Expr>) -> Var {
        let ty = self.builder.vector_type(numbers.len() as u64, Type::F64);
        let mut vector = self.value(NewOp::new(&llvm::ZERO), &[], ty);
        for (lane, number) in (0..).zip(numbers) {
            let operands = [vector, self.eval(number), self.eval(lane)];
            vector = self.arithmetic(&llvm::INSERT_ELEMENT, &operands);
        }
        vector
    }

    /// A vector with `number` in every lane.
    pub fn splat(&mut self, number: Var, lanes: u64) -> Var {
        let ty = self.builder.ir.vector_type(lanes, self.builder.ir.type_of(number.0));
        let operands = [self.value(NewOp::new(&llvm::ZERO), &[], ty), number, self.eval(0)];
        let first = self.arithmetic(&llvm::INSERT_ELEMENT, &operands);
        self.shuffle([first, first], (0..lanes).map(|_| 0))
    }

    /// Picks `lanes` from the two vectors laid end to end.
    pub fn shuffle(&mut self, vectors: [Var; 2], lanes: impl Iterator<Item = u64>) -> Var {
        let lanes: Vec<u64> = lanes.collect();
        let lane = llvm::lane_type(&self.builder, self.type_of(vectors[0]));
        let ty = self.builder.vector_type(lanes.len() as u64, lane);
        let mask = llvm::mask_attribute(&mut self.builder, &lanes);
        self.value(NewOp::new(&llvm::SHUFFLE_VECTOR).property("mask", mask), &vectors, ty)
    }

    /// The number in a vector of one lane.
    pub fn only_lane(&mut self, vector: Var) -> Var {
        self.value(NewOp::new(&llvm::BITCAST), &[vector], Type::F64)
    }

    /// `wanted` is the type to give a literal.
    pub fn eval_as(&mut self, expr: Expr, wanted: Type) -> Var {
        match expr {
            Expr::Var(var) => var,
            Expr::Integer(0) if wanted == self.pointer => {
                self.value(NewOp::new(&llvm::ZERO), &[], wanted)
            }
            Expr::Integer(integer) => {
                let lane = llvm::lane_type(&self.builder, wanted);
                let value = self.builder.integer_attribute(integer, lane);
                self.constant(value, wanted)
            }
            Expr::Float(number) => {
                let value = self.builder.float_attribute(number);
                let ty = llvm::with_lanes_of(&mut self.builder, wanted, Type::F64);
                self.constant(value, ty)
            }
            Expr::Text(text) => {
                let name = self.symbols.text(&mut self.builder, &text);
                self.address_of(name)
            }
            Expr::Binary(on_integers, on_floats, sides) => {
                let operands = self.alike(*sides, wanted);
                let def = on_floats.filter(|_| self.is_float(operands[0])).unwrap_or(on_integers);
                self.arithmetic(def, &operands)
            }
            Expr::Compare(predicates, sides) => self.compare(predicates, *sides),
            Expr::Select(parts) => self.select(*parts, wanted),
            Expr::Cast(def, lane, operand) => {
                let operand = self.eval(*operand);
                let from = self.type_of(operand);
                let ty = llvm::with_lanes_of(&mut self.builder, from, lane);
                self.value(NewOp::new(def), &[operand], ty)
            }
            Expr::Offset(element, parts) => self.offset(element, *parts),
            Expr::Load(ty, address) => {
                let address = self.eval(*address);
                let load = with_alignment(&mut self.builder, NewOp::new(&llvm::LOAD), ty);
                self.value(load, &[address], ty)
            }
            Expr::Intrinsic(name, operands) => self.intrinsic(name, operands, wanted),
            Expr::Call(routine, arguments) => {
                self.call_routine(routine, arguments).expect("the routine has a result")
            }
        }
    }

    /// Evaluates operands that are to have one type, which the literals get from the others.
    fn alike(&mut self, operands: impl IntoIterator<Item = Expr>, mut wanted: Type) -> Vars {
        let mut computed = SmallVec::<Expr, 3>::new();
        for operand in operands {
            if let Expr::Integer(_) | Expr::Float(_) = operand {
                computed.push(operand);
            } else {
                let var = self.eval_as(operand, wanted);
                wanted = self.type_of(var);
                computed.push(var.into());
            }
        }
        computed.into_iter().map(|operand| self.eval_as(operand, wanted)).collect()
    }

    fn compare(&mut self, [on_integers, on_floats]: [&str; 2], sides: [Expr; 2]) -> Var {
        let operands = self.alike(sides, Type::I64);
        let (def, predicate) = match self.is_float(operands[0]) {
            true => (&llvm::FCMP, on_floats),
            false => (&llvm::ICMP, on_integers),
        };
        let number = llvm::predicates(def).iter().position(|&name| name == predicate);
        let number = self.builder.integer_attribute(number.expect("a predicate") as i64, Type::I64);
        let compared = self.type_of(operands[0]);
        let ty = llvm::with_lanes_of(&mut self.builder, compared, Type::I1);
        self.value(NewOp::new(def).property("predicate", number), &operands, ty)
    }

    fn select(&mut self, [condition, yes, no]: [Expr; 3], wanted: Type) -> Var {
        let condition = self.eval(condition);
        let condition_type = self.type_of(condition);
        let lane = llvm::lane_type(&self.builder, wanted);
        let wanted = llvm::with_lanes_of(&mut self.builder, condition_type, lane);
        let choices = self.alike([yes, no], wanted);
        let ty = self.type_of(choices[0]);
        self.value(NewOp::new(&llvm::SELECT), &[condition, choices[0], choices[1]], ty)
    }

    fn offset(&mut self, element: Type, [base, index]: [Expr; 2]) -> Var {
        let base = self.eval(base);
        if index.as_integer() == Some(0) {
            return base;
        }
        let index = self.eval(index);
        let element = self.builder.type_attribute(element);
        let op = NewOp::new(&llvm::GET_ELEMENT_PTR).property("elem_type", element);
        self.value(op, &[base, index], self.pointer)
    }

    fn intrinsic(&mut self, name: &str, operands: Vec<Expr>, wanted: Type) -> Var {
        let operands = self.alike(operands, wanted);
        let lane = if self.is_float(operands[0]) { "f64" } else { "i64" };
        let name = match self.lanes(operands[0]) {
            Some(lanes) => format!("llvm.{name}.v{lanes}{lane}"),
            None => format!("llvm.{name}.{lane}"),
        };
        self.call_like_operands(&name, &operands)
    }

    fn call_routine(&mut self, routine: &'static Routine, arguments: Vec<Expr>) -> Option<Var> {
        let signature = routine.signature(&mut self.builder);
        let types = signature.inputs.iter().copied().chain(std::iter::repeat(Type::I64));
        let arguments = arguments.into_iter().zip(types);
        let arguments: Vars = arguments.map(|(argument, ty)| self.eval_as(argument, ty)).collect();
        let callee = self.builder.symbol_attribute(routine.name);
        let mut call = NewOp::new(&llvm::CALL).property("callee", callee);
        if signature.is_variadic {
            let ty = llvm::function_type(&mut self.builder, &signature);
            call = call.property("var_callee_type", self.builder.type_attribute(ty));
        }
        self.symbols.require(routine);
        self.insert_call(call, &arguments, signature.results.first().copied())
    }

    fn insert_call(&mut self, call: NewOp, arguments: &[Var], result: Option<Type>) -> Option<Var> {
        let call = self.builder.insert(with_operands(call, arguments).results(result));
        self.builder.results(call).next().map(Var)
    }

    fn is_float(&self, var: Var) -> bool {
        llvm::lane_type(&self.builder, self.type_of(var)) == Type::F64
    }
}
