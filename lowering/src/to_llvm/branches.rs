//! Loops and choices, as blocks and branches. What a region carried becomes arguments of blocks.

use ir_core::Value;

use super::emitter::Emitter;

impl Emitter<'_> {
    // ANCHOR: loop
    /// `body` takes the counter and the carried values, and gives their next values. The last of those
    /// are the result.
    pub fn counted_loop(
        &mut self,
        [lower, upper, step]: [Value; 3],
        first: &[Value],
        body: impl FnOnce(&mut Self, Value, &[Value]) -> Vec<Value>,
    ) -> Vec<Value> {
        let location = self.location;
        let start = [&[lower], first].concat();
        let (head, exit) = (self.block_for(&start), self.block_for(first));
        match (self.as_constant(lower), self.as_constant(upper)) {
            (Some(lower), Some(upper)) if lower < upper => self.jump(head, &start),
            _ => {
                let runs = self.compare("slt", [lower, upper]);
                self.branch(runs, [(head, &start), (exit, first)]);
            }
        }
        let arguments = self.enter(head);
        let next = body(self, arguments[0], &arguments[1..]);
        self.location = location;
        let counter = self.plus(arguments[0], step);
        let goes_on = self.compare("slt", [counter, upper]);
        self.branch(goes_on, [(head, &[&[counter], &next[..]].concat()), (exit, &next)]);
        self.enter(exit)
    }
    // ANCHOR_END: loop

    /// From 0 to before `count`.
    pub fn repeat(&mut self, count: u64, body: impl FnOnce(&mut Self, Value)) {
        let bounds = [0, count as i64, 1].map(|bound| self.integer(bound));
        self.counted_loop(bounds, &[], |e, counter, _| {
            body(e, counter);
            Vec::new()
        });
    }

    /// `side` is given whether `condition` holds there. Both sides give values of the same types.
    pub fn choose(
        &mut self,
        condition: Value,
        mut side: impl FnMut(&mut Self, bool) -> Vec<Value>,
    ) -> Vec<Value> {
        let sides = [true, false].map(|holds| (self.block_for(&[]), holds));
        self.branch(condition, sides.map(|(block, _)| (block, &[][..])));
        let mut rest = None;
        for (block, holds) in sides {
            self.enter(block);
            let values = side(self, holds);
            let rest = *rest.get_or_insert_with(|| self.block_for(&values));
            self.jump(rest, &values);
        }
        self.enter(rest.expect("there are two sides"))
    }

    /// `failure` must end its block.
    pub fn unless(&mut self, holds: Value, failure: impl FnOnce(&mut Self)) {
        let (failed, rest) = (self.block_for(&[]), self.block_for(&[]));
        self.branch(holds, [(rest, &[]), (failed, &[])]);
        self.enter(failed);
        failure(self);
        self.enter(rest);
    }
}
