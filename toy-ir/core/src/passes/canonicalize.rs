//! Applies each op's patterns, then drops dead code and gathers the constants.
//!
//! One sweep is enough: a pattern looks only at an op and what feeds it, and all that has been
//! simplified by the time the sweep gets there.

use std::ops::Deref;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use toy_source::Problems;

use super::cse::Computation;
use super::{Pass, erase_dead_code};
use crate::builtin::{Module, UNREGISTERED};
use crate::{Block, Builder, Ir, NewOp, Op, Place, Traits, Value};

pub static CANONICALIZE: Pass = Pass::new(
    "canonicalize",
    "Canonicalizer",
    "applies each op's patterns, and drops dead code",
    run,
);

/// Replaces an op with something simpler, or returns `None` having changed nothing.
///
/// ```
/// # use ir_core::text::{ParseOptions, parse_module};
/// # use ir_core::{Constraint, Dialect, Op, OpDef, Source, Traits};
/// use ir_core::passes::{CANONICALIZE, Rewriter, Rewritten};
///
/// static NOT: OpDef = OpDef {
///     traits: Traits::PURE.union(Traits::SAME_TYPES),
///     operands: &[Constraint::ANY],
///     results: &[Constraint::ANY],
///     patterns: &[cancel_negations],
///     ..OpDef::named("logic.not")
/// };
///
/// fn cancel_negations(rewriter: &mut Rewriter<'_>, outer: Op) -> Option<Rewritten> {
///     let inner = rewriter.defining_op(rewriter.operand(outer, 0))?;
///     let original = rewriter.is(inner, &NOT).then(|| rewriter.operand(inner, 0))?;
///     Some(rewriter.replace(outer, original))
/// }
///
/// # static DIALECTS: &[&Dialect] = &[&Dialect { ops: &[&NOT], ..Dialect::named("logic") }];
/// # let options = ParseOptions { dialects: DIALECTS, allow_unregistered: true };
/// let source = Source::decode("input.mlir", br#"
///     %0 = "other.input"() : () -> i1
///     %1 = "logic.not"(%0) : (i1) -> i1
///     %2 = "logic.not"(%1) : (i1) -> i1
///     "other.output"(%2) : (i1) -> ()
/// "#);
/// let mut module = parse_module(&source, options).unwrap();
/// (CANONICALIZE.run)(&mut module).unwrap();
/// assert!(module.ops_of(&NOT).is_empty());
/// ```
pub type Pattern = fn(&mut Rewriter<'_>, Op) -> Option<Rewritten>;

/// What a pattern may do. It dereferences to the [`Ir`], for looking.
pub struct Rewriter<'ir>(&'ir mut Ir);

/// Proof that a pattern replaced its op.
pub struct Rewritten(());

impl Rewriter<'_> {
    pub fn replace(&mut self, op: Op, value: Value) -> Rewritten {
        self.0.replace(op, value);
        Rewritten(())
    }

    /// `make` may intern the types and attributes that the new op needs. That op gets the location
    /// of `op`, fused with those of the ops that fed `op` and that it bypasses.
    pub fn replace_with_new(&mut self, op: Op, make: impl FnOnce(&mut Ir) -> NewOp) -> Rewritten {
        let ir = &mut *self.0;
        let new = make(ir);
        let mut location = ir.location(op);
        for operand in ir.operands(op).collect::<SmallVec<_, 4>>() {
            if ir.defining_op(operand).is_some() && !new.operands.contains(&operand) {
                location = ir.fuse_locations(location, ir.value_location(operand));
            }
        }
        let mut builder = Builder::before(ir, op);
        builder.location = location;
        let value = builder.value(new);
        self.replace(op, value)
    }
}

impl Deref for Rewriter<'_> {
    type Target = Ir;

    fn deref(&self) -> &Ir {
        self.0
    }
}

fn run(module: &mut Module) -> Result<(), Problems> {
    let body = module.body();
    let ir = &mut module.ir;
    apply_patterns(ir, body);
    erase_dead_code(ir, module.op);
    for function in ir.ops(body).collect::<Vec<_>>() {
        // An unknown op may give the order of the ops inside it a meaning.
        if let Some(entry) = ir.body(function)
            && !ir.is(function, &UNREGISTERED)
        {
            gather_constants(ir, entry);
        }
    }
    Ok(())
}

// ANCHOR: sweep
fn apply_patterns(ir: &mut Ir, block: Block) {
    let mut done = None;
    while let Some(op) = done.map_or(ir.first_op(block), |done| ir.next_op(done)) {
        let mut patterns = ir.def(op).patterns.iter();
        // After a rewrite, its replacement gets a turn.
        if patterns.find_map(|pattern| pattern(&mut Rewriter(ir), op)).is_none() {
            for inner in ir.nested_blocks(op).collect::<Vec<_>>() {
                apply_patterns(ir, inner);
            }
            done = Some(op);
        }
    }
}
// ANCHOR_END: sweep

/// Moves the constants to the top of the block, one of each, and out of its loops and branches.
fn gather_constants(ir: &mut Ir, block: Block) {
    let mut gathered = FxHashMap::default();
    let mut place = Place::Start(block);
    let mut constants = Vec::new();
    find_constants(ir, block, &mut constants);
    for op in constants {
        let Some(computation) = Computation::of(ir, op) else { continue };
        let first = *gathered.entry(computation).or_insert(op);
        if first == op {
            ir.move_op(op, place);
            place = Place::After(op);
        } else {
            ir.merge_into(op, first);
        }
    }
}

fn find_constants(ir: &Ir, block: Block, constants: &mut Vec<Op>) {
    for op in ir.ops(block) {
        if ir.has(op, Traits::CONSTANT) {
            constants.push(op);
        } else if !ir.has(op, Traits::ISOLATED) && !ir.is(op, &UNREGISTERED) {
            ir.nested_blocks(op).for_each(|inner| find_constants(ir, inner, constants));
        }
    }
}
