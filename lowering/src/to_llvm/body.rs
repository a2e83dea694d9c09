//! The rule for each op inside a function.

use ir_core::{Block, Ir, NewOp, Op, OpDef, Shape, Subscript, Type, Value, ValueMap, Verdict};
use smallvec::SmallVec;
use toy_ir::dialect as toy;
use toy_source::Diagnostic;

use super::emitter::Emitter;
use super::libc::Function;
use super::print::print;
use super::{TARGET, convert_type};
use crate::cannot_lower;
use crate::dialects::affine::{self, Element, For};
use crate::dialects::{arith, func, llvm, memref};

/// The ops that only change their name.
static ARITHMETIC: &[(&OpDef, &OpDef)] = &[
    (&arith::ADDF, &llvm::FADD),
    (&arith::SUBF, &llvm::FSUB),
    (&arith::MULF, &llvm::FMUL),
    (&arith::NEGF, &llvm::FNEG),
];

pub fn convert(
    emitter: &mut Emitter,
    values: &mut ValueMap,
    block: Block,
    returns_status: bool,
) -> Verdict {
    let mut cursor = emitter.builder.first_op(block);
    while let Some(op) = cursor {
        cursor = emitter.builder.next_op(op);
        emitter.builder.location = emitter.builder.location(op);
        if returns_status && emitter.builder.is(op, &func::RETURN) {
            let success = emitter.integer(0, Type::I32);
            emitter.builder.insert(NewOp::new(&llvm::RETURN).operands([success]));
        } else if let Some(value) = convert_op(emitter, values, op)? {
            values.insert(emitter.builder.result(op), value);
        }
    }
    Ok(())
}

/// Returns what stands for the op's result, if it has one.
fn convert_op(
    emitter: &mut Emitter,
    values: &mut ValueMap,
    op: Op,
) -> Result<Option<Value>, Diagnostic> {
    let ir = &*emitter.builder;
    let operands: SmallVec<[Value; 4]> =
        ir.operands(op).map(|operand| values.get(operand)).collect();
    let property = |name| ir.property(op, name).expect("a verified op has its properties");
    Ok(match ir.def(op) {
        def if let Some(&(_, same)) = ARITHMETIC.iter().find(|(arith, _)| *arith == def) => {
            Some(emitter.arithmetic(same, &operands))
        }
        def if *def == arith::CONSTANT => Some(match ir.as_integer(property("value")) {
            Some(index) => emitter.integer(index, Type::I64),
            None => emitter.constant(property("value")),
        }),
        _ if let Some(For { range, counter, body }) = ir.view(op) => {
            if !range.is_empty() {
                emitter.counted_loop(range, |emitter, converted| {
                    values.insert(counter, converted);
                    convert(emitter, values, body, false)
                })?;
            }
            None
        }
        def if *def == affine::YIELD => None,
        def if let Some(element) = ir.view::<Element>(op) => {
            let address = address(emitter, values, &element);
            if *def == affine::LOAD {
                return Ok(Some(emitter.load(address)));
            }
            emitter.builder.insert(NewOp::new(&llvm::STORE).operands([operands[0], address]));
            None
        }
        def if *def == memref::ALLOC => {
            Some(emitter.allocate(memref::byte_size(ir, ir.result_type(op)).unwrap_or_default()))
        }
        def if *def == memref::DEALLOC => {
            emitter.call_libc(Function::Free, &operands);
            None
        }
        def if *def == memref::GET_GLOBAL => Some(emitter.address_of(property("name"))),
        def if *def == memref::REINTERPRET_CAST => Some(operands[0]),
        def if *def == memref::VIEW => Some(emitter.offset(operands[0], Type::I8, operands[1])),
        def if *def == toy::PRINT && memref::byte_size(ir, ir.operand_type(op, 0)).is_some() => {
            let shape = shape_of(ir, ir.operand(op, 0));
            print(emitter, operands[0], &shape);
            None
        }
        // `main` is the one function whose type changes.
        def if *def == func::CALL && ir.used_symbol(op) != Some(toy_ir::MAIN) => {
            let call =
                NewOp::new(&llvm::CALL).property("callee", property("callee")).operands(operands);
            let result = ir.result_types(op).next();
            let result = result.map(|ty| convert_type(&mut emitter.builder, op, ty)).transpose()?;
            let call = emitter.builder.insert(call.results(result));
            emitter.builder.results(call).next()
        }
        def if *def == func::RETURN => {
            emitter.builder.insert(NewOp::new(&llvm::RETURN).operands(operands));
            None
        }
        _ => return Err(cannot_lower(ir, op, TARGET)),
    })
}

fn address(emitter: &mut Emitter, values: &ValueMap, element: &Element) -> Value {
    let shape = shape_of(&emitter.builder, element.memref);
    let convert = |subscript: &Subscript<Value>| match *subscript {
        Subscript::Variable(counter) => values.get(counter),
        Subscript::Constant(constant) => emitter.integer(constant, Type::I64),
    };
    let subscripts: SmallVec<[Value; 4]> = element.subscripts.iter().map(convert).collect();
    emitter.element_address(values.get(element.memref), &shape, &subscripts)
}

fn shape_of(ir: &Ir, memref: Value) -> Shape {
    ir.shape(ir.type_of(memref)).unwrap_or_default().into()
}
