//! The rule for each op inside a function.

use ir_core::{Block, Ir, Op, Shape, Subscript, Type, Value, ValueMap, Verdict};
use smallvec::SmallVec;
use toy_ir::dialect as toy;
use toy_source::Diagnostic;

use super::scheduled::Scheduled;
use super::{TARGET, convert_type, rows};
use crate::dialects::affine::{self, Element, For};
use crate::dialects::{arith, func, memref};
use crate::emit::{Emitter, Expr, Var, load};
use crate::runtime::{self, library, memory};
use crate::{cannot_lower, elementwise};

/// LLVM's quick register allocator takes quadratic time in the length of a block.
const MOST_OPS_IN_A_BLOCK: usize = 1024;

/// Leaves out the terminator, if it is a `func.return` or an `affine.yield`.
pub fn convert(e: &mut Emitter, values: &mut ValueMap, block: Block) -> Verdict {
    for (count, op) in (1usize..).zip(e.builder.ops(block).collect::<SmallVec<Op, 8>>()) {
        if count.is_multiple_of(MOST_OPS_IN_A_BLOCK) {
            e.split_block();
        }
        e.builder.location = e.builder.location(op);
        if let Some(Var(value)) = convert_op(e, values, op)? {
            values.insert(e.builder.result(op), value);
        }
    }
    Ok(())
}

pub fn address(e: &mut Emitter, values: &ValueMap, element: &Element) -> Var {
    let dimensions = element.subscripts.iter().zip(memref::shape(&e.builder, element.memref));
    let index = dimensions.fold(Expr::from(0), |index, (&subscript, &extent)| match subscript {
        Subscript::Variable(counter) => index * extent + Var(values.get(counter)),
        Subscript::Constant(constant) => index * extent + constant,
    });
    e.eval(Var(values.get(element.memref)).at(index))
}

/// Returns what stands for the op's result, if it has one.
fn convert_op(e: &mut Emitter, values: &mut ValueMap, op: Op) -> Result<Option<Var>, Diagnostic> {
    let ir = &*e.builder;
    let operands: SmallVec<Var, 4> = ir.operands(op).map(|each| Var(values.get(each))).collect();
    let property = |name| ir.property(op, name).expect("a verified op has its properties");
    let bytes = |buffer: Value| memref::byte_size(ir, ir.type_of(buffer)).unwrap_or_default();
    match ir.def(op) {
        // `main` is the one function whose type changes.
        def if *def == func::CALL && ir.used_symbol(op) != Some(toy_ir::MAIN) => {
            let callee = property("callee");
            let result = ir.result_types(op).next();
            let result = result.map(|ty| convert_type(&mut e.builder, op, ty)).transpose()?;
            return Ok(e.call(callee, &operands, result));
        }
        _ if let Some(blocks) = ir.view(op) => {
            rows::emit(e, property("callee"), &blocks, &operands)
        }
        def if let Some(rule) = elementwise::for_numbers(def) => {
            return Ok(Some(rule.emit(e, &operands)));
        }
        def if *def == arith::CONSTANT => {
            return Ok(Some(match ir.as_integer(property("value")) {
                Some(index) => e.eval(index),
                None => e.constant(property("value"), Type::F64),
            }));
        }
        def if *def == affine::FOR => convert_loop(e, values, op)?,
        def if *def == affine::YIELD || *def == func::RETURN => {}
        def if let Some(element) = ir.view::<Element>(op) => {
            let address = address(e, values, &element);
            if *def == affine::LOAD {
                return Ok(Some(e.eval(load(Type::F64, address))));
            }
            e.store(address, operands[0]);
        }
        def if *def == memref::ALLOC => return Ok(Some(memory::allocate(e, bytes(ir.result(op))))),
        def if *def == memref::DEALLOC => match ir.defining_op(ir.operand(op, 0)) {
            Some(source) if ir.is(source, &toy::LOAD) => {
                library::release(e, operands[0]);
            }
            _ => memory::free(e, operands[0]),
        },
        def if *def == memref::GET_GLOBAL => return Ok(Some(e.address_of(property("name")))),
        def if *def == memref::REINTERPRET_CAST => return Ok(Some(operands[0])),
        def if *def == memref::VIEW => return Ok(Some(e.eval(operands[0].at_byte(operands[1])))),
        _ => return convert_input_or_output(e, op, &operands),
    }
    Ok(None)
}

fn convert_loop(e: &mut Emitter, values: &mut ValueMap, op: Op) -> Verdict {
    if let Some(scheduled) = Scheduled::of(&e.builder, op) {
        scheduled.emit(e, values);
        return Ok(());
    }
    let Some(For { range, counter, body }) = e.builder.view(op) else { return Ok(()) };
    let mut verdict = Ok(());
    if !range.is_empty() {
        e.for_each(range, 1, |e, Var(converted)| {
            values.insert(counter, converted);
            verdict = convert(e, values, body);
        });
    }
    verdict
}

fn convert_input_or_output(
    e: &mut Emitter,
    op: Op,
    operands: &[Var],
) -> Result<Option<Var>, Diagnostic> {
    let ir = &*e.builder;
    let def = ir.def(op);
    let is_known = [&toy::LOAD, &toy::SAVE, &toy::PRINT].contains(&def);
    let Some(shape) = buffer_shape(ir, op).filter(|_| is_known) else {
        return Err(cannot_lower(ir, op, TARGET));
    };
    let path = toy::path(ir, op).to_owned();
    if *def == toy::LOAD {
        return Ok(Some(library::load_file(e, op, &shape)));
    }
    if *def == toy::SAVE {
        library::save(e, operands[0], &shape, &path);
    } else {
        runtime::print::print(e, operands[0], &shape);
    }
    Ok(None)
}

fn buffer_shape(ir: &Ir, op: Op) -> Option<Shape> {
    let ty = ir.operand_types(op).chain(ir.result_types(op)).next()?;
    memref::byte_size(ir, ty).and(ir.shape(ty)).map(Shape::from)
}
