//! `-mlir-timing`.

use std::time::{Duration, Instant};

pub struct Timer {
    start: Instant,
    step_start: Instant,
    steps: Vec<(&'static str, Duration)>,
}

impl Timer {
    pub fn start() -> Timer {
        let start = Instant::now();
        Timer { start, step_start: start, steps: Vec::new() }
    }

    pub fn begin_step(&mut self) {
        self.step_start = Instant::now();
    }

    pub fn end_step(&mut self, name: &'static str) {
        self.steps.push((name, self.step_start.elapsed()));
    }

    pub fn time<T>(&mut self, name: &'static str, step: impl FnOnce() -> T) -> T {
        self.begin_step();
        let result = step();
        self.end_step(name);
        result
    }

    pub fn report(&self) -> String {
        let total = self.start.elapsed();
        let rest = total.saturating_sub(self.steps.iter().map(|&(_, time)| time).sum());
        let mut report = format!("  Total Execution Time: {:.4} seconds\n\n", total.as_secs_f64());
        report += "  ----Wall Time----  ----Name----\n";
        for (name, time) in self.steps.iter().chain(&[("Rest", rest), ("Total", total)]) {
            let percent = 100.0 * time.div_duration_f64(total);
            report += &format!("  {:8.4} ({percent:5.1}%)  {name}\n", time.as_secs_f64());
        }
        report
    }
}
