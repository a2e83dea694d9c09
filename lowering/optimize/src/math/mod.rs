//! Writes out `exp` and its like on vectors as plain arithmetic. Without this, each lane is a call to
//! the C library.

mod functions;
mod notation;

use std::cell::RefCell;

use ir_core::Builder;
use ir_core::passes::Pass;
use itertools::Itertools;
use lowering::dialects::func::Temperature;
use lowering::dialects::lanes::lanes;

use self::notation::Vector;
use crate::walk::each_function;

pub static EXPAND_MATH: Pass = Pass::new(
    "expand-math",
    "ExpandMath",
    "writes out functions of vectors as arithmetic",
    |module| {
        each_function(module, |ir, function, _| {
            let is_hot = Temperature::of(ir, function) == Some(Temperature::Hot);
            for op in ir.walk(function).take_while(|_| is_hot).collect_vec() {
                let Some(formula) = functions::formula(ir.def(op))
                    .filter(|_| lanes(ir, ir.result_type(op)).is_some())
                else {
                    continue;
                };
                let (value, builder) = (ir.operand(op, 0), RefCell::new(Builder::before(ir, op)));
                let result = formula(Vector::new(&builder, value)).value;
                ir.replace(op, result);
            }
        })
    },
);
