//! Loops and branches. As in MLIR's `scf`, what a block assigns goes in through its arguments and
//! comes out through its terminator. Each region has one block, and only tensors are carried.

use ir_core::text::Piece::{Attributes, Custom, TypedOperands};
use ir_core::{Block, Ir, Op, OpDef, OpView, Traits, Value, Verdict};
use toy_source::wording::counted;

use super::constant::verify_limits;
use super::control_syntax;
use super::types::{F64_TENSOR, SETTING};

pub static FOR: OpDef = OpDef {
    summary: "counts from the first operand to before the second, carrying the others",
    traits: Traits::NESTED_EFFECTS,
    operands: &[SETTING, SETTING],
    more_operands: Some(F64_TENSOR),
    more_results: Some(F64_TENSOR),
    regions: 1,
    syntax: Some(&[Custom(control_syntax::FOR), Attributes]),
    verify: Some(verify_for),
    ..OpDef::named("toy.for")
};

/// It has no traits, since even one that does nothing may never end.
pub static WHILE: OpDef = OpDef {
    summary: "runs its second region for as long as its first gives a condition other than 0",
    more_operands: Some(F64_TENSOR),
    more_results: Some(F64_TENSOR),
    regions: 2,
    syntax: Some(&[Custom(control_syntax::WHILE), Attributes]),
    verify: Some(verify_while),
    ..OpDef::named("toy.while")
};

pub static IF: OpDef = OpDef {
    summary: "runs its first region, or its second if the operand is 0",
    traits: Traits::NESTED_EFFECTS,
    operands: &[F64_TENSOR],
    more_results: Some(F64_TENSOR),
    regions: 2,
    syntax: Some(&[Custom(control_syntax::IF), Attributes]),
    verify: Some(|ir, op| (0..2).try_for_each(|region| verify_block(ir, op, region, 0, &YIELD))),
    ..OpDef::named("toy.if")
};

pub static YIELD: OpDef =
    terminator("toy.yield", "ends a block, with the values that the loop or the branch carries");

pub static CONDITION: OpDef = OpDef {
    operands: &[F64_TENSOR],
    ..terminator(
        "toy.condition",
        "ends the first region of a `toy.while`, and passes its values on",
    )
};

#[derive(Clone)]
pub struct For {
    /// Each bound has one element, which must turn out to be whole, and within 2^53 of 0.
    pub lower: Value,
    pub upper: Value,
    pub inits: Vec<Value>,
    /// Takes the counter, as a `tensor<f64>`, and then the carried values.
    pub body: Block,
}

#[derive(Clone)]
pub struct While {
    pub inits: Vec<Value>,
    /// Ends in a `toy.condition` of one element, which passes on the block's arguments unchanged.
    pub before: Block,
    pub after: Block,
}

#[derive(Clone, Copy)]
pub struct If {
    /// One element.
    pub condition: Value,
    pub then: Block,
    pub otherwise: Block,
}

impl OpView for For {
    fn of(ir: &Ir, op: Op) -> Option<Self> {
        let body = ir.is(op, &FOR).then(|| ir.body(op))??;
        let inits = ir.operands(op).skip(2).collect();
        Some(For { lower: ir.operand(op, 0), upper: ir.operand(op, 1), inits, body })
    }
}

impl OpView for While {
    fn of(ir: &Ir, op: Op) -> Option<Self> {
        let mut blocks = ir.is(op, &WHILE).then(|| ir.nested_blocks(op))?;
        let inits = ir.operands(op).collect();
        Some(While { inits, before: blocks.next()?, after: blocks.next()? })
    }
}

impl OpView for If {
    fn of(ir: &Ir, op: Op) -> Option<Self> {
        let mut blocks = ir.is(op, &IF).then(|| ir.nested_blocks(op))?;
        Some(If { condition: ir.operand(op, 0), then: blocks.next()?, otherwise: blocks.next()? })
    }
}

/// Whether `def` is a loop or a branch.
pub fn is_control(def: &OpDef) -> bool {
    *def == FOR || *def == WHILE || *def == IF
}

const fn terminator(name: &'static str, summary: &'static str) -> OpDef {
    OpDef {
        summary,
        traits: Traits::TERMINATOR,
        more_operands: Some(F64_TENSOR),
        syntax: Some(&[TypedOperands, Attributes]),
        verify: Some(|ir, op| {
            let is_inside = ir.parent_op(op).is_some_and(|parent| is_control(ir.def(parent)));
            ir.require(op, is_inside, "this must end a block of `toy.for`, `toy.while` or `toy.if`")
        }),
        ..OpDef::named(name)
    }
}

fn verify_for(ir: &Ir, op: Op) -> Verdict {
    verify_inits(ir, op)?;
    verify_block(ir, op, 0, 1 + ir.results(op).len(), &YIELD)?;
    let counter = ir.body(op).and_then(|body| ir.argument_types(body).next());
    let is_scalar = |ty| (F64_TENSOR.accepts)(ir, ty) && ir.shape(ty) == Some(&[]);
    ir.require(op, counter.is_some_and(is_scalar), "a loop's counter must be a `tensor<f64>`")
}

fn verify_while(ir: &Ir, op: Op) -> Verdict {
    verify_inits(ir, op)?;
    verify_block(ir, op, 0, ir.results(op).len(), &CONDITION)?;
    verify_block(ir, op, 1, ir.results(op).len(), &YIELD)?;
    let forwards = |before| {
        ir.last_op(before).is_some_and(|last| ir.operands(last).skip(1).eq(ir.arguments(before)))
    };
    let message = "`toy.condition` must pass on the arguments of its block, unchanged";
    ir.require(op, ir.body(op).is_some_and(forwards), message)
}

fn verify_inits(ir: &Ir, op: Op) -> Verdict {
    let inits = ir.operands(op).len() - ir.def(op).operands.len();
    ir.require(op, inits == ir.results(op).len(), "a loop needs a first value for each result")
}

/// The last of the block's `arguments` are those that a loop carries, if it has any.
fn verify_block(ir: &Ir, op: Op, region: usize, arguments: usize, terminator: &OpDef) -> Verdict {
    let (name, carried) = (ir.name(op), ir.results(op).len());
    ir.result_types(op).try_for_each(|ty| verify_limits(ir, op, ty))?;
    let &[block] = ir.blocks(ir.regions(op)[region]) else {
        return Err(ir.error(op, format!("each region of `{name}` must have exactly one block")));
    };
    let types = ir.argument_types(block);
    if types.len() != arguments
        || arguments > 0 && !types.skip(arguments - carried).eq(ir.result_types(op))
    {
        return Err(ir.error(op, format!("this block's arguments do not match the `{name}`")));
    }
    let Some(last) = ir.last_op(block).filter(|&last| ir.is(last, terminator)) else {
        return Err(
            ir.error(op, format!("a block of this `{name}` must end in `{}`", terminator.name))
        );
    };
    if ir.operands(last).len() != terminator.operands.len() + carried {
        let message =
            format!("this must pass on {}, as its `{name}` has", counted(carried, "value"));
        return Err(ir.error(last, message));
    }
    Ok(())
}
