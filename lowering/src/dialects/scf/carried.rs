//! Changes what a loop or a branch carries. An op keeps its operands and a block its arguments for
//! life, so this makes new ones.

use ir_core::{Builder, Ir, NewOp, Op, Place, Type, Value};
use itertools::Itertools;

/// Says how some of the carried values are to be carried as any number of others.
pub trait Carrier {
    /// Of the parts. `None` for a value that stays as it is.
    fn types(&self, ir: &Ir, value: Value) -> Option<Vec<Type>>;
    /// Gives the parts of a value that is handed on.
    fn split(&mut self, builder: &mut Builder, value: Value) -> Vec<Value>;
    /// Learns the parts of an argument or a result, and must see to its uses.
    fn join(&mut self, builder: &mut Builder, value: Value, parts: &[Value]);
}

/// Inserts the new op, with the ops of the old one's blocks. The caller erases the old one.
pub fn recarry(builder: &mut Builder, op: Op, carrier: &mut impl Carrier) -> Op {
    let operands = split_operands(builder, op, carrier);
    let mut new = NewOp::like(builder, op).operands(operands).results(types(
        builder,
        builder.results(op),
        carrier,
    ));
    for region in builder.regions(op).to_vec() {
        let Some(&old) = builder.blocks(region).first() else {
            new = new.region(builder.new_region());
            continue;
        };
        let types = types(builder, builder.arguments(old), carrier);
        let (region, block) = builder.ir.new_body(&types, builder.location);
        new = new.region(region);
        let (from, to) = (builder.arguments(old), builder.arguments(block));
        join_all(&mut builder.at(Place::End(block)), from, to, carrier);
        builder.move_ops(old, Place::End(block));

        let end = builder.last_op(block).expect("a verified block has a terminator");
        let mut at_end = Builder::before(builder, end);
        let yielded = split_operands(&mut at_end, end, carrier);
        at_end.insert(NewOp::like(&at_end, end).operands(yielded));
        builder.erase(end);
    }
    let new = builder.insert(new);
    let (from, to) = (builder.results(op), builder.results(new));
    join_all(builder, from, to, carrier);
    new
}

fn types(ir: &Ir, values: impl Iterator<Item = Value>, carrier: &impl Carrier) -> Vec<Type> {
    values
        .flat_map(|value| carrier.types(ir, value).unwrap_or_else(|| vec![ir.type_of(value)]))
        .collect()
}

fn split_operands(builder: &mut Builder, op: Op, carrier: &mut impl Carrier) -> Vec<Value> {
    let operands = builder.operands(op).collect_vec().into_iter();
    operands
        .flat_map(|value| {
            if carrier.types(builder, value).is_some() {
                carrier.split(builder, value)
            } else {
                vec![value]
            }
        })
        .collect()
}

fn join_all(
    builder: &mut Builder,
    old: impl Iterator<Item = Value>,
    mut new: impl Iterator<Item = Value>,
    carrier: &mut impl Carrier,
) {
    for value in old {
        match carrier.types(builder, value) {
            Some(types) => {
                carrier.join(builder, value, &new.by_ref().take(types.len()).collect_vec())
            }
            None => {
                builder.replace_uses(value, new.next().expect("a value that stays has one part"))
            }
        }
    }
}
