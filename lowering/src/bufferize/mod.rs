//! Gives each tensor a buffer. A new tensor gets a new one and a slice a view. An op that changes part
//! of a tensor takes over its buffer if the old value is not needed again, and else copies it first.
//!
//! ```text
//! %1 = tensor.insert %x into %0[%i]        memref.store %x, %buffer[%i]
//! ```
//!
//! As in the tutorial, a block starts with its allocations and ends by freeing them.

mod assignment;
mod control;
mod liveness;

use ir_core::builtin::Module;
use ir_core::passes::Pass;
use ir_core::{Block, Builder, Ir, NewOp, Op, Traits, Value, Verdict};
use itertools::Itertools;
use toy_ir::dialect as toy;
use toy_source::Problems;

use self::assignment::Assignment;
pub use self::assignment::IN_GLOBAL;
pub use self::liveness::changed_by;
use crate::dialects::layout::Layout;
use crate::dialects::linalg::{self, Generic};
use crate::dialects::views::{self, Slice};
use crate::dialects::{arith, func, memref, scf, tensor};
use crate::errors::cannot_lower;
use crate::symbol_names::SymbolNames;

pub static BUFFERIZE: Pass = Pass::new("bufferize", "Bufferize", "gives each tensor a buffer", run);

fn run(module: &mut Module) -> Result<(), Problems> {
    let mut names = SymbolNames::new(module);
    for function in module.ops_of(&func::FUNC) {
        let ir = &mut module.ir;
        let Some(body) =
            ir.body(function).filter(|_| ir.walk(function).any(|op| has_tensors(ir, op)))
        else {
            continue;
        };
        if ir.blocks(ir.regions(function)[0]).len() > 1
            || ir.arguments(body).any(|each| tensor::is_tensor(ir, each))
        {
            return Err(refuse(ir, function)
                .note("a function on tensors needs one block, and cannot take any")
                .into());
        }
        let mut assignment = Assignment::new(ir, function, &mut names);
        convert_block(ir, &mut assignment, body)?;
        assignment.finish(ir);
    }
    Ok(())
}

fn convert_block(ir: &mut Ir, assignment: &mut Assignment, block: Block) -> Verdict {
    for op in ir.ops(block).collect_vec() {
        if scf::is_control_flow(ir, op) {
            control::convert(&mut Builder::before(ir, op), assignment, op, convert_block)?;
        } else if ir.has(op, Traits::TERMINATOR) && ir.name(op).starts_with("scf.") {
            continue;
        } else if has_tensors(ir, op) {
            convert(&mut Builder::before(ir, op), assignment, op).ok_or_else(|| refuse(ir, op))?;
            assignment.retire(op);
        } else {
            ir.nested_blocks(op)
                .collect_vec()
                .into_iter()
                .try_for_each(|inner| convert_block(ir, assignment, inner))?;
        }
    }
    Ok(())
}

/// `None` if there is no rule.
fn convert(builder: &mut Builder, assignment: &mut Assignment, op: Op) -> Option<()> {
    let operands = builder.operands(op).collect_vec();
    let buffer = match builder.def(op) {
        // These get a buffer only if something reads them.
        def if *def == tensor::EMPTY => return Some(()),
        def if *def == arith::CONSTANT => match arith::as_splat(builder, builder.result(op)) {
            Some(_) => return Some(()),
            None => assignment.literal(builder, op),
        },
        def if *def == linalg::GENERIC => {
            return convert_generic(builder, assignment, builder.view(op)?);
        }
        def if *def == tensor::EXTRACT => {
            extract(builder, assignment, op);
            return Some(());
        }
        def if *def == tensor::INSERT => {
            let buffer = assignment.writable(builder, op, operands[1]);
            memref::store(builder, operands[0], buffer, operands[2..].iter().copied());
            buffer
        }
        def if *def == views::INSERT_SLICE => {
            let (slice, shape) =
                (builder.view::<Slice>(op)?, Layout::of(builder, operands[0]).shape);
            let whole = assignment.writable(builder, op, slice.whole);
            let part = Slice { whole, ..slice }.take(builder, &shape);
            assignment.copy_to(builder, operands[0], part);
            whole
        }
        def if *def == views::EXTRACT_SLICE => {
            let (slice, result) = (builder.view::<Slice>(op)?, builder.result(op));
            let whole = assignment.readable(builder, slice.whole);
            let view = Slice { whole, ..slice }.take(builder, &Layout::of(builder, result).shape);
            if assignment.liveness.is_copied(result) {
                assignment.duplicate(builder, view)
            } else {
                view
            }
        }
        _ if views::is_reshape(builder, op) => {
            let buffer = assignment.contiguous(builder, operands[0]);
            views::reshape(builder, buffer, &Layout::of(builder, builder.result(op)).shape)
        }
        def if *def == toy::LOAD => {
            let layout = Layout::of_type(builder, builder.result_type(op))?;
            let load = NewOp::like(builder, op)
                .result(Layout { is_buffer: true, ..layout }.to_type(builder));
            let buffer = builder.value(load);
            assignment.free_at_end(buffer);
            buffer
        }
        _ if builder.has(op, Traits::OUTPUTS) => {
            operands
                .iter()
                .try_for_each(|&each| Layout::of_type(builder, builder.type_of(each)).map(drop))?;
            let buffers =
                operands.iter().map(|&each| assignment.contiguous(builder, each)).collect_vec();
            builder.insert(NewOp::like(builder, op).operands(buffers));
            return Some(());
        }
        _ => return None,
    };
    assignment.assign(builder.result(op), buffer);
    Some(())
}

fn convert_generic(
    builder: &mut Builder,
    assignment: &mut Assignment,
    generic: Generic,
) -> Option<()> {
    let mut nest = generic.nest.clone();
    for input in &mut nest.inputs {
        input.array = assignment.readable(builder, input.array);
    }
    for inner in generic.ops(builder).filter(|&inner| has_tensors(builder, inner)).collect_vec() {
        builder
            .is(inner, &tensor::EXTRACT)
            .then(|| extract(&mut Builder::before(builder, inner), assignment, inner))?;
        builder.erase(inner);
    }
    for (position, output) in nest.outputs.iter_mut().enumerate() {
        output.array = match generic.reads_output(builder, position) {
            true => assignment.writable(builder, generic.op, output.array),
            false => assignment.allocate(builder, output.array),
        };
        assignment.assign(builder.results(generic.op).at(position), output.array);
    }
    generic.move_body(builder, &nest);
    Some(())
}

fn extract(builder: &mut Builder, assignment: &mut Assignment, op: Op) {
    let tensor = builder.operand(op, 0);
    let buffer = assignment.readable(builder, tensor);
    let subscripts = builder.operands(op).skip(1).collect_vec();
    let (old, new) = (builder.result(op), memref::load(builder, buffer, subscripts));
    builder.replace_uses(old, new);
}

fn has_tensors(ir: &Ir, op: Op) -> bool {
    ir.operands(op).chain(ir.results(op)).any(|value: Value| tensor::is_tensor(ir, value))
}

fn refuse(ir: &Ir, op: Op) -> toy_source::Diagnostic {
    cannot_lower(ir, op, "buffers")
}
