//! Random affine listings such as a person might write, and toyc never would: loops that read what
//! they write, skip elements, or reach one buffer by two names. `-opt` must not change what they
//! print. `EDITED_SEEDS=2000` tries more than the usual number.

use fastrand::Rng;
use itertools::Itertools;
use libtest_mimic::Trial;

use crate::shell::Shell;

const SEEDS_IN_A_TEST: usize = 20;

pub fn tests() -> Vec<Trial> {
    let seeds = std::env::var("EDITED_SEEDS").map_or(60, |count| count.parse().unwrap());
    let batch = |first| {
        let seeds = (first..seeds).take(SEEDS_IN_A_TEST);
        crate::test(format!("edited-loops/from-{first}"), move || seeds.for_each(check))
    };
    (0..seeds).step_by(SEEDS_IN_A_TEST).map(batch).collect()
}

fn check(seed: u64) {
    let listing = Listing::generate(seed);
    let shell = Shell::with_file("input.mlir", &listing);
    let [plain, optimized] =
        ["", "-opt"].map(|flag| shell.output(&format!("toyc input.mlir -emit=jit {flag}")));
    assert!(plain == optimized, "-opt changes what is printed, for seed {seed}:\n{listing}");
}

/// By name, with their ranks. `view` is `a` under another name.
const BUFFERS: [(&str, usize); 7] =
    [("a", 2), ("b", 2), ("c", 2), ("row", 1), ("column", 1), ("cell", 0), ("view", 2)];

struct Listing {
    random: Rng,
    /// Of every dimension.
    extent: usize,
    /// How deep loops may nest.
    depth: usize,
    text: String,
    values: usize,
}

impl Listing {
    fn generate(seed: u64) -> String {
        // The large sizes make nests hot, so that they are vectorized and shared among threads.
        let (extent, depth) = match seed % 10 {
            0 => (700, 2),
            1 => (110, 3),
            size => (size as usize * 2, 3),
        };
        let random = Rng::with_seed(seed);
        let mut listing = Listing { random, extent, depth, text: String::new(), values: 0 };
        listing.allocate_and_fill();
        for _ in 0..listing.random.usize(1..6) {
            listing.nest(0);
        }
        let first_printed = listing.random.usize(..3);
        for (name, rank) in BUFFERS.into_iter().skip(first_printed).step_by(2) {
            listing.line(format!("toy.print %{name} : {}", listing.ty(rank)));
        }
        format!("func.func @main() {{\n{}return\n}}\n", listing.text)
    }

    /// The logistic map gives each element a number of its own, between 0 and 1.
    fn allocate_and_fill(&mut self) {
        for (name, value) in [("half", 0.5), ("one", 1.0), ("rate", 3.9)] {
            self.line(format!("%{name} = arith.constant {value:?} : f64"));
        }
        self.line("%state = memref.alloc() : memref<f64>".into());
        self.line("affine.store %half, %state[] : memref<f64>".into());
        for &(name, rank) in &BUFFERS[..BUFFERS.len() - 1] {
            let (ty, extent) = (self.ty(rank), self.extent);
            self.line(format!("%{name} = memref.alloc() : {ty}"));
            (0..rank).for_each(|i| self.line(format!("affine.for %i{i} = 0 to {extent} {{")));
            let last = self.value("affine.load %state[] : memref<f64>".into());
            let rest = self.value(format!("arith.subf %one, {last} : f64"));
            let product = self.value(format!("arith.mulf {last}, {rest} : f64"));
            let next = self.value(format!("arith.mulf %rate, {product} : f64"));
            let counters = (0..rank).map(|i| format!("%i{i}")).join(", ");
            self.line(format!("affine.store {next}, %state[] : memref<f64>"));
            self.line(format!("affine.store {next}, %{name}[{counters}] : {ty}"));
            self.line("}".repeat(rank));
        }
        let (ty, n) = (self.ty(2), self.extent);
        self.line(format!(
            "%view = memref.reinterpret_cast %a to offset: [0], sizes: [{n}, {n}], \
             strides: [{n}, 1] : {ty} to {ty}"
        ));
    }

    /// `depth` loops are around it.
    fn nest(&mut self, depth: usize) {
        let start = usize::from(self.rarely());
        let end = self.extent - usize::from(self.rarely());
        self.line(format!("affine.for %i{depth} = {start} to {end} {{"));
        for _ in 0..if self.rarely() { 2 } else { 1 } {
            let goes_deeper = depth + 1 < self.depth && self.random.usize(..4) > depth * 2;
            if goes_deeper { self.nest(depth + 1) } else { self.assignment(depth + 1) }
        }
        self.line("}".into());
    }

    /// The mean of a sum, a difference or a product stays between -1 and 1.
    fn assignment(&mut self, depth: usize) {
        let target = self.element(depth);
        let [left, right] = [(); 2].map(|()| {
            let source = if self.rarely() { target.clone() } else { self.element(depth) };
            self.value(format!("affine.load {source}"))
        });
        let operator = self.random.choice(["addf", "subf", "mulf"]).unwrap();
        let combined = self.value(format!("arith.{operator} {left}, {right} : f64"));
        let mean = self.value(format!("arith.mulf {combined}, %half : f64"));
        self.line(format!("affine.store {mean}, {target}"));
    }

    /// Most subscripts follow the loops in order.
    fn element(&mut self, depth: usize) -> String {
        let among = if self.random.bool() { 3 } else { BUFFERS.len() };
        let (name, rank) = BUFFERS[self.random.usize(..among)];
        let mut subscripts = (0..rank).map(|dimension| match self.random.usize(..10) {
            0 => self.random.usize(..self.extent).to_string(),
            1..=3 => format!("%i{}", self.random.usize(..depth)),
            _ => format!("%i{}", dimension.min(depth - 1)),
        });
        format!("%{name}[{}] : {}", subscripts.join(", "), self.ty(rank))
    }

    fn ty(&self, rank: usize) -> String {
        format!("memref<{}f64>", format!("{}x", self.extent).repeat(rank))
    }

    fn value(&mut self, op: String) -> String {
        self.values += 1;
        self.line(format!("%{} = {op}", self.values));
        format!("%{}", self.values)
    }

    fn line(&mut self, line: String) {
        self.text += &(line + "\n");
    }

    fn rarely(&mut self) -> bool {
        self.random.usize(..6) == 0
    }
}
