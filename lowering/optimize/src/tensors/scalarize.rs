//! Makes single numbers of the tiny tensors in busy loops, so that they stay in registers, from one
//! round to the next too.
//!
//! Each such op becomes arithmetic, and then a tensor that is put together from the results. The next
//! op takes the numbers instead, so that tensor is dead unless something needs it whole.

use ir_core::passes::Pass;
use ir_core::{Block, Builder, Ir, Op, Place, Type, Value};
use itertools::{Itertools, izip};
use lowering::dialects::layout::{Layout, row_major, subscripts_of};
use lowering::dialects::linalg::{Access, Generic, Linear};
use lowering::dialects::views::{self, Offset, Slice};
use lowering::dialects::{arith, scf, tensor};
use rustc_hash::FxHashMap;

use super::dead_code::erase_dead_code;
use crate::cost::runs;
use crate::tuning::{ASSUMED_TRIPS, MAX_SCALARS, MAX_UNROLLED, MIN_RUNS, Tuning};
use crate::walk::{each_function, on_tensors};

pub static SCALARIZE: Pass = Pass::new(
    "scalarize",
    "Scalarize",
    "keeps tiny tensors in loops as single numbers",
    |module| {
        each_function(module, |ir, function, tuning| {
            if let Some(body) = ir
                .body(function)
                .filter(|_| ir.walk(function).any(|op| scf::is_control_flow(ir, op)))
            {
                Scalars { tuning, limit: 1, numbers: FxHashMap::default() }.visit(ir, body);
                erase_dead_code(ir, function);
            }
        })
    },
)
.with_options(&[MAX_SCALARS, MIN_RUNS, MAX_UNROLLED, ASSUMED_TRIPS]);

struct Scalars<'a> {
    tuning: &'a Tuning,
    /// How many elements a tiny tensor has at most, in the current block.
    limit: u64,
    /// In row-major order.
    numbers: FxHashMap<Value, Vec<Value>>,
}

