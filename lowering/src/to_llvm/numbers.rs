//! Arithmetic. Most ops have an instruction of the same meaning, and the rest are calls.

use ir_core::{AffineExpr, AffineOperator, NewOp, Op, OpDef, Type, Value};

use self::Code::{Cast, Instruction, Intrinsic};
use super::emitter::Emitter;
use crate::dialects::affine::Applied;
use crate::dialects::lanes::{lane_type, lanes};
use crate::dialects::{arith, llvm, math, vector};

#[derive(Clone, Copy)]
enum Code {
    Instruction(&'static OpDef),
    Cast(&'static OpDef),
    /// `llvm.` and this name.
    Intrinsic(&'static str),
}

#[rustfmt::skip]
static CODES: &[(&OpDef, Code)] = &[
    (&arith::ADDF, Instruction(&llvm::FADD)), (&arith::SUBF, Instruction(&llvm::FSUB)),
    (&arith::MULF, Instruction(&llvm::FMUL)), (&arith::DIVF, Instruction(&llvm::FDIV)),
    (&arith::NEGF, Instruction(&llvm::FNEG)), (&arith::SELECT, Instruction(&llvm::SELECT)),
    (&arith::ADDI, Instruction(&llvm::ADD)), (&arith::SUBI, Instruction(&llvm::SUB)),
    (&arith::MULI, Instruction(&llvm::MUL)), (&arith::DIVSI, Instruction(&llvm::SDIV)),
    (&arith::REMSI, Instruction(&llvm::SREM)), (&arith::ANDI, Instruction(&llvm::AND)),
    (&arith::ORI, Instruction(&llvm::OR)), (&arith::XORI, Instruction(&llvm::XOR)),
    (&arith::SHLI, Instruction(&llvm::SHL)), (&arith::SHRUI, Instruction(&llvm::LSHR)),
    (&arith::SITOFP, Cast(&llvm::SITOFP)), (&arith::UITOFP, Cast(&llvm::UITOFP)),
    (&arith::EXTF, Cast(&llvm::FPEXT)), (&arith::BITCAST, Cast(&llvm::BITCAST)),
    (&arith::INDEX_CAST, Cast(&llvm::BITCAST)),
    (&arith::MAXIMUMF, Intrinsic("maximum")), (&arith::MINIMUMF, Intrinsic("minimum")),
    (&arith::MAXSI, Intrinsic("smax")), (&arith::MINSI, Intrinsic("smin")),
    (&math::ABSF, Intrinsic("fabs")), (&math::SQRT, Intrinsic("sqrt")),
    (&math::FLOOR, Intrinsic("floor")), (&math::COPYSIGN, Intrinsic("copysign")),
    (&vector::FMA, Intrinsic("fmuladd")),
];

impl Emitter<'_> {
    /// `None` for an op that is not arithmetic.
    pub fn arithmetic(&mut self, op: Op, operands: &[Value]) -> Option<Value> {
        let def = self.def(op);
        if *def == arith::CMPF || *def == arith::CMPI {
            return Some(self.compare(arith::predicate(self, op), [operands[0], operands[1]]));
        }
        match code(def) {
            Some(Cast(cast)) => {
                let lane = lane_type(self, self.result_type(op));
                let lane = llvm::type_for(self, lane);
                let is_needless = lane == lane_type(self, self.type_of(operands[0]));
                Some(if is_needless {
                    operands[0]
                } else {
                    arith::convert(self, cast, operands[0], lane)
                })
            }
            Some(_) => Some(self.compute(def, operands)),
            None => Some(self.call_math(math::function_name(def)?, operands)),
        }
    }

    /// For an op of `arith` that has an instruction or an intrinsic.
    pub fn compute(&mut self, def: &OpDef, operands: &[Value]) -> Value {
        let ty = self.type_of(operands[0]);
        match code(def) {
            Some(Instruction(instruction)) => self.apply(instruction, operands),
            Some(Intrinsic(name)) => {
                let count = lanes(self, ty).map_or_default(|lanes| format!("v{lanes}"));
                let name = format!("llvm.{name}.{count}{}", self.spell_type(lane_type(self, ty)));
                let call = self.call_outside(&name, operands, Some(ty));
                self.result(call)
            }
            _ => unreachable!("`{}` has no one instruction", def.name),
        }
    }

    /// The value of each of a map's results.
    pub fn evaluate(&mut self, Applied { map, operands }: &Applied) -> Vec<Value> {
        map.results.iter().map(|result| self.affine_value(result, operands)).collect()
    }

    /// `extreme` is the op that picks among several results.
    pub fn evaluate_one(&mut self, applied: &Applied, extreme: &OpDef) -> Value {
        let values = self.evaluate(applied).into_iter();
        values
            .reduce(|best, value| self.compute(extreme, &[best, value]))
            .expect("a verified map has a result")
    }

    fn affine_value(&mut self, expression: &AffineExpr, operands: &[Value]) -> Value {
        let (operator, [left, right]) = match expression {
            AffineExpr::Variable(position) => return self.get(operands[*position]),
            AffineExpr::Constant(constant) => return self.integer(*constant),
            AffineExpr::Binary(operator, sides) => {
                (operator, sides.each_ref().map(|side| self.affine_value(side, operands)))
            }
        };
        match operator {
            AffineOperator::Add => self.plus(left, right),
            AffineOperator::Mul => self.apply(&llvm::MUL, &[left, right]),
            AffineOperator::Mod => self.modulo(left, right),
            AffineOperator::FloorDiv => {
                let excess = self.modulo(left, right);
                let multiple = self.apply(&llvm::SUB, &[left, excess]);
                self.apply(&llvm::SDIV, &[multiple, right])
            }
            AffineOperator::CeilDiv => {
                let negated = self.times(left, -1);
                let lack = self.modulo(negated, right);
                let multiple = self.plus(left, lack);
                self.apply(&llvm::SDIV, &[multiple, right])
            }
        }
    }

    /// Never negative, unlike LLVM's remainder.
    fn modulo(&mut self, value: Value, divisor: Value) -> Value {
        let remainder = self.apply(&llvm::SREM, &[value, divisor]);
        let raised = self.plus(remainder, divisor);
        self.apply(&llvm::UREM, &[raised, divisor])
    }

    /// The C library's function, for each lane.
    fn call_math(&mut self, name: &str, operands: &[Value]) -> Value {
        let ty = self.type_of(operands[0]);
        let Some(count) = lanes(self, ty) else {
            let call = self.call_outside(name, operands, Some(ty));
            return self.result(call);
        };
        let each = |lane| {
            let numbers: Vec<Value> =
                operands.iter().map(|&operand| self.lane(operand, lane)).collect();
            self.call_math(name, &numbers)
        };
        let numbers: Vec<Value> = (0..count).map(each).collect();
        self.vector_of(ty, &numbers)
    }

    pub fn lane(&mut self, vector: Value, lane: u64) -> Value {
        let op = NewOp::new(&llvm::EXTRACT_ELEMENT).result(lane_type(self, self.type_of(vector)));
        let op = op.operands([vector, self.integer(lane as i64)]);
        self.value(op)
    }

    /// A vector with `numbers` in its first lanes.
    pub fn vector_of(&mut self, ty: Type, numbers: &[Value]) -> Value {
        (0..).zip(numbers).fold(self.zero(ty), |vector, (lane, &number)| {
            let op =
                NewOp::new(&llvm::INSERT_ELEMENT).operands([vector, number, self.integer(lane)]);
            self.value(op.result(ty))
        })
    }
}

fn code(def: &OpDef) -> Option<Code> {
    CODES.iter().find(|(known, _)| *known == def).map(|&(_, code)| code)
}
