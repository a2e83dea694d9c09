//! Says what each toy op means, as loops, index maps and a body. Values stay tensors.
//!
//! ```text
//! %1 = toy.transpose(%0 : tensor<2x3xf64>) to tensor<3x2xf64>
//! ```
//! becomes
//! ```text
//! %e = tensor.empty() : tensor<3x2xf64>
//! %1 = linalg.generic {indexing_maps = [(i, j) -> (j, i), (i, j) -> (i, j)], ...} ins(%0) outs(%e) {
//! ^bb0(%in: f64, %out: f64):
//!   linalg.yield %in : f64
//! }
//! ```

mod control;
mod elementwise;
mod formulas;
mod indexing;
mod reductions;
mod tensors;

use ir_core::builtin::Module;
use ir_core::function::insert_function;
use ir_core::passes::{Pass, erase_dead_code};
use ir_core::{Block, Builder, Ir, NewOp, Op, Place, Shape, Traits, Value, Verdict};
use itertools::Itertools;
use toy_ir::dialect as toy;
use toy_source::Problems;

use crate::dialects::{arith, func, scf};
use crate::errors::cannot_lower;

pub static TOY_TO_LINALG: Pass =
    Pass::new("toy-to-linalg", "ToyToLinalg", "makes each op a `linalg.generic` on tensors", run);

const TARGET: &str = "loops";

fn run(module: &mut Module) -> Result<(), Problems> {
    // Under `--passes` nothing else has made sure that there is a `main` to keep.
    (toy_ir::CHECK_MAIN.run)(module)?;
    for op in module.ir.ops(module.body()).collect_vec() {
        let ir = &mut module.ir;
        if !ir.is(op, &toy::FUNC) {
            ir.walk(op).try_for_each(|inner| refuse_stray(ir, inner))?;
            continue;
        }
        // The others have been inlined wherever they are needed.
        if let Some(old) = ir.body(op).filter(|_| ir.symbol_name(op) == Some(toy_ir::MAIN)) {
            lower_block(ir, old)?;
            // These come last, since the other ops read their known operands from them.
            for constant in ir.walk(op).filter(|&inner| ir.is(inner, &toy::CONSTANT)).collect_vec()
            {
                let value =
                    ir.property(constant, "value").expect("a verified constant has a value");
                let lowered = arith::constant(&mut Builder::before(ir, constant), value);
                ir.replace(constant, lowered);
            }
            let (body, ty) = (ir.new_block([]), ir.function_type(Vec::new(), Vec::new()));
            ir.move_ops(old, Place::End(body));
            let main = insert_function(
                &mut Builder::before(ir, op),
                &func::FUNC,
                toy_ir::MAIN,
                ty,
                Some(body),
            );
            erase_dead_code(ir, main);
        }
        ir.erase(op);
    }
    Ok(())
}

fn lower_block(ir: &mut Ir, block: Block) -> Verdict {
    for op in ir.ops(block).collect_vec() {
        let has_shapes =
            ir.operand_types(op).chain(ir.result_types(op)).all(|ty| ir.shape(ty).is_some());
        if !has_shapes || !ir.name(op).starts_with("toy.") {
            let help = "it takes only toy ops on tensors of known shape: run `inline` and `toy-shape-inference` first";
            return Err(cannot_lower(ir, op, TARGET).help(help));
        }
        if outlives_lowering(ir, op) || ir.is(op, &toy::CONSTANT) {
            continue;
        }
        for inner in ir.nested_blocks(op).collect_vec() {
            lower_block(ir, inner)?;
        }
        let results =
            lower(&mut Builder::before(ir, op), op).ok_or_else(|| cannot_lower(ir, op, TARGET))?;
        ir.replace_op(op, results);
    }
    Ok(())
}

/// Gives what stands for the op's results.
fn lower(builder: &mut Builder, op: Op) -> Option<Vec<Value>> {
    let operands = builder.operands(op).collect_vec();
    let new = match builder.def(op) {
        def if *def == toy::RETURN => builder.insert(NewOp::new(&func::RETURN)),
        def if *def == toy::YIELD => builder.insert(NewOp::new(&scf::YIELD).operands(operands)),
        def if *def == toy::CONDITION => control::condition(builder, &operands),
        def if *def == toy::FOR => control::counted_loop(builder, op, &operands),
        def if *def == toy::WHILE => control::with_regions(builder, op, &scf::WHILE, operands),
        def if *def == toy::IF => control::branch(builder, op),
        _ => {
            let shape = Shape::from(builder.shape(builder.result_types(op).next()?)?);
            return formulas::lower(builder, op, &shape).map(|tensor| vec![tensor]);
        }
    };
    Some(builder.results(new).collect())
}

/// Printing, loading and saving stay toy ops until the llvm dialect.
fn outlives_lowering(ir: &Ir, op: Op) -> bool {
    ir.has_any(op, Traits::READS | Traits::OUTPUTS)
}

fn refuse_stray(ir: &Ir, op: Op) -> Verdict {
    if ir.name(op).starts_with("toy.") && !outlives_lowering(ir, op) {
        return Err(cannot_lower(ir, op, TARGET).help("toy ops belong inside a `toy.func`"));
    }
    Ok(())
}