impl Scalars<'_> {
    fn visit(&mut self, ir: &mut Ir, block: Block) {
        let limit = self.limit_in(ir, block);
        for op in ir.ops(block).collect_vec() {
            self.limit = limit;
            let Some(body) = ir.body(op).filter(|_| scf::is_control_flow(ir, op)) else {
                if let Some(results) = self.convert(&mut Builder::before(ir, op), op) {
                    ir.replace_op(op, results);
                }
                continue;
            };
            self.limit = self.limit_in(ir, body);
            let new = scf::recarry(&mut Builder::before(ir, op), op, self);
            ir.erase(op);
            ir.nested_blocks(new).collect_vec().into_iter().for_each(|inner| self.visit(ir, inner));
        }
    }

    fn limit_in(&self, ir: &Ir, block: Block) -> u64 {
        let is_busy =
            ir.last_op(block).is_some_and(|op| runs(ir, op, self.tuning) >= self.tuning.min_runs);
        if is_busy { self.tuning.max_scalars } else { 1 }
    }

    fn is_tiny(&self, ir: &Ir, value: Value) -> bool {
        tensor::is_tensor(ir, value)
            && Layout::of_type(ir, ir.type_of(value)).is_some_and(|it| it.count() <= self.limit)
    }

    /// Gives what stands for the results, or `None` if the op stays.
    fn convert(&mut self, builder: &mut Builder, op: Op) -> Option<Vec<Value>> {
        let result = builder.results(op).next()?;
        let operands = builder.operands(op).collect_vec();
        let numbers = match builder.def(op) {
            _ if let Some(generic) = on_tensors(builder, op) => {
                return self.convert_generic(builder, &generic);
            }
            def if *def == tensor::EXTRACT => {
                let number = self
                    .known(builder, operands[0], &operands[1..])
                    .filter(|&number| number != result);
                return Some(vec![number?]);
            }
            def if *def == tensor::INSERT && self.is_tiny(builder, result) => {
                let position = position(builder, result, &operands[2..])?;
                let mut numbers = self.numbers(builder, operands[1]);
                numbers[position] = operands[0];
                numbers
            }
            def if *def == views::INSERT_SLICE && self.is_tiny(builder, operands[0]) => {
                let slice: Slice = builder.view(op)?;
                let part =
                    self.numbers(builder, operands[0]).into_iter().zip(places(builder, &slice));
                let is_static =
                    slice.ranges.iter().all(|range| matches!(range.offset, Offset::Static(_)));
                if !is_static || !self.is_tiny(builder, result) {
                    return Some(vec![part.fold(slice.whole, |whole, (number, place)| {
                        tensor::insert(builder, number, whole, place)
                    })]);
                }
                let mut numbers = self.numbers(builder, slice.whole);
                for (number, place) in part {
                    numbers[position(builder, result, &place)?] = number;
                }
                numbers
            }
            def if *def == views::EXTRACT_SLICE && self.is_tiny(builder, result) => {
                let slice: Slice = builder.view(op)?;
                let places = places(builder, &slice).into_iter();
                let read = |place: Vec<_>| {
                    self.known(builder, slice.whole, &place)
                        .unwrap_or_else(|| tensor::extract(builder, slice.whole, place))
                };
                places.map(read).collect()
            }
            _ if views::is_reshape(builder, op) && self.is_tiny(builder, result) => {
                self.numbers(builder, operands[0])
            }
            _ => return None,
        };
        Some(vec![self.assemble(builder, result, numbers)])
    }

    fn convert_generic(&mut self, builder: &mut Builder, generic: &Generic) -> Option<Vec<Value>> {
        let max_iterations = self.limit * self.tuning.max_unrolled;
        let is_tiny = generic.iterations() <= max_iterations
            && generic.outputs.iter().all(|output| self.is_tiny(builder, output.array))
            && generic
                .inputs
                .iter()
                .all(|input| Layout::of(builder, input.array).count() <= max_iterations);
        if !is_tiny {
            self.pass_numbers(builder, generic);
            return None;
        }
        let mut arrays =
            generic.accesses().map(|access| self.numbers(builder, access.array)).collect_vec();
        for iteration in 0..generic.iterations() {
            let counters = subscripts_of(&generic.extents(), iteration);
            let positions = generic
                .accesses()
                .map(|access| position_at(builder, access, &counters))
                .collect_vec();
            let elements = arrays
                .iter()
                .zip(&positions)
                .map(|(numbers, &position)| numbers[position])
                .collect_vec();
            let results = generic.evaluate(builder, &elements, |inner, level| {
                arith::index(inner, counters[level] as i64)
            });
            for (output, result) in (generic.inputs.len()..).zip(results) {
                arrays[output][positions[output]] = result;
            }
        }
        let outputs = generic.outputs.iter().zip(arrays.drain(generic.inputs.len()..));
        Some(
            outputs
                .map(|(output, numbers)| self.assemble(builder, output.array, numbers))
                .collect(),
        )
    }

    /// A larger op takes an input of one element as that number, if it is at hand.
    fn pass_numbers(&mut self, ir: &mut Ir, generic: &Generic) {
        for (input, &element) in generic.inputs.iter().zip(&generic.elements) {
            if let Some(&[number]) = self.numbers.get(&input.array).map(Vec::as_slice) {
                ir.replace_uses(element, number);
            }
        }
        if let Some(fewer) =
            on_tensors(ir, generic.op).filter(|it| it.inputs.len() < generic.inputs.len())
        {
            fewer.replace(ir, &fewer.nest);
        }
    }

    fn known(&self, ir: &Ir, tensor: Value, place: &[Value]) -> Option<Value> {
        self.numbers.get(&tensor)?.get(position(ir, tensor, place)?).copied()
    }

    /// Any other tensor is read where it is made, so that reading it keeps nothing alive.
    fn numbers(&mut self, ir: &mut Ir, tensor: Value) -> Vec<Value> {
        let read = || {
            let (layout, source) = (Layout::of(ir, tensor), ir.defining_op(tensor));
            let place = source
                .map(Place::After)
                .or(ir.defining_block(tensor).map(Place::Start))
                .expect("it is defined");
            let literal = arith::value_of(ir, tensor).and_then(|value| ir.as_dense(value));
            let literal = literal.map(|(_, elements)| ir.numbers(elements).collect_vec());
            let is_empty =
                source.is_some_and(|op| ir.is(op, &tensor::EMPTY)) && layout.element == Type::F64;
            let (literal, location) =
                (literal.or(is_empty.then(|| vec![0.0])), ir.value_location(tensor));
            let builder = &mut Builder::new(ir, place, location);
            let read = |index: u64| match &literal {
                Some(numbers) => arith::float(builder, numbers[index as usize % numbers.len()]),
                None => {
                    let place = constant_place(builder, &layout.shape, index);
                    tensor::extract(builder, tensor, place)
                }
            };
            (0..layout.count()).map(read).collect()
        };
        self.numbers.entry(tensor).or_insert_with(read).clone()
    }

    /// A tensor like `model`, with these elements.
    fn assemble(&mut self, builder: &mut Builder, model: Value, numbers: Vec<Value>) -> Value {
        let Layout { shape, element, .. } = Layout::of(builder, model);
        let tensor = (0..).zip(&numbers).fold(
            tensor::empty(builder, &shape, element),
            |tensor, (index, &number)| {
                let place = constant_place(builder, &shape, index);
                tensor::insert(builder, number, tensor, place)
            },
        );
        self.numbers.insert(tensor, numbers);
        tensor
    }
}

