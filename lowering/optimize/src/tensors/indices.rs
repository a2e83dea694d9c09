//! Toy computes its indices in f64. Where they are made of counters and whole constants, this does the
//! same in integers, works out their ranges, and drops the checks that cannot fail.

use ir_core::passes::Pass;
use ir_core::{Builder, Ir, Op, Type, Value};
use itertools::Itertools;
use lowering::dialects::check::{self, MAX_EXACT};
use lowering::dialects::linalg::Generic;
use lowering::dialects::{arith, scf};
use rustc_hash::FxHashMap;

use super::dead_code::erase_dead_code;
use crate::walk::each_function;

pub static PROVE_INDICES: Pass = Pass::new(
    "prove-indices",
    "ProveIndices",
    "computes indices as integers, and drops checks that cannot fail",
    |module| {
        each_function(module, |ir, function, _| {
            if check::may_fail(ir, function) {
                let mut known = Known::default();
                ir.walk(function).collect_vec().into_iter().for_each(|op| _ = known.visit(ir, op));
                erase_dead_code(ir, function);
            }
        })
    },
);

/// A value that is a whole number from `min` to `max`, and the `index` that equals it.
#[derive(Clone, Copy)]
struct Whole {
    index: Value,
    min: i64,
    max: i64,
}

#[derive(Default)]
struct Known(FxHashMap<Value, Whole>);

impl Known {
    fn visit(&mut self, ir: &mut Ir, op: Op) -> Option<()> {
        if let Some(scf::For { bounds: [lower, upper, _], counter, .. }) = ir.view(op) {
            let (min, end) = (self.0.get(&lower)?.min, self.0.get(&upper)?.max);
            // A loop that never runs proves nothing: what is inside may be hoisted.
            return (min < end)
                .then(|| _ = self.0.insert(counter, Whole { index: counter, min, max: end - 1 }));
        }
        let result = ir.results(op).next()?;
        let whole = self.result_of(&mut Builder::before(ir, op), op, result)?;
        if ir.type_of(result) == Type::INDEX && whole.index != result {
            ir.replace_uses(result, whole.index);
        }
        self.0.insert(result, whole);
        self.0.entry(whole.index).or_insert(whole);
        Some(())
    }

    fn result_of(&mut self, builder: &mut Builder, op: Op, result: Value) -> Option<Whole> {
        let operand =
            |builder: &Builder, position| self.0.get(&builder.operand(op, position)).copied();
        let (def, ends): (_, fn(i128, i128) -> i128) = match builder.name(op) {
            "arith.constant" => return constant(builder, result),
            "arith.index_cast" | "arith.sitofp" => return operand(builder, 0),
            "linalg.index" => {
                let generic: Generic = builder.view(builder.parent_op(op)?)?;
                let extent = generic.loops[builder.integer_property(op, "dim")? as usize].extent;
                return Some(Whole { index: result, min: 0, max: extent as i64 - 1 });
            }
            "check.integer" => {
                let check::Integer { min, max, .. } = builder.view(op)?;
                let Some(number) = operand(builder, 0) else {
                    return Some(Whole { index: result, min, max });
                };
                builder.map_operands(op, |_, _| number.index);
                let passed = Whole {
                    index: result,
                    min: min.max(number.min).min(max),
                    max: max.min(number.max).max(min),
                };
                return Some(if min <= number.min && number.max <= max { number } else { passed });
            }
            // This is how an index counts from the end, if it is negative.
            "arith.select" => {
                let test = builder
                    .defining_op(builder.operand(op, 0))
                    .filter(|&test| builder.is(test, &arith::CMPI))?;
                let [left, right] = [0, 1].map(|side| self.0.get(&builder.operand(test, side)));
                let (left, right) =
                    (left.filter(|_| arith::predicate(builder, test) == "slt")?, right?);
                return operand(
                    builder,
                    if left.max < right.min { 1 } else { (left.min >= right.max).then_some(2)? },
                );
            }
            "arith.addf" | "arith.addi" => (&arith::ADDI, |a, b| a + b),
            "arith.subf" | "arith.subi" => (&arith::SUBI, |a, b| a - b),
            "arith.mulf" | "arith.muli" => (&arith::MULI, |a, b| a * b),
            _ => return None,
        };
        let (left, right) = (operand(builder, 0)?, operand(builder, 1)?);
        let corners = [left.min, left.max].into_iter().cartesian_product([right.min, right.max]);
        let (min, max) = corners.map(|(a, b)| ends(a.into(), b.into())).minmax().into_option()?;
        let is_exact = -i128::from(MAX_EXACT) <= min && max <= MAX_EXACT.into();
        let is_index = builder.type_of(result) == Type::INDEX;
        let index = is_exact.then(|| {
            if is_index { result } else { arith::apply(builder, def, &[left.index, right.index]) }
        })?;
        Some(Whole { index, min: min as i64, max: max as i64 })
    }
}

fn constant(builder: &mut Builder, value: Value) -> Option<Whole> {
    let number = arith::as_float(builder, value)
        .filter(|number| number.fract() == 0.0)
        .map(|number| number as i64);
    let number = number
        .or(arith::as_integer(builder, value))
        .filter(|number| (-MAX_EXACT..=MAX_EXACT).contains(number))?;
    let index =
        if builder.type_of(value) == Type::INDEX { value } else { arith::index(builder, number) };
    Some(Whole { index, min: number, max: number })
}
