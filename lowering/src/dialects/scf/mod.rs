//! Structured control flow. A value that changes round a loop is an argument of the loop's block:
//! it starts as an operand, goes on as what the block yields, and ends as a result.

mod carried;
mod syntax;

use ir_core::text::Piece::{Attributes, Custom, ImpliedOperandType, Operand, Text, TypedOperands};
use ir_core::{
    Block, Builder, Constraint, Dialect, Ir, NewOp, Op, OpDef, OpView, Place, Traits, Type, Value,
    Verdict,
};
use rustc_hash::FxHashSet;

pub use self::carried::{Carrier, recarry};
use super::arith;
use super::forms::{BOOLEAN, NUMBERS, TENSOR, segments};

pub static DIALECT: Dialect =
    Dialect::partial("scf", &[&FOR, &PARALLEL, &WHILE, &IF, &YIELD, &CONDITION, &REDUCE]);

pub static FOR: OpDef = OpDef {
    summary: "a loop from a lower bound up to an upper one, in positive steps",
    operands: &[Constraint::INDEX; 3],
    more_operands: Some(CARRIED),
    more_results: Some(CARRIED),
    regions: 1,
    syntax: Some(&[Custom(syntax::FOR), Attributes]),
    verify: Some(verify_for),
    ..OpDef::named("scf.for")
};

pub static PARALLEL: OpDef = OpDef {
    name: "scf.parallel",
    summary: "a loop whose iterations the cores share",
    more_operands: None,
    more_results: None,
    properties: &[segments(|_, _| "array<i32: 1, 1, 1, 0>".into())],
    ..FOR
};

pub static WHILE: OpDef = OpDef {
    summary: "runs its second region for as long as its first says",
    more_operands: Some(CARRIED),
    more_results: Some(CARRIED),
    regions: 2,
    syntax: Some(&[Custom(syntax::WHILE)]),
    verify: Some(|ir, op| {
        let (operands, results) = (ir.operand_types(op), ir.result_types(op));
        verify_region(
            ir,
            op,
            0,
            operands.clone(),
            &CONDITION,
            [Type::I1].into_iter().chain(results.clone()),
        )?;
        verify_region(ir, op, 1, results, &YIELD, operands)
    }),
    ..OpDef::named("scf.while")
};

pub static IF: OpDef = OpDef {
    summary: "runs one of two regions",
    operands: &[BOOLEAN],
    more_results: Some(CARRIED),
    regions: 2,
    syntax: Some(&[
        Text(" "),
        Operand(0),
        ImpliedOperandType(Type::I1),
        Custom(syntax::IF),
        Attributes,
    ]),
    verify: Some(|ir, op| {
        let has_else = !ir.blocks(ir.regions(op)[1]).is_empty() || !ir.results(op).is_empty();
        (0..=usize::from(has_else))
            .try_for_each(|side| verify_region(ir, op, side, [], &YIELD, ir.result_types(op)))
    }),
    ..OpDef::named("scf.if")
};

pub static YIELD: OpDef = OpDef {
    summary: "ends a region, and hands these on",
    traits: Traits::TERMINATOR,
    more_operands: Some(Constraint::ANY),
    syntax: Some(&[Attributes, TypedOperands]),
    verify: Some(|ir, op| {
        let is_inside = ir.parent_op(op).is_some_and(|parent| ir.name(parent).starts_with("scf."));
        ir.require(op, is_inside, "this must end a region of an `scf` op")
    }),
    ..OpDef::named("scf.yield")
};

pub static CONDITION: OpDef = OpDef {
    name: "scf.condition",
    summary: "says whether a `while` goes on, and hands these to its body or its results",
    operands: &[BOOLEAN],
    syntax: Some(&[
        Text("("),
        Operand(0),
        ImpliedOperandType(Type::I1),
        Text(")"),
        Attributes,
        Custom(syntax::FORWARDED),
    ]),
    ..YIELD
};

pub static REDUCE: OpDef = OpDef {
    name: "scf.reduce",
    summary: "ends the body of a parallel loop",
    more_operands: None,
    syntax: Some(&[Attributes]),
    ..YIELD
};

/// Never a buffer, so every buffer's allocation can be found by looking.
const CARRIED: Constraint = Constraint {
    description: "a number, a vector or a tensor",
    accepts: |ir, ty| (NUMBERS.accepts)(ir, ty) || (TENSOR.accepts)(ir, ty),
};

/// An `scf.for` or an `scf.parallel`.
pub struct For {
    /// The lower bound, the upper bound and the step.
    pub bounds: [Value; 3],
    pub counter: Value,
    pub body: Block,
}

impl OpView for For {
    fn of(ir: &Ir, op: Op) -> Option<Self> {
        let body = (ir.is(op, &FOR) || ir.is(op, &PARALLEL)).then(|| ir.body(op))??;
        Some(For {
            bounds: std::array::from_fn(|n| ir.operand(op, n)),
            counter: ir.arguments(body).next()?,
            body,
        })
    }
}

