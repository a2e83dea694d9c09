//! Random affine listings such as a person might write, and toyc never would: loops that read what
//! they write, skip elements, run once or never, or reach one buffer by two names. `-opt` must not change what they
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

struct Listing {
    random: Rng,
    /// Of every dimension.
    extent: usize,
    /// How deep loops may nest.
    depth: usize,
    /// Those that have been filled, with their ranks.
    buffers: Vec<(String, usize)>,
    text: String,
    values: usize,
}

impl Listing {
    fn generate(seed: u64) -> String {
        // The large sizes make the function hot.
        let (extent, depth) = match seed % 10 {
            0..=2 => (700, 2),
            3 => (110, 3),
            size => (size as usize * 2, 3),
        };
        let random = Rng::with_seed(seed);
        let mut listing =
            Listing { random, extent, depth, buffers: Vec::new(), text: String::new(), values: 0 };
        listing.inputs();
        for _ in 0..listing.random.usize(2..8) {
            match listing.random.usize(..8) {
                0 => listing.second_name(),
                1..=2 => listing.edited_nest(0),
                _ => listing.usual_nest(),
            }
        }
        for (name, rank) in [listing.buffer(), listing.buffer()] {
            listing.line(format!("toy.print {name} : {}", listing.ty(rank)));
        }
        format!("func.func @main() {{\n{}return\n}}\n", listing.text)
    }

    /// The logistic map gives each element a number of its own, between 0 and 1.
    fn inputs(&mut self) {
        for (name, value) in [("half", 0.5), ("one", 1.0), ("rate", 3.9)] {
            self.line(format!("%{name} = arith.constant {value:?} : f64"));
        }
        self.line("%state = memref.alloc() : memref<f64>".into());
        self.line("affine.store %half, %state[] : memref<f64>".into());
        for rank in [0, 1, 2, 2] {
            self.new_buffer(rank, |listing| {
                let last = listing.value("affine.load %state[] : memref<f64>".into());
                let rest = listing.value(format!("arith.subf %one, {last} : f64"));
                let product = listing.value(format!("arith.mulf {last}, {rest} : f64"));
                let next = listing.value(format!("arith.mulf %rate, {product} : f64"));
                listing.line(format!("affine.store {next}, %state[] : memref<f64>"));
                next
            });
        }
    }

    /// What the passes are made for, so that they have work to do around the edits.
    fn usual_nest(&mut self) {
        self.new_buffer(2, |listing| {
            let sources = [listing.element(2), listing.element(2)];
            listing.combine(sources)
        });
    }

    fn new_buffer(&mut self, rank: usize, element: impl FnOnce(&mut Listing) -> String) {
        let ty = self.ty(rank);
        let extent = self.extent;
        let name = self.value(format!("memref.alloc() : {ty}"));
        (0..rank).for_each(|i| self.line(format!("affine.for %i{i} = 0 to {extent} {{")));
        let element = element(self);
        let counters = (0..rank).map(|i| format!("%i{i}")).join(", ");
        self.line(format!("affine.store {element}, {name}[{counters}] : {ty}"));
        self.line("}".repeat(rank));
        self.buffers.push((name, rank));
    }

    fn second_name(&mut self) {
        let (matrix, 2) = self.buffer() else { return };
        let ty = self.ty(2);
        let n = self.extent;
        let view = self.value(format!(
            "memref.reinterpret_cast {matrix} to offset: [0], sizes: [{n}, {n}], \
             strides: [{n}, 1] : {ty} to {ty}"
        ));
        self.buffers.push((view, 2));
    }

    /// `depth` loops are around it.
    fn edited_nest(&mut self, depth: usize) {
        let start = usize::from(self.rarely());
        let end = match self.random.usize(..8) {
            0 => (start + 1).to_string(),
            1 => start.to_string(),
            2 if depth > 0 => {
                format!("min affine_map<(d) -> (d + 2, {})>(%i{})", self.extent, depth - 1)
            }
            _ => (self.extent - usize::from(self.rarely())).to_string(),
        };
        let step = if self.rarely() { 3 } else { 1 };
        self.line(format!("affine.for %i{depth} = {start} to {end} step {step} {{"));
        for _ in 0..if self.rarely() { 2 } else { 1 } {
            let goes_deeper = depth + 1 < self.depth && self.random.usize(..4) > depth * 2;
            if goes_deeper { self.edited_nest(depth + 1) } else { self.assignment(depth + 1) }
        }
        self.line("}".into());
    }

    fn assignment(&mut self, depth: usize) {
        let target = self.element(depth);
        let first = if self.random.bool() { target.clone() } else { self.element(depth) };
        let sources = [first, self.element(depth)];
        let number = self.combine(sources);
        self.line(format!("affine.store {number}, {target}"));
    }

    /// Half of a sum, a difference or a product stays between -1 and 1.
    fn combine(&mut self, sources: [String; 2]) -> String {
        let [left, right] = sources.map(|source| self.value(format!("affine.load {source}")));
        let operator = self.random.choice(["addf", "subf", "mulf"]).unwrap();
        let combined = self.value(format!("arith.{operator} {left}, {right} : f64"));
        self.value(format!("arith.mulf {combined}, %half : f64"))
    }

    /// Most subscripts follow the loops in order.
    fn element(&mut self, depth: usize) -> String {
        let (name, rank) = self.buffer();
        let mut subscripts = (0..rank).map(|dimension| match self.random.usize(..16) {
            0 => self.random.usize(..self.extent).to_string(),
            1..=3 => format!("%i{}", self.random.usize(..depth)),
            4 => format!("{} - %i{}", self.extent - 1, self.random.usize(..depth)),
            5 => format!("(%i{} + 1) mod {}", self.random.usize(..depth), self.extent),
            _ => format!("%i{}", dimension.min(depth - 1)),
        });
        format!("{name}[{}] : {}", subscripts.join(", "), self.ty(rank))
    }

    /// Most often a recent one.
    fn buffer(&mut self) -> (String, usize) {
        let among = if self.rarely() { self.buffers.len() } else { 2 };
        self.buffers[self.buffers.len() - 1 - self.random.usize(..among)].clone()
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
