//! `scf.parallel`. Its body becomes a function, which the run-time library calls for each iteration.

use ir_core::{Op, Type, Value};
use itertools::Itertools;

use super::emitter::Emitter;
use crate::dialects::func::Temperature;
use crate::dialects::lanes::bits;
use crate::dialects::{arith, llvm, scf};

impl Emitter<'_> {
    /// `body` writes one iteration, given its counter. It sees copies of what `op` uses from outside.
    pub fn in_parallel(
        &mut self,
        op: Op,
        [lower, upper, step]: [Value; 3],
        body: impl FnOnce(&mut Emitter, Value),
    ) {
        let mut captured = scf::captures(self, &[op]);
        captured.retain(|&value| arith::value_of(self, value).is_none());
        let outside = self.get_all(captured.iter().copied());
        let shared = [&[lower, step], &outside[..]].concat();
        let types = shared.iter().map(|&value| self.type_of(value)).collect_vec();
        // Each value starts at a word of the context, and one more start is the end.
        let words =
            types.iter().map(|&ty| bits(self, ty).map_or(1, |bits| bits.div_ceil(64))).chain([0]);
        let starts =
            words.scan(0, |next, words| Some(std::mem::replace(next, *next + words))).collect_vec();
        let place = |e: &mut Emitter, context, position: usize| {
            let start = e.integer(starts[position] as i64);
            e.offset(context, Type::I64, start)
        };
        let context = self.local(Type::I64, starts[shared.len()], None);
        for (position, &value) in shared.iter().enumerate() {
            let place = place(self, context, position);
            self.store(value, place);
        }

        let name = self.symbols.names.fresh("toy_task");
        let temperature = Temperature::around(self, op);
        let (mut e, parameters) = self.helper(&name, vec![self.pointer, Type::I64]);
        temperature.into_iter().for_each(|temperature| e.set_temperature(temperature));
        let copy = |(position, &ty)| {
            let place = place(&mut e, parameters[0], position);
            e.load(ty, place)
        };
        let copies = types.iter().enumerate().map(copy).collect_vec();
        e.values.extend(captured.iter().copied().zip(copies[2..].iter().copied()));
        let advance = e.apply(&llvm::MUL, &[parameters[1], copies[1]]);
        let counter = e.plus(copies[0], advance);
        body(&mut e, counter);
        e.finish(&[]);
        self.values.extend(captured.into_iter().zip(outside));

        let [zero, one] = [0, 1].map(|constant| self.integer(constant));
        let [back, last] = [self.times(lower, -1), self.integer(-1)];
        let length = [back, step, last].into_iter().fold(upper, |sum, term| self.plus(sum, term));
        let count = self.apply(&llvm::SDIV, &[length, step]);
        let task = self.symbol_attribute(&name);
        let arguments = [self.address_of(task), context, count];
        self.call_library("toyrt_parallel", &arguments, None, |e| {
            e.counted_loop([zero, count, one], &[], |e, index, _| {
                e.call(&name, &[context, index], None);
                Vec::new()
            })
        });
    }
}