impl For {
    /// `None` unless the bounds are constants.
    pub fn trips(&self, ir: &Ir) -> Option<u64> {
        let [lower, upper, step] = self.bounds.map(|bound| arith::as_integer(ir, bound));
        Some(upper?.saturating_sub(lower?).max(0).unsigned_abs().div_ceil(step?.max(1) as u64))
    }
}

/// The bounds of a loop that counts from 0.
pub fn up_to(builder: &mut Builder, end: u64, step: u64) -> [Value; 3] {
    [0, end, step].map(|bound| arith::index(builder, bound as i64))
}

/// Inserts a loop of the kind `def`. `body` takes the counter and the carried values, and gives their
/// next values.
pub fn counted_loop(
    builder: &mut Builder,
    def: &'static OpDef,
    bounds: [Value; 3],
    first: &[Value],
    body: impl FnOnce(&mut Builder, Value, &[Value]) -> Vec<Value>,
) -> Op {
    let types: Vec<Type> = first.iter().map(|&value| builder.type_of(value)).collect();
    let (region, block) =
        builder.ir.new_body(&[&[Type::INDEX], &types[..]].concat(), builder.location);
    let op = builder.insert(
        NewOp::new(def)
            .operands(bounds)
            .operands(first.iter().copied())
            .results(types)
            .region(region),
    );
    let arguments: Vec<Value> = builder.arguments(block).collect();
    let mut inner = builder.at(Place::End(block));
    let next = body(&mut inner, arguments[0], &arguments[1..]);
    inner.insert(NewOp::new(terminator_of(def)).operands(next));
    op
}

/// The operands of the op that ends `block`.
pub fn yielded(ir: &Ir, block: Block) -> Vec<Value> {
    ir.last_op(block).into_iter().flat_map(|op| ir.operands(op)).collect()
}

/// Moves the ops of `block` to the builder's place, with these values for its arguments. Gives what
/// its terminator, which stays behind, hands on.
pub fn inline_block(builder: &mut Builder, block: Block, arguments: &[Value]) -> Vec<Value> {
    builder.arguments(block).zip(arguments).for_each(|(old, &new)| builder.replace_uses(old, new));
    while let Some(op) = builder.first_op(block).filter(|&op| builder.next_op(op).is_some()) {
        builder.ir.move_op(op, builder.place);
    }
    yielded(builder, block)
}

/// The values from elsewhere that `ops`, or the ops inside them, use.
pub fn captures(ir: &Ir, ops: &[Op]) -> Vec<Value> {
    let (mut seen, mut captured) = (FxHashSet::default(), Vec::new());
    for op in ops.iter().flat_map(|&op| ir.walk(op)) {
        captured.extend(ir.operands(op).filter(|&operand| seen.insert(operand)));
        seen.extend(
            ir.results(op).chain(ir.nested_blocks(op).flat_map(|block| ir.arguments(block))),
        );
    }
    captured
}

pub fn is_control_flow(ir: &Ir, op: Op) -> bool {
    [&FOR, &PARALLEL, &WHILE, &IF].contains(&ir.def(op))
}

fn terminator_of(def: &OpDef) -> &'static OpDef {
    if *def == PARALLEL { &REDUCE } else { &YIELD }
}

fn verify_for(ir: &Ir, op: Op) -> Verdict {
    let carried = ir.operand_types(op).skip(3);
    ir.require(
        op,
        carried.clone().eq(ir.result_types(op)),
        "a loop needs a result for each value that it carries",
    )?;
    let is_rising = arith::as_integer(ir, ir.operand(op, 2)).is_none_or(|step| step > 0);
    ir.require(op, is_rising, "the step must be positive")?;
    verify_region(
        ir,
        op,
        0,
        [Type::INDEX].into_iter().chain(carried.clone()),
        terminator_of(ir.def(op)),
        carried,
    )
}

fn verify_region(
    ir: &Ir,
    op: Op,
    index: usize,
    arguments: impl IntoIterator<Item = Type>,
    terminator: &OpDef,
    yielded: impl IntoIterator<Item = Type>,
) -> Verdict {
    let &[block] = ir.blocks(ir.regions(op)[index]) else {
        return Err(ir.error(op, "each region of this op needs exactly one block"));
    };
    ir.require(
        op,
        ir.argument_types(block).eq(arguments),
        "a block does not take the values that this op carries",
    )?;
    let ends = |last| ir.name(last) == terminator.name && ir.operand_types(last).eq(yielded);
    let message = format_args!(
        "a block must end with `{}` of the values that this op carries",
        terminator.name
    );
    ir.last_op(block).is_some_and(ends).ok_or_else(|| ir.error(op, message.to_string()))
}
