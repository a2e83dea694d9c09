//! The body of a `linalg.generic`, for several iterations of its innermost loop at once.

use ir_core::{Builder, Ir, NewOp, Op, Type, Value};
use itertools::Itertools;
use lowering::dialects::layout::Layout;
use lowering::dialects::linalg::{self, Access, Generic, Linear};
use lowering::dialects::{arith, memref, vector};
use rustc_hash::FxHashMap;

use crate::buffers::CACHE_LINE;

/// What a number of the body has become.
#[derive(Clone, Copy)]
enum Lanes {
    /// The same number in every lane, which is then not a vector.
    Same(Value),
    /// This integer in the first lane, and one more in each next.
    Rising(Value),
    Vector(Value),
}

/// The iterations that one vector holds.
#[derive(Clone)]
pub struct Piece {
    /// The first of them, in terms of the counters of the loops around.
    pub first: Vec<Linear>,
    pub width: u64,
}

/// Emits the code for the pieces of one tile, which share what they load.
pub struct Body<'a> {
    generic: &'a Generic,
    /// The value of each level's counter.
    counters: &'a [Value],
    loaded: FxHashMap<(Access, u64), Lanes>,
}

pub fn can_be_vectorized(ir: &Ir, generic: &Generic) -> bool {
    let is_arithmetic = |op| ir.name(op).starts_with("arith.") || ir.name(op).starts_with("math.");
    let has_rule = |op| is_arithmetic(op) || ir.is(op, &linalg::INDEX) || ir.is(op, &memref::LOAD);
    generic.ops(ir).all(|op| has_rule(op) && ir.result_types(op).all(|ty| ir.scalar(ty).is_some()))
}

impl<'a> Body<'a> {
    pub fn new(generic: &'a Generic, counters: &'a [Value]) -> Self {
        Body { generic, counters, loaded: FxHashMap::default() }
    }

    /// Gives a vector for each output. `so_far` has one for each, if this is a reduction.
    pub fn evaluate(
        &mut self,
        builder: &mut Builder,
        piece: &Piece,
        so_far: &[Value],
    ) -> Vec<Value> {
        let (generic, location) = (self.generic, builder.location);
        let mut values = FxHashMap::default();
        for (position, (access, &element)) in generic.accesses().zip(&generic.elements).enumerate()
        {
            match position.checked_sub(generic.inputs.len()).and_then(|output| so_far.get(output)) {
                Some(&sum) => _ = values.insert(element, Lanes::Vector(sum)),
                None if builder.is_used(element) => {
                    _ = values.insert(element, self.read(builder, access, piece))
                }
                None => {}
            }
        }
        for op in generic.ops(builder).collect_vec() {
            builder.location = builder.location(op);
            let lanes = self.convert(builder, op, piece, &|value| {
                values.get(&value).copied().unwrap_or(Lanes::Same(value))
            });
            values.insert(builder.result(op), lanes);
        }
        builder.location = location;
        let results = generic
            .yielded(builder)
            .into_iter()
            .map(|value| values.get(&value).copied().unwrap_or(Lanes::Same(value)));
        results.map(|lanes| lanes.vector(builder, piece.width)).collect()
    }

    pub fn load(&mut self, builder: &mut Builder, access: &Access, piece: &Piece) -> Value {
        self.read(builder, access, piece).vector(builder, piece.width)
    }

    pub fn store(&self, builder: &mut Builder, access: &Access, piece: &Piece, vector: Value) {
        if self.is_contiguous(builder, access) {
            let place = self.place(builder, access, piece, 0);
            builder.insert(
                NewOp::new(&vector::STORE).operands([vector, access.array]).operands(place),
            );
            return;
        }
        for lane in 0..piece.width {
            let (number, place) =
                (vector::extract(builder, vector, lane), self.place(builder, access, piece, lane));
            memref::store(builder, number, access.array, place);
        }
    }

    /// Asks for each cache line of a piece.
    pub fn prefetch(&self, builder: &mut Builder, access: &Access, piece: &Piece) {
        let in_a_line = CACHE_LINE / Layout::of(builder, access.array).element_bytes(builder);
        for lane in (0..piece.width).step_by(in_a_line as usize) {
            let place = self.place(builder, access, piece, lane);
            builder.insert(NewOp::new(&memref::PREFETCH).operands([access.array]).operands(place));
        }
    }

    /// The subscripts for one lane.
    pub fn place(
        &self,
        builder: &mut Builder,
        access: &Access,
        piece: &Piece,
        lane: u64,
    ) -> Vec<Value> {
        let subscript = |each: &Linear| {
            each.substitute(&piece.first) + each.factor(self.innermost()) * lane as i64
        };
        access
            .subscripts
            .iter()
            .map(|each| subscript(each).evaluate(builder, |_, level| self.counters[level]))
            .collect()
    }

    fn innermost(&self) -> usize {
        self.generic.loops.len() - 1
    }

    fn is_contiguous(&self, ir: &Ir, access: &Access) -> bool {
        let last = access.subscripts.last().map(|subscript| subscript.factor(self.innermost()));
        last == Some(1)
            && access.stride(ir, self.innermost()) == 1
            && Layout::of(ir, access.array).strides().last() == Some(&1)
    }

