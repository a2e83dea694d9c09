//! What each element-wise op does to single numbers.

use ir_core::{Builder, OpDef, Type, Value};
use toy_ir::dialect as toy;

use self::Rule::{Arithmetic, Comparison, Logic, Where};
use crate::dialects::{arith, math};

#[derive(Clone, Copy)]
pub enum Rule {
    Arithmetic(&'static OpDef),
    /// The name of a predicate of `arith.cmpf`.
    Comparison(&'static str),
    /// An op on the truths of the operands.
    Logic(&'static OpDef),
    Where,
}

static RULES: &[(&OpDef, Rule)] = &[
    (&toy::ADD, Arithmetic(&arith::ADDF)),
    (&toy::SUB, Arithmetic(&arith::SUBF)),
    (&toy::MUL, Arithmetic(&arith::MULF)),
    (&toy::DIV, Arithmetic(&arith::DIVF)),
    (&toy::NEG, Arithmetic(&arith::NEGF)),
    (&toy::MAXIMUM, Arithmetic(&arith::MAXIMUMF)),
    (&toy::MINIMUM, Arithmetic(&arith::MINIMUMF)),
    (&toy::LESS, Comparison("olt")),
    (&toy::LESS_EQUAL, Comparison("ole")),
    (&toy::GREATER, Comparison("ogt")),
    (&toy::GREATER_EQUAL, Comparison("oge")),
    (&toy::EQUAL, Comparison("oeq")),
    (&toy::NOT_EQUAL, Comparison("une")),
    (&toy::AND, Logic(&arith::ANDI)),
    (&toy::OR, Logic(&arith::ORI)),
    (&toy::WHERE, Where),
];

impl Rule {
    /// An op without a row is the function of the math dialect that has its name, if there is one.
    pub fn of(def: &OpDef) -> Option<Rule> {
        let function = || {
            math::DIALECT
                .ops
                .iter()
                .find(|each| math::function_name(each) == def.name.strip_prefix("toy."))
        };
        RULES
            .iter()
            .find(|(toy, _)| *toy == def)
            .map(|&(_, rule)| rule)
            .or_else(|| function().copied().map(Arithmetic))
    }

    pub fn apply(self, builder: &mut Builder, numbers: &[Value]) -> Value {
        let truth = match self {
            Arithmetic(def) => return arith::apply(builder, def, numbers),
            Where => {
                let condition = is_true(builder, numbers[0]);
                return arith::apply(builder, &arith::SELECT, &[condition, numbers[1], numbers[2]]);
            }
            Comparison(predicate) => arith::compare(builder, predicate, [numbers[0], numbers[1]]),
            Logic(def) => {
                let truths = [numbers[0], numbers[1]].map(|number| is_true(builder, number));
                arith::apply(builder, def, &truths)
            }
        };
        arith::convert(builder, &arith::UITOFP, truth, Type::F64)
    }
}

/// Any number but 0 is true, NaN too.
pub fn is_true(builder: &mut Builder, number: Value) -> Value {
    let zero = arith::float(builder, 0.0);
    arith::compare(builder, "une", [number, zero])
}
