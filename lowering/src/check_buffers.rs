//! Catches the slips that are easy to make when editing an affine listing, and would crash or
//! print garbage. It runs before the lowering, so a Toy program has nothing for it to check.

use ir_core::builtin::Module;
use ir_core::passes::Pass;
use ir_core::{Ir, Op, Subscript, Value, ValueMap, Verdict};
use rustc_hash::FxHashMap;
use toy_ir::dialect as toy;
use toy_source::Problems;

use crate::dialects::affine::{self, Element, For};
use crate::dialects::{arith, func, memref};

pub static CHECK_BUFFERS: Pass = Pass::check(
    "check-buffers",
    "CheckBuffers",
    "in an affine listing, refuses subscripts out of bounds and uses of freed buffers",
    run,
);

fn run(module: &mut Module) -> Result<(), Problems> {
    let ir = &module.ir;
    let mut checker = Checker { ir, roots: ValueMap::default(), freed_by: FxHashMap::default() };
    let mut problems = Problems::default();
    for op in module.ops_of(&func::FUNC).into_iter().flat_map(|function| ir.walk(function)) {
        problems.extend(checker.check(op).err());
    }
    problems.into_result()
}

struct Checker<'ir> {
    ir: &'ir Ir,
    /// The buffer behind each view.
    roots: ValueMap,
    freed_by: FxHashMap<Value, Op>,
}

impl Checker<'_> {
    fn check(&mut self, op: Op) -> Verdict {
        let ir = self.ir;
        if memref::is_view(ir, op) {
            self.roots.insert(ir.result(op), self.roots.get(ir.operand(op, 0)));
        }
        for buffer in ir.operands(op).map(|operand| self.roots.get(operand)) {
            let definition = ir.defining_op(buffer);
            let changes_it = ir.is(op, &affine::STORE) || ir.is(op, &memref::DEALLOC);
            if changes_it && definition.is_some_and(|op| ir.is(op, &memref::GET_GLOBAL)) {
                return Err(ir.error(op, "a constant global cannot be stored to or freed"));
            }
            if ir.is(op, &affine::STORE) && definition.is_some_and(|op| ir.is(op, &toy::LOAD)) {
                return Err(ir.error(op, "the buffer of a loaded file cannot be stored to"));
            }
            if let Some(&dealloc) = self.freed_by.get(&buffer) {
                let error = ir.error(op, "this uses a buffer that has been freed");
                return Err(error.label(ir.span(dealloc), "freed here"));
            }
            if ir.is(op, &memref::DEALLOC) {
                let is_in_inner_loop = ir.defining_block(buffer) != ir.parent_block(op);
                if is_in_inner_loop {
                    return Err(ir.error(op, "this frees the same buffer on each turn of the loop"));
                }
                self.freed_by.insert(buffer, op);
            }
        }
        ir.view(op).map_or(Ok(()), |element| check_bounds(ir, op, &element))
    }
}

fn check_bounds(ir: &Ir, op: Op, element: &Element) -> Verdict {
    let shape = memref::shape(ir, element.memref);
    for (&subscript, &extent) in element.subscripts.iter().zip(shape) {
        let mut ends = extremes(ir, subscript).into_iter().flatten();
        if let Some(index) = ends.find(|end| !(0..extent as i64).contains(end)) {
            let message = format!("a subscript reaches {index}, outside a dimension of {extent}");
            return Err(ir.error(op, message));
        }
    }
    Ok(())
}

/// The least and the greatest value of a subscript, where they are known.
fn extremes(ir: &Ir, subscript: Subscript<Value>) -> Option<[i64; 2]> {
    let variable = match subscript {
        Subscript::Constant(constant) => return Some([constant; 2]),
        Subscript::Variable(variable) => variable,
    };
    match ir.defining_op(variable) {
        Some(op) if ir.is(op, &arith::CONSTANT) => Some([ir.integer_property(op, "value")?; 2]),
        Some(_) => None,
        None => {
            let For { range, .. } = ir.view(ir.block_owner(ir.defining_block(variable)?)?)?;
            (!range.is_empty()).then(|| [range.start, range.end - 1])
        }
    }
}