    fn read(&mut self, builder: &mut Builder, access: &Access, piece: &Piece) -> Lanes {
        let key = (
            access.substitute(&piece.first),
            if access.follows(self.innermost()) { piece.width } else { 0 },
        );
        if let Some(&known) = self.loaded.get(&key) {
            return known;
        }
        let place = |builder: &mut Builder, lane| self.place(builder, access, piece, lane);
        let lanes = match (access.follows(self.innermost()), self.is_contiguous(builder, access)) {
            (false, _) => Lanes::Same(load_one(builder, access.array, place, 0)),
            (true, is_contiguous) => {
                load_lanes(builder, access.array, piece.width, is_contiguous, place)
            }
        };
        *self.loaded.entry(key).or_insert(lanes)
    }

    fn convert(
        &self,
        builder: &mut Builder,
        op: Op,
        piece: &Piece,
        lanes_of: &dyn Fn(Value) -> Lanes,
    ) -> Lanes {
        let operands = builder.operands(op).map(lanes_of).collect_vec();
        let (def, ty) = (builder.def(op), builder.result_type(op));
        let copy = |builder: &mut Builder, operands: &[Value], ty| {
            builder.value(NewOp::like(builder, op).operands(operands.iter().copied()).result(ty))
        };
        match operands[..] {
            _ if *def == linalg::INDEX => {
                let level = builder.integer_property(op, "dim").unwrap_or_default() as usize;
                let first = piece.first[level].evaluate(builder, |_, level| self.counters[level]);
                if level == self.innermost() { Lanes::Rising(first) } else { Lanes::Same(first) }
            }
            _ if let Some(numbers) =
                operands.iter().map(|each| each.same()).collect::<Option<Vec<_>>>() =>
            {
                Lanes::Same(copy(builder, &numbers, ty))
            }
            [Lanes::Rising(first), Lanes::Same(other)]
                if *def == arith::ADDI || *def == arith::SUBI =>
            {
                Lanes::Rising(copy(builder, &[first, other], ty))
            }
            [Lanes::Same(other), Lanes::Rising(first)] if *def == arith::ADDI => {
                Lanes::Rising(copy(builder, &[other, first], ty))
            }
            [Lanes::Same(buffer), ref subscripts @ ..] if *def == memref::LOAD => {
                let is_contiguous = matches!(subscripts, [outer @ .., Lanes::Rising(_)] if outer.iter().all(|each| each.same().is_some()))
                    && Layout::of(builder, buffer).strides().last() == Some(&1);
                load_lanes(builder, buffer, piece.width, is_contiguous, |builder, lane| {
                    subscripts.iter().map(|each| each.lane(builder, lane)).collect()
                })
            }
            _ if let Some(terms) = fused_terms(builder, op) => {
                let vectors = terms.map(|term| lanes_of(term).vector(builder, piece.width));
                Lanes::Vector(arith::apply(builder, &vector::FMA, &vectors))
            }
            _ => {
                let vectors =
                    operands.iter().map(|each| each.vector(builder, piece.width)).collect_vec();
                let ty = builder.vector_type(piece.width, ty);
                Lanes::Vector(copy(builder, &vectors, ty))
            }
        }
    }
}

impl Lanes {
    fn same(self) -> Option<Value> {
        if let Lanes::Same(number) = self { Some(number) } else { None }
    }

    fn lane(self, builder: &mut Builder, lane: u64) -> Value {
        match self {
            Lanes::Same(number) => number,
            Lanes::Rising(first) => {
                (Linear::counter(0) + lane as i64).evaluate(builder, |_, _| first)
            }
            Lanes::Vector(vector) => vector::extract(builder, vector, lane),
        }
    }

    fn vector(self, builder: &mut Builder, width: u64) -> Value {
        match self {
            Lanes::Same(number) => vector::broadcast(builder, number, width),
            Lanes::Rising(first) => {
                let steps = (0..width as i64)
                    .map(|lane| arith::integer(builder, lane, Type::INDEX))
                    .collect();
                let terms = [
                    vector::broadcast(builder, first, width),
                    vector::from_elements(builder, steps),
                ];
                arith::apply(builder, &arith::ADDI, &terms)
            }
            Lanes::Vector(vector) => vector,
        }
    }
}

/// The two factors and the addend, if `op` is the sum of a matrix product.
fn fused_terms(ir: &Ir, op: Op) -> Option<[Value; 3]> {
    let sum = Some(op).filter(|&op| ir.is(op, &arith::ADDF) && arith::may_contract(ir, op))?;
    let product = ir
        .defining_op(ir.operand(sum, 1))
        .filter(|&it| ir.is(it, &arith::MULF) && arith::may_contract(ir, it))?;
    Some([ir.operand(product, 0), ir.operand(product, 1), ir.operand(sum, 0)])
}

fn load_one(
    builder: &mut Builder,
    buffer: Value,
    place: impl Fn(&mut Builder, u64) -> Vec<Value>,
    lane: u64,
) -> Value {
    let subscripts = place(builder, lane);
    memref::load(builder, buffer, subscripts)
}

fn load_lanes(
    builder: &mut Builder,
    buffer: Value,
    width: u64,
    is_contiguous: bool,
    place: impl Fn(&mut Builder, u64) -> Vec<Value>,
) -> Lanes {
    if !is_contiguous {
        let numbers = (0..width).map(|lane| load_one(builder, buffer, &place, lane)).collect();
        return Lanes::Vector(vector::from_elements(builder, numbers));
    }
    let element = Layout::of(builder, buffer).element;
    let op = NewOp::new(&vector::LOAD)
        .operands([buffer])
        .operands(place(builder, 0))
        .result(builder.vector_type(width, element));
    Lanes::Vector(builder.value(op))
}
