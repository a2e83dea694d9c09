//! Loops and branches become those of `scf`, which count in indices and test an `i1`. Their blocks
//! have been lowered already, and only move.

use ir_core::{Builder, NewOp, Op, OpDef, Place, Type, Value};
use itertools::Itertools;
use toy_ir::dialect as toy;

use super::elementwise::is_true;
use super::tensors::{only_integer, only_number};
use crate::dialects::{arith, check, scf, tensor};

pub fn counted_loop(builder: &mut Builder, op: Op, operands: &[Value]) -> Op {
    let [lower, upper] =
        [0, 1].map(|side| only_integer(builder, operands[side], -check::MAX_EXACT, toy::BOUND));
    let bounds = [lower, upper, arith::index(builder, 1)];
    let old = builder.body(op).expect("a verified loop has a body");
    scf::counted_loop(builder, &scf::FOR, bounds, &operands[2..], |inner, counter, carried| {
        let number = arith::index_to_float(inner, counter);
        let empty = tensor::empty(inner, &[], Type::F64);
        let counter = tensor::insert(inner, number, empty, []);
        scf::inline_block(inner, old, &[&[counter], carried].concat())
    })
}

pub fn branch(builder: &mut Builder, op: Op) -> Op {
    let condition = test(builder, builder.operand(op, 0));
    with_regions(builder, op, &scf::IF, vec![condition])
}

pub fn condition(builder: &mut Builder, operands: &[Value]) -> Op {
    let goes_on = test(builder, operands[0]);
    builder.insert(
        NewOp::new(&scf::CONDITION).operands([goes_on]).operands(operands[1..].iter().copied()),
    )
}

/// An op of the kind `def`, with the blocks and the result types of `op`.
pub fn with_regions(
    builder: &mut Builder,
    op: Op,
    def: &'static OpDef,
    operands: Vec<Value>,
) -> Op {
    let mut new = NewOp::new(def).operands(operands).results(builder.result_types(op));
    for old in builder.nested_blocks(op).collect_vec() {
        let types = builder.argument_types(old).collect_vec();
        let (region, block) = builder.ir.new_body(&types, builder.location);
        builder
            .arguments(old)
            .zip(builder.arguments(block))
            .for_each(|(old, new)| builder.replace_uses(old, new));
        builder.move_ops(old, Place::End(block));
        new = new.region(region);
    }
    builder.insert(new)
}

fn test(builder: &mut Builder, tensor: Value) -> Value {
    let number = only_number(builder, tensor);
    is_true(builder, number)
}
