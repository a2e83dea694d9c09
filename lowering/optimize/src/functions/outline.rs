//! Makes a function, a *kernel*, of each `linalg.generic` and each print. Equal ones share it, so LLVM
//! sees each just once; and its work over all its calls says how much effort it repays.

use indexmap::IndexMap;
use indexmap::map::Entry;
use ir_core::builtin::Module;
use ir_core::passes::Pass;
use ir_core::{Attribute, Builder, Ir, NewOp, Op, OpDef, Place, Span, Type, Value};
use itertools::Itertools;
use lowering::buffers::analyzable_functions;
use lowering::dialects::func::Temperature;
use lowering::dialects::layout::{Layout, Strided};
use lowering::dialects::{arith, check, linalg, memref, scf};
use lowering::{IN_BULK, SymbolNames};
use rustc_hash::{FxBuildHasher, FxHashMap};
use toy_ir::dialect as toy;

use super::extract::{call, extract, temperature};
use crate::cost::{runs, total_work};
use crate::tuning::{ASSUMED_TRIPS, MAX_INLINE, MAX_PART, MIN_BULK, MIN_HOT, MIN_LARGE, Tuning};
use crate::walk::Outcome;

pub static OUTLINE_KERNELS: Pass = Pass::new(
    "outline-kernels",
    "OutlineKernels",
    "in a large program, makes shared functions of its ops and prints",
    run,
)
.with_options(&[MAX_INLINE, MAX_PART, MIN_LARGE, MIN_HOT, MIN_BULK, ASSUMED_TRIPS]);

struct Kernel {
    function: Op,
    name: Attribute,
    work: u64,
}

/// Two ops do the same if these are the same for both.
#[derive(PartialEq, Eq, Hash)]
enum Token {
    Op(&'static OpDef, Attribute, Attribute),
    Type(Type),
    /// Numbered in the order of definition.
    Value(usize),
    Constant(Option<Attribute>),
    /// Where an error would point.
    Place(Span),
}

fn run(module: &mut Module) -> Outcome {
    let (tuning, mut names) = (Tuning::of(module), SymbolNames::new(module));
    let mut kernels = IndexMap::<Vec<Token>, Kernel, FxBuildHasher>::default();
    for function in analyzable_functions(module) {
        let ir = &mut module.ir;
        let is_on_buffers = |op| {
            ir.results(op).is_empty() && ir.operands(op).all(|each| memref::is_buffer(ir, each))
        };
        let ops = ir
            .walk(function)
            .filter(|&op| {
                (ir.is(op, &linalg::GENERIC) || ir.is(op, &toy::PRINT)) && is_on_buffers(op)
            })
            .collect_vec();
        let is_small = ops.len() as u64 <= tuning.max_inline
            && ir.walk(function).count() as u64 <= tuning.max_part
            && total_work(ir, function, &tuning) < tuning.min_large;
        if is_small || Temperature::of(ir, function).is_some() {
            continue;
        }
        for op in ops {
            let runs = runs(ir, op, &tuning);
            if ir.is(op, &toy::PRINT)
                && Layout::of(ir, ir.operand(op, 0)).count().saturating_mul(runs) >= tuning.min_bulk
            {
                ir.annotate(op, IN_BULK, Attribute::UNIT);
            }
            let work = total_work(ir, op, &tuning).saturating_mul(runs);
            let parameters = parameters(ir, op);
            let (next, location) = (ir.next_op(op).expect("a terminator follows"), ir.location(op));
            let kernel = match kernels.entry(tokens(ir, op, &parameters)) {
                Entry::Occupied(known) => {
                    ir.erase(op);
                    known.into_mut()
                }
                Entry::Vacant(new) => {
                    let (function, name) =
                        extract(ir, function, &names.fresh("kernel"), &[op], &parameters);
                    new.insert(Kernel { function, name, work: 0 })
                }
            };
            kernel.work = kernel.work.saturating_add(work);
            let builder = &mut Builder::new(ir, Place::Before(next), location);
            let arguments =
                parameters.into_iter().map(|(value, ty)| cast(builder, value, ty)).collect_vec();
            call(builder, kernel.name, arguments);
        }
        temperature(total_work(ir, function, &tuning), &tuning).mark(ir, function);
    }
    kernels
        .into_values()
        .for_each(|kernel| temperature(kernel.work, &tuning).mark(&mut module.ir, kernel.function));
    Ok(())
}

/// All that `op` uses, but for constant integers. A kernel serves any number, and a slice at any offset.
fn parameters(ir: &mut Ir, op: Op) -> Vec<(Value, Type)> {
    let mut values = scf::captures(ir, &[op]);
    values.retain(|&value| arith::as_integer(ir, value).is_none());
    let mut general = |value| match Layout::of_type(ir, ir.type_of(value)) {
        Some(Layout {
            strided: Some(Strided { strides, offset: Some(_) }),
            is_buffer,
            shape,
            element,
        }) => {
            Layout { strided: Some(Strided { strides, offset: None }), is_buffer, shape, element }
                .to_type(ir)
        }
        _ => ir.type_of(value),
    };
    values.into_iter().map(|value| (value, general(value))).collect()
}

fn cast(builder: &mut Builder, value: Value, ty: Type) -> Value {
    if builder.type_of(value) == ty {
        value
    } else {
        builder.value(NewOp::new(&memref::CAST).operands([value]).result(ty))
    }
}

fn tokens(ir: &Ir, op: Op, parameters: &[(Value, Type)]) -> Vec<Token> {
    let mut numbers: FxHashMap<Value, usize> =
        parameters.iter().map(|&(value, _)| value).zip(0..).collect();
    let mut tokens = parameters.iter().map(|&(_, ty)| Token::Type(ty)).collect_vec();
    for op in ir.walk(op) {
        tokens.push(Token::Op(ir.def(op), ir.properties(op), ir.attributes(op)));
        tokens.extend(ir.is(op, &check::INTEGER).then(|| Token::Place(ir.span(op))));
        let operand = |value| {
            numbers.get(&value).map_or_else(
                || Token::Constant(arith::value_of(ir, value)),
                |&number| Token::Value(number),
            )
        };
        tokens.extend(ir.operands(op).map(operand).chain(ir.result_types(op).map(Token::Type)));
        for value in
            ir.results(op).chain(ir.nested_blocks(op).flat_map(|block| ir.arguments(block)))
        {
            numbers.insert(value, numbers.len());
        }
    }
    tokens
}