impl scf::Carrier for Scalars<'_> {
    fn types(&self, ir: &Ir, value: Value) -> Option<Vec<Type>> {
        let layout = self.is_tiny(ir, value).then(|| Layout::of(ir, value))?;
        Some(vec![layout.element; layout.count() as usize])
    }

    fn split(&mut self, builder: &mut Builder, value: Value) -> Vec<Value> {
        self.numbers(builder, value)
    }

    fn join(&mut self, builder: &mut Builder, value: Value, parts: &[Value]) {
        let tensor = self.assemble(builder, value, parts.to_vec());
        builder.replace_uses(value, tensor);
    }
}

fn constant_place(builder: &mut Builder, shape: &[u64], index: u64) -> Vec<Value> {
    subscripts_of(shape, index)
        .into_iter()
        .map(|subscript| arith::index(builder, subscript as i64))
        .collect()
}

/// The subscripts, in the whole, of each element of a slice.
fn places(builder: &mut Builder, slice: &Slice) -> Vec<Vec<Value>> {
    let sizes = slice.sizes();
    let mut place = |index| {
        let subscript = |(range, step): (&views::Range, u64)| match range.offset {
            Offset::Static(offset) => arith::index(builder, offset + range.stride * step as i64),
            Offset::Dynamic(offset) => {
                (Linear::counter(0) + range.stride * step as i64).evaluate(builder, |_, _| offset)
            }
        };
        slice.ranges.iter().zip(subscripts_of(&sizes, index)).map(subscript).collect()
    };
    (0..sizes.iter().product()).map(&mut place).collect()
}

/// In row-major order. `None` unless the subscripts are constants inside the tensor.
fn position(ir: &Ir, tensor: Value, place: &[Value]) -> Option<usize> {
    let shape = Layout::of(ir, tensor).shape;
    let term = |(&subscript, &extent, stride): (_, &u64, i64)| {
        arith::as_integer(ir, subscript)
            .filter(|known| (0..extent as i64).contains(known))
            .map(|known| (known * stride) as usize)
    };
    izip!(place, &shape, row_major(&shape)).map(term).sum()
}

fn position_at(ir: &Ir, access: &Access, counters: &[u64]) -> usize {
    let counters = counters.iter().map(|&counter| Linear::constant(counter as i64)).collect_vec();
    let terms = access
        .substitute(&counters)
        .subscripts
        .into_iter()
        .zip(Layout::of(ir, access.array).strides());
    terms.map(|(subscript, stride)| (subscript.constant * stride) as usize).sum()
}
