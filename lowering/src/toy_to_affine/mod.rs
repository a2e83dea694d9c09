//! Gives each tensor of `main` a buffer, and each toy op a loop nest that fills it.
//!
//! The result is laid out as in the tutorial: constants, allocations, loops, deallocations.

mod constants;

use ir_core::builtin::Module;
use ir_core::function::insert_function;
use ir_core::passes::Pass;
use ir_core::{Builder, Ir, NewOp, Op, OpDef, Place, Shape, Type, Value, ValueMap, Verdict};
use smallvec::SmallVec;
use toy_ir::dialect as toy;
use toy_source::Problems;

use self::constants::Constants;
use crate::cannot_lower;
use crate::dialects::affine::{Element, loop_nest};
use crate::dialects::{arith, func, memref};
use crate::symbol_names::SymbolNames;

pub static TOY_TO_AFFINE: Pass =
    Pass { name: "toy-to-affine", title: "ToyToAffineLoweringPass", run };

/// Each element-wise op, and what it does to single numbers.
static ELEMENTWISE: &[(&OpDef, &OpDef)] = &[
    (&toy::ADD, &arith::ADDF),
    (&toy::SUB, &arith::SUBF),
    (&toy::MUL, &arith::MULF),
    (&toy::NEG, &arith::NEGF),
];

fn run(module: &mut Module) -> Result<(), Problems> {
    (toy_ir::CHECK_MAIN.run)(module)?;
    let mut names = SymbolNames::new(module, "constant");
    let top = module.body();
    let ir = &mut module.ir;
    for op in ir.ops(top).collect::<Vec<_>>() {
        if !ir.is(op, &toy::FUNC) {
            ir.walk(op).try_for_each(|inner| refuse_tensors(ir, inner))?;
            continue;
        }
        // The others have been inlined wherever they are needed.
        if ir.symbol_name(op) == Some(toy_ir::MAIN) {
            lower_main(ir, op, &mut names)?;
        }
        ir.erase(op);
    }
    Ok(())
}

fn refuse_tensors(ir: &Ir, op: Op) -> Verdict {
    let prints_buffer = ir.is(op, &toy::PRINT) && !toy::is_tensor(ir, ir.operand_type(op, 0));
    if ir.name(op).starts_with("toy.") && !prints_buffer {
        return Err(cannot_lower(ir, op, "loops").help("toy ops belong inside a `toy.func`"));
    }
    Ok(())
}

fn lower_main(ir: &mut Ir, main: Op, names: &mut SymbolNames) -> Verdict {
    let (body, ty) = (ir.new_block([]), ir.function_type(Vec::new(), Vec::new()));
    let function =
        insert_function(&mut Builder::before(ir, main), &func::FUNC, toy_ir::MAIN, ty, Some(body));
    let constants = Constants::new(ir, main, function, names);
    let builder = Builder::new(ir, Place::End(body), ir_core::Location::UNKNOWN);
    let mut lowering = Lowering {
        builder,
        body,
        constants,
        buffers: ValueMap::default(),
        allocations: Vec::new(),
    };
    for op in lowering.builder.body_ops(main).collect::<Vec<_>>() {
        lowering.builder.location = lowering.builder.location(op);
        lowering.lower(op)?;
    }
    lowering.constants.move_to_top(lowering.builder.ir, body);
    Ok(())
}

struct Lowering<'a> {
    builder: Builder<'a>,
    body: ir_core::Block,
    constants: Constants<'a>,
    /// The buffer that holds each tensor.
    buffers: ValueMap,
    allocations: Vec<Value>,
}

impl Lowering<'_> {
    fn lower(&mut self, op: Op) -> Verdict {
        let ir = &*self.builder;
        let has_shape = |ty| toy::is_tensor(ir, ty) && ty != Type::UNRANKED_TENSOR;
        if !ir.operand_types(op).chain(ir.result_types(op)).all(has_shape) {
            let help = "the shapes must be known: run inline, canonicalize and toy-shape-inference";
            let is_toy = ir.name(op).starts_with("toy.");
            return Err(cannot_lower(ir, op, "loops").maybe_help(is_toy.then_some(help)));
        }
        let inputs: SmallVec<[Value; 2]> = ir.operands(op).map(|v| self.buffers.get(v)).collect();
        let shape =
            Shape::from(ir.result_types(op).find_map(|ty| ir.shape(ty)).unwrap_or_default());

        let result = match ir.def(op) {
            def if *def == toy::PRINT => {
                self.builder.insert(NewOp::new(def).operands(inputs));
                return Ok(());
            }
            def if *def == toy::RETURN => {
                self.allocations
                    .iter()
                    .for_each(|&buffer| memref::dealloc(&mut self.builder, buffer));
                self.builder.insert(NewOp::new(&func::RETURN));
                return Ok(());
            }
            _ if let Some(constant) = ir.view(op) => self.constant(constant, &shape),
            def if *def == toy::CAST || *def == toy::RESHAPE => self.reshape(inputs[0], &shape),
            def if *def == toy::TRANSPOSE => self.compute(&shape, |builder, counters| {
                Element::at(inputs[0], counters.iter().rev().copied()).load(builder)
            }),
            def if let Some(&(_, scalar)) = ELEMENTWISE.iter().find(|(toy, _)| *toy == def) => self
                .compute(&shape, |builder, counters| {
                    elementwise(builder, scalar, &inputs, counters)
                }),
            _ => return Err(cannot_lower(ir, op, "loops")),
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
            let only = Element::nth(&self.builder, input, 0);
            self.compute(shape, |builder, _| only.load(builder))
        }
    }

    /// A new buffer, each element of which is what `element` gives for its subscripts.
    fn compute(
        &mut self,
        shape: &[u64],
        element: impl FnOnce(&mut Builder, &[Value]) -> Value,
    ) -> Value {
        let buffer = self.allocate(shape);
        loop_nest(&mut self.builder, shape, |builder, counters| {
            let value = element(builder, counters);
            Element::at(buffer, counters.iter().copied()).store(builder, value);
        });
        buffer
    }

    fn allocate(&mut self, shape: &[u64]) -> Value {
        let ty = self.builder.memref_type(shape, Type::F64);
        let buffer = memref::alloc(&mut self.builder.at(Place::Start(self.body)), ty);
        self.allocations.push(buffer);
        buffer
    }
}

fn elementwise(
    builder: &mut Builder,
    scalar: &'static OpDef,
    inputs: &[Value],
    counters: &[Value],
) -> Value {
    let mut operands = SmallVec::<[Value; 2]>::new();
    for (index, &input) in inputs.iter().enumerate() {
        // A scalar has rank 0, so it takes no subscripts.
        let rank = builder.shape(builder.type_of(input)).map_or(0, <[u64]>::len);
        operands.push(match inputs[..index].iter().position(|&earlier| earlier == input) {
            Some(earlier) => operands[earlier],
            None => Element::at(input, counters[..rank].iter().copied()).load(builder),
        });
    }
    builder.value(NewOp::new(scalar).operands(operands).result(Type::F64))
}
