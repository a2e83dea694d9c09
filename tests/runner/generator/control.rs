//! Statements that change variables: assignments, loops and branches. They favour what is hard to
//! do in place, such as overlapping slices, swaps, and old values that are still needed.

use itertools::Itertools;

use super::{Generator, Shape};

const MAX_BLOCK_DEPTH: usize = 3;

impl Generator {
    /// `None` if nothing is in scope to assign to.
    pub(super) fn change(&mut self) -> Option<String> {
        let (target, shape) =
            self.rng.choice(self.scope.iter().rev().take(6).cloned().collect_vec())?;
        Some(match self.rng.u8(..8) {
            0..=1 => format!("  {target} = {};\n", self.damped(&shape)),
            2 => {
                let alike = self.scope.iter().filter(|(_, other)| *other == shape).collect_vec();
                let other = self.rng.choice(alike)?.0.clone();
                let old = self.name("old");
                self.scope.push((old.clone(), shape));
                format!("  var {old} = {target}; {target} = {other}; {other} = {old};\n")
            }
            _ if shape.is_empty() => format!("  {target} = {};\n", self.damped(&shape)),
            _ => self.update(&target, &shape),
        })
    }

    pub(super) fn control(&mut self) -> Option<String> {
        if self.block_depth == MAX_BLOCK_DEPTH {
            return None;
        }
        let (counter, trips) = (self.name("i"), self.rng.u64(..=3));
        Some(match self.rng.u8(..6) {
            0..=1 => {
                let end = self.rng.choice(self.counters.clone()).filter(|_| self.rng.bool());
                let (end, trips) = end.unwrap_or((trips.to_string(), trips));
                format!("  for {counter} in range({end}) {}\n", self.counted_block(&counter, trips))
            }
            2 => {
                let fits = |(_, shape): &&(_, Shape)| shape.first().is_some_and(|&rows| rows <= 4);
                let (sequence, shape) =
                    self.rng.choice(self.scope.iter().filter(fits).collect_vec())?.clone();
                self.scope.push((counter.clone(), shape[1..].to_vec()));
                let (shown, body) = (self.show(&counter, &shape[1..]), self.block());
                self.scope.pop();
                format!("  for {counter} in {sequence} {{\n{shown}{}\n", &body[2..])
            }
            3 => {
                let body = self.counted_block(&counter, trips);
                let step = format!("{counter} = {counter} + 1; }}");
                format!(
                    "  var {counter} = 0; while {counter} < {trips} {}{step}\n",
                    body.trim_suffix('}')
                )
            }
            _ => {
                let branch = |_| format!("if {} {}", self.condition(), self.block());
                let branches = (0..=trips % 2).map(branch).join(" else ");
                let last =
                    if self.rng.bool() { format!(" else {}", self.block()) } else { String::new() };
                format!("  {branches}{last}\n")
            }
        })
    }

    /// A scalar that is in range for `extent`, and is not known if a loop's counter can serve.
    pub(super) fn index(&mut self, extent: u64) -> String {
        let fitting = self.counters.iter().filter(|&&(_, trips)| trips <= extent).collect_vec();
        match self.rng.choice(fitting) {
            Some((counter, _)) if self.rng.bool() => counter.clone(),
            Some((counter, _)) => format!("-1 - {counter}"),
            None => self.rng.i64(-(extent as i64)..extent as i64).to_string(),
        }
    }

    /// `count` indices, some of them negative or repeated.
    pub(super) fn indices(&mut self, count: u64, extent: u64) -> String {
        format!("floor(random({count}, {}) * {}) - {extent}", self.seed(), 2 * extent)
    }

    pub(super) fn seed(&mut self) -> String {
        let counter = self.rng.choice(self.counters.clone());
        counter.map_or_else(|| self.rng.u8(..).to_string(), |(counter, _)| counter)
    }

    fn update(&mut self, target: &str, shape: &[u64]) -> String {
        let (mut to, mut from, mut part) = (Vec::new(), Vec::new(), Shape::new());
        // An index tensor comes first, so that no slice stands between it and a scalar index.
        let gathers = self.rng.u8(..4) == 0;
        for (dimension, &extent) in shape.iter().enumerate() {
            let is_scalar = !gathers && self.rng.u8(..3) == 0;
            let length = if self.rng.bool() { extent.max(2) - 1 } else { self.rng.u64(1..=extent) };
            part.extend((!is_scalar).then_some(length));
            for subscripts in [&mut to, &mut from] {
                subscripts.push(match dimension {
                    0 if gathers => self.indices(length, extent),
                    _ if is_scalar => self.index(extent),
                    _ => self.slice(length, extent),
                });
            }
        }
        let (to, from) = (to.join(", "), from.join(", "));
        let value = match self.rng.u8(..4) {
            0 => format!("{target}[{from}]"),
            1 => format!("({target}[{from}] - {target}[{to}]) / 2"),
            2 => self.damped(&[]),
            _ => self.damped(&part),
        };
        format!("  {target}[{to}] = {value};\n")
    }

    fn slice(&mut self, length: u64, extent: u64) -> String {
        let step = if 2 * length - 1 <= extent { self.rng.u64(1..=2) } else { 1 };
        let span = (length - 1) * step + 1;
        let first = self.rng.u64(..=extent - span);
        match self.rng.u8(..4) {
            0 => format!("{}:{}:-{step}", first + span - 1, first as i64 - 1 - extent as i64),
            _ => format!("{first}:{}:{step}", first + span),
        }
    }

    /// It depends on the data only where rounding cannot tip it.
    fn condition(&mut self) -> String {
        if !self.rounds && self.rng.bool() {
            let shape = self.shape();
            return format!("max({}) > 0.5", self.expression(&shape, 1));
        }
        format!("{} < 1 | random(1, {}) < 0.3", self.index(3), self.seed())
    }

    fn counted_block(&mut self, counter: &str, trips: u64) -> String {
        self.counters.push((counter.to_owned(), trips));
        let body = self.block();
        self.counters.pop();
        body
    }

    fn block(&mut self) -> String {
        let outer = self.scope.len();
        self.block_depth += 1;
        let statement = |_| match self.rng.bool() {
            true => self.change().unwrap_or_default(),
            false => self.statement(),
        };
        let statements: String = (0..3).map(statement).collect();
        self.block_depth -= 1;
        self.scope.truncate(outer);
        format!("{{\n{statements}  }}")
    }
}
