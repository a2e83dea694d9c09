//! Gives each tensor of `main` a buffer, and each toy op a loop nest that fills it.
//!
//! The result is laid out as in the tutorial: constants, allocations, loops, deallocations.

mod constants;
mod formulas;
mod shared_loops;

use ir_core::builtin::Module;
use ir_core::function::insert_function;
use ir_core::passes::Pass;
use ir_core::{
    Block, Builder, Ir, NewOp, Op, Place, Shape, Traits, Type, Value, ValueMap, Verdict,
};
use smallvec::SmallVec;
use toy_ir::dialect as toy;
use toy_source::Problems;

use self::constants::Constants;
use self::formulas::Formula;
use self::shared_loops::SharedLoops;
use crate::cannot_lower;
use crate::dialects::{func, memref};

pub static TOY_TO_AFFINE: Pass = Pass::new(
    "toy-to-affine",
    "ToyToAffineLoweringPass",
    "gives each tensor a buffer, and each op a loop nest",
    run,
);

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
    let mut types = ir.operand_types(op).chain(ir.result_types(op));
    let outlives_lowering = is_input_or_output(ir, op) && !types.any(|ty| toy::is_tensor(ir, ty));
    if ir.name(op).starts_with("toy.") && !outlives_lowering {
        return Err(cannot_lower(ir, op, TARGET).help("toy ops belong inside a `toy.func`"));
    }
    Ok(())
}

fn is_input_or_output(ir: &Ir, op: Op) -> bool {
    ir.has_any(op, Traits::READS | Traits::OUTPUTS)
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
        let constants = Constants::new(module, main);
        let shared_loops = SharedLoops::if_many(module, main);
        let mut builder = Builder::before(&mut module.ir, main);
        let body = builder.new_block([]);
        let ty = builder.function_type(Vec::new(), Vec::new());
        let function = insert_function(&mut builder, &func::FUNC, toy_ir::MAIN, ty, Some(body));
        builder.place = Place::End(body);
        Lowering {
            builder,
            function,
            body,
            constants,
            shared_loops,
            buffers: ValueMap::default(),
            allocations: Vec::new(),
        }
    }

    fn lower_body(mut self, main: Op) -> Verdict {
        for op in self.builder.body_ops(main).collect::<Vec<_>>() {
            check_types(&self.builder, op)?;
            let operands: SmallVec<Value, 2> = self.builder.operands(op).collect();
            let inputs: SmallVec<Value, 2> =
                operands.iter().map(|&tensor| self.buffer_of(tensor)).collect();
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
            _ if let Some(formula) = Formula::of(ir, op) => self.compute(formula, inputs, &shape),
            def if *def == toy::CAST || *def == toy::RESHAPE => self.reshape(inputs[0], &shape),
            def if *def == toy::CONSTANT => {
                self.store_if_small(op);
                return Ok(());
            }
            def if is_input_or_output(ir, op) => {
                let mut lowered = NewOp::new(def).operands(inputs.iter().copied());
                for name in [toy::PATH, toy::NAME, toy::PARAMETER].map(|each| each.name) {
                    if let Some(value) = ir.property(op, name) {
                        lowered = lowered.property(name, value);
                    }
                }
                if def.results.is_empty() {
                    self.builder.insert(lowered);
                    return Ok(());
                }
                let ty = self.builder.memref_type(&shape, Type::F64);
                let loaded = self.builder.value(lowered.result(ty));
                self.allocations.push(loaded);
                loaded
            }
            def if *def == toy::RETURN => {
                for &buffer in &self.allocations {
                    memref::dealloc(&mut self.builder, buffer);
                }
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
        if memref::element_count(&self.builder, input) == Some(shape.iter().product()) {
            memref::reshaped(&mut self.builder, input, shape)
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
