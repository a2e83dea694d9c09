//! Gives each tensor of `main` a buffer, and each toy op a loop nest that fills it.
//!
//! The result is laid out as in the tutorial: constants, allocations, loops, deallocations.

mod constants;
mod loops;

use ir_core::builtin::Module;
use ir_core::function::insert_function;
use ir_core::passes::Pass;
use ir_core::{Block, Builder, Ir, NewOp, Op, OpDef, Place, Shape, Type, Value, ValueMap, Verdict};
use smallvec::SmallVec;
use toy_ir::dialect as toy;
use toy_source::Problems;

use self::constants::Constants;
use self::loops::{Formula, SharedLoops};
use crate::cannot_lower;
use crate::dialects::{arith, func, memref};

pub static TOY_TO_AFFINE: Pass = Pass::new(
    "toy-to-affine",
    "ToyToAffineLoweringPass",
    "gives each tensor a buffer, and each op a loop nest",
    run,
);

/// The ops that compute a new tensor, and how they get each element.
static FORMULAS: &[(&OpDef, Formula)] = &[
    (&toy::ADD, Formula::Elementwise(&arith::ADDF)),
    (&toy::SUB, Formula::Elementwise(&arith::SUBF)),
    (&toy::MUL, Formula::Elementwise(&arith::MULF)),
    (&toy::NEG, Formula::Elementwise(&arith::NEGF)),
    (&toy::TRANSPOSE, Formula::Reversed),
];

const TARGET: &str = "loops";

fn run(module: &mut Module) -> Result<(), Problems> {
    // Under `--passes` nothing else has made sure that there is a `main` to keep.
    (toy_ir::CHECK_MAIN.run)(module)?;
    for op in module.ir.ops(module.body()).collect::<Vec<_>>() {
        if !module.ir.is(op, &toy::FUNC) {
            module.ir.walk(op).try_for_each(|inner| refuse_tensors(&module.ir, inner))?;
            continue;
        }
        // The others have been inlined wherever they are needed.
        if module.ir.symbol_name(op) == Some(toy_ir::MAIN) {
            Lowering::new(module, op).lower_body(op)?;
        }
        module.ir.erase(op);
    }
    Ok(())
}

fn refuse_tensors(ir: &Ir, op: Op) -> Verdict {
    let prints_buffer = ir.is(op, &toy::PRINT) && !toy::is_tensor(ir, ir.operand_type(op, 0));
    if ir.name(op).starts_with("toy.") && !prints_buffer {
        return Err(cannot_lower(ir, op, TARGET).help("toy ops belong inside a `toy.func`"));
    }
    Ok(())
}

struct Lowering<'ir> {
    builder: Builder<'ir>,
    function: Op,
    body: Block,
    constants: Constants,
    shared_loops: Option<SharedLoops>,
    /// The buffer that holds each tensor.
    buffers: ValueMap,
    allocations: Vec<Value>,
}

impl<'ir> Lowering<'ir> {
    fn new(module: &'ir mut Module, main: Op) -> Self {
        let (constants, shared_loops) =
            (Constants::new(module, main), SharedLoops::if_many(module, main));
        let mut builder = Builder::before(&mut module.ir, main);
        let (body, ty) = (builder.new_block([]), builder.function_type(Vec::new(), Vec::new()));
        let function = insert_function(&mut builder, &func::FUNC, toy_ir::MAIN, ty, Some(body));
        builder.place = Place::End(body);
        let (buffers, allocations) = (ValueMap::default(), Vec::new());
        Lowering { builder, function, body, constants, shared_loops, buffers, allocations }
    }

    fn lower_body(mut self, main: Op) -> Verdict {
        for op in self.builder.body_ops(main).collect::<Vec<_>>() {
            check_types(&self.builder, op)?;
            let operands: SmallVec<[Value; 2]> = self.builder.operands(op).collect();
            let inputs: SmallVec<[Value; 2]> =
                operands.iter().map(|&t| self.buffer_of(t)).collect();
            self.builder.location = self.builder.location(op);
            self.lower(op, &inputs)?;
        }
        self.constants.move_to_top(self.builder.ir, self.body);
        Ok(())
    }

    fn lower(&mut self, op: Op, inputs: &[Value]) -> Verdict {
        let ir = &*self.builder;
        let shape =
            Shape::from(ir.result_types(op).find_map(|ty| ir.shape(ty)).unwrap_or_default());
        let result = match ir.def(op) {
            def if let Some(&(_, formula)) = FORMULAS.iter().find(|(toy, _)| *toy == def) => {
                self.compute(formula, inputs, &shape)
            }
            def if *def == toy::CAST || *def == toy::RESHAPE => self.reshape(inputs[0], &shape),
            def if *def == toy::CONSTANT => {
                self.store_if_small(op);
                return Ok(());
            }
            def if *def == toy::PRINT => {
                self.builder.insert(NewOp::new(def).operands(inputs.iter().copied()));
                return Ok(());
            }
            def if *def == toy::RETURN => {
                self.allocations
                    .iter()
                    .for_each(|&buffer| memref::dealloc(&mut self.builder, buffer));
                self.builder.insert(NewOp::new(&func::RETURN));
                return Ok(());
            }
            _ => return Err(cannot_lower(ir, op, TARGET)),
        };
        self.buffers.insert(self.builder.result(op), result);
        Ok(())
    }

    /// The elements stay where they are, unless one has to fill a larger shape.
    fn reshape(&mut self, input: Value, shape: &[u64]) -> Value {
        let (from, to) = (self.builder.type_of(input), self.builder.memref_type(shape, Type::F64));
        if from == to {
            input
        } else if self.builder.element_count(from) == self.builder.element_count(to) {
            self.builder.value(NewOp::new(&memref::REINTERPRET_CAST).operands([input]).result(to))
        } else {
            self.compute(Formula::OnlyElement, &[input], shape)
        }
    }

    fn allocate(&mut self, shape: &[u64]) -> Value {
        let ty = self.builder.memref_type(shape, Type::F64);
        let buffer = memref::alloc(&mut self.builder.at(Place::Start(self.body)), ty);
        self.allocations.push(buffer);
        buffer
    }
}

fn check_types(ir: &Ir, op: Op) -> Verdict {
    let has_shape = |ty| toy::is_tensor(ir, ty) && ty != Type::UNRANKED_TENSOR;
    if ir.operand_types(op).chain(ir.result_types(op)).all(has_shape) {
        return Ok(());
    }
    let help = match ir.name(op).starts_with("toy.") {
        true => "the shapes must be known: run inline, canonicalize and toy-shape-inference",
        false => "a `toy.func` holds only toy ops; a lowered listing has `func.func`",
    };
    Err(cannot_lower(ir, op, TARGET).help(help))
}
