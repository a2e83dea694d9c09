//! Moves ops into a function of their own.

use ir_core::function::{CALLEE, insert_function};
use ir_core::{Attribute, Builder, Ir, NewOp, Op, Place, Type, Value};
use itertools::Itertools;
use lowering::dialects::func::{self, Temperature};
use lowering::dialects::scf;
use rustc_hash::FxHashMap;

use crate::tuning::Tuning;

pub fn temperature(work: u64, tuning: &Tuning) -> Temperature {
    if work >= tuning.min_hot { Temperature::Hot } else { Temperature::Cold }
}

/// The function goes before `beside`. It takes `parameters`, and makes again whatever else `ops` use
/// from outside. Gives the function and a reference to it.
pub fn extract(
    ir: &mut Ir,
    beside: Op,
    name: &str,
    ops: &[Op],
    parameters: &[(Value, Type)],
) -> (Op, Attribute) {
    let location = ir.location(ops[0]);
    let body = ir.new_block(parameters.iter().map(|&(_, ty)| (ty, location)));
    let ty = ir.function_type(parameters.iter().map(|&(_, ty)| ty).collect(), Vec::new());
    let function = insert_function(
        &mut Builder::new(ir, Place::Before(beside), location),
        &func::FUNC,
        name,
        ty,
        Some(body),
    );
    ir.make_private(function);

    let mut inside: FxHashMap<Value, Value> =
        parameters.iter().map(|&(value, _)| value).zip(ir.arguments(body)).collect();
    let builder = &mut Builder::new(ir, Place::End(body), location);
    for value in scf::captures(builder, ops) {
        make_again(builder, value, &mut inside);
    }
    for &op in ops {
        builder.move_op(op, Place::End(body));
        for user in builder.walk(op).collect_vec() {
            builder
                .map_operands(user, |_, operand| inside.get(&operand).copied().unwrap_or(operand));
        }
    }
    builder.insert(NewOp::new(&func::RETURN));
    (function, ir.symbol_attribute(name))
}

pub fn call(
    builder: &mut Builder,
    callee: Attribute,
    arguments: impl IntoIterator<Item = Value>,
) -> Op {
    builder.insert(NewOp::new(&func::CALL).property(CALLEE.name, callee).operands(arguments))
}

fn make_again(builder: &mut Builder, value: Value, inside: &mut FxHashMap<Value, Value>) -> Value {
    if let Some(&known) = inside.get(&value) {
        return known;
    }
    let op = builder.defining_op(value).expect("what is no parameter is the result of a pure op");
    let operands = builder
        .operands(op)
        .collect_vec()
        .into_iter()
        .map(|each| make_again(builder, each, inside))
        .collect_vec();
    let copy =
        builder.value(NewOp::like(builder, op).operands(operands).result(builder.type_of(value)));
    *inside.entry(value).or_insert(copy)
}
