//! Random programs must print and save the same in the reference interpreter and in the JIT,
//! however they are compiled. `ORACLE_SEEDS=5000` tries more than the usual number.

use std::collections::BTreeMap;
use std::path::Path;

use fastrand::Rng;
use ir_core::builtin::Module;
use libtest_mimic::Trial;
use toy_source::Source;

use crate::generator::{Recipe, Shape, generate};
use crate::invariants::{lower_checking_each_step, read_toy};
use crate::shell::Shell;

const USUAL_SEEDS: u64 = 200;
const SEEDS_IN_A_TEST: usize = 25;

/// Extents on both sides of the sizes of vectors, tiles and blocks.
const AWKWARD: [u64; 20] =
    [1, 2, 3, 5, 7, 8, 9, 15, 16, 17, 23, 24, 25, 33, 63, 64, 65, 130, 193, 385];

/// Gives the scheduling passes every nest, however short.
const AS_IF_HOT: &str = "-emit=mlir-affine -opt | toyc -x=mlir --passes=outline-kernels \
                         | sed s/cold/hot/ | toyc -x=mlir";

pub fn tests() -> Vec<Trial> {
    let seeds = std::env::var("ORACLE_SEEDS").map_or(USUAL_SEEDS, |count| count.parse().unwrap());
    let batches = |name, seeds: u64, size, check: fn(u64) -> Vec<f64>| {
        (0..seeds).step_by(size).map(move |first| {
            crate::test(format!("oracle/{name}-{first}"), move || {
                let numbers: Vec<f64> = (first..seeds).take(size).flat_map(check).collect();
                // Zeros, infinities and NaNs would hide a mistake.
                let telling = numbers.iter().filter(|number| number.is_normal()).count();
                assert!(telling > numbers.len() / 2, "the programs give too few telling numbers");
            })
        })
    };
    batches("small", seeds, SEEDS_IN_A_TEST, check_small)
        .chain(batches("awkward", seeds / 4, SEEDS_IN_A_TEST, check_awkward))
        .chain(batches("large", seeds / 40, 5, check_large))
        .collect()
}

fn check_small(seed: u64) -> Vec<f64> {
    // With length come outlining, then shared loop nests, then splitting.
    let statements = match seed % 50 {
        48 => 2000,
        46.. => 200,
        40.. => 30,
        size => 1 + size as usize / 4,
    };
    let case = Case::new(seed, statements, 3, |rng| {
        (0..rng.usize(..=4)).map(|_| rng.u64(1..=4)).collect()
    });
    for optimize in [false, true] {
        let lowered =
            lower_checking_each_step(case.read(), &case.source, optimize, |pass, module| {
                if !module.ops_of(&toy_ir::dialect::FUNC).is_empty() {
                    case.assert_agrees(&Results::of_interpreter(module), pass);
                }
            });
        lowered.unwrap_or_else(|problems| panic!("{}{problems:#?}", case.name));
    }
    case.run(&["toyc input.toy -emit=jit", "toyc input.toy -opt"]);
    case.wanted.numbers()
}

fn check_awkward(seed: u64) -> Vec<f64> {
    let case = Case::new(seed, 8, 2, |rng| {
        let rank = [1, 2, 2, 2, 3][rng.usize(..5)];
        let choices = if rank == 3 { AWKWARD.len() - 3 } else { AWKWARD.len() };
        (0..rank).map(|_| AWKWARD[rng.usize(..choices)]).collect()
    });
    // Any x86-64 has the first of these.
    let narrow = if cfg!(target_arch = "x86_64") { "x86-64" } else { "native" };
    let hot = |cpu| format!("toyc input.toy {AS_IF_HOT} --target-cpu={cpu}");
    case.run(&["toyc input.toy -opt", &hot(narrow), &hot("native")]);
    case.wanted.numbers()
}

/// Tensors of this size are shared among threads, whose number must not change a bit.
fn check_large(seed: u64) -> Vec<f64> {
    let case = Case::new(seed, 6, 1, |rng| {
        let mut shape: Shape = (0..rng.usize(..3)).map(|_| AWKWARD[rng.usize(..17)]).collect();
        shape.push(rng.u64(500_000..700_000) / shape.iter().product::<u64>());
        rng.shuffle(&mut shape);
        shape
    });
    let results = case.run(&["TOY_THREADS=1 toyc input.toy", "TOY_THREADS=5 toyc input.toy"]);
    assert!(results[0].agrees(&results[1], false), "threads change a result of {}", case.name);
    case.wanted.numbers()
}

struct Case {
    name: String,
    source: Source,
    rounds: bool,
    wanted: Results,
}

impl Case {
    fn new(seed: u64, statements: usize, shapes: usize, shape: fn(&mut Rng) -> Shape) -> Case {
        let (mut rng, rounds) = (Rng::with_seed(seed), seed % 2 == 1);
        let shapes = (0..shapes).map(|_| shape(&mut rng)).collect();
        let program = generate(&Recipe { seed, statements, shapes, rounds });
        let name = format!("seed {seed}\n{}", if program.len() < 10_000 { &program } else { "" });
        let source = Source::decode("input.toy", program.as_bytes());
        let case = Case { name, source, rounds, wanted: Results::default() };
        Case { wanted: Results::of_interpreter(&case.read()), ..case }
    }

    fn read(&self) -> Module {
        read_toy(&self.source).unwrap_or_else(|problems| panic!("{}{problems:#?}", self.name))
    }

    fn run(&self, commands: &[&str]) -> Vec<Results> {
        let run = |command: &&str| {
            let shell = Shell::with_file("input.toy", self.source.text());
            let printed = shell.output(command);
            let files =
                self.wanted.files.keys().map(|name| (name.clone(), load(&shell.path(name))));
            let results = Results { printed, files: files.collect() };
            self.assert_agrees(&results, command);
            results
        };
        commands.iter().map(run).collect()
    }

    fn assert_agrees(&self, results: &Results, culprit: &str) {
        let agrees = results.agrees(&self.wanted, self.rounds);
        assert!(agrees, "`{culprit}` disagrees with the interpreter, for {}", self.name);
    }
}

#[derive(Default)]
struct Results {
    printed: String,
    files: BTreeMap<String, (Shape, Vec<f64>)>,
}

impl Results {
    fn of_interpreter(module: &Module) -> Results {
        let toy_ir::Outcome { printed, files } = toy_ir::interpret(module);
        let files = files.into_iter().map(|(path, tensor)| {
            (path, (tensor.shape.iter().map(|&n| n as u64).collect(), tensor.elements.clone()))
        });
        Results { printed, files: files.collect() }
    }

    fn numbers(&self) -> Vec<f64> {
        let printed = self.printed.split_whitespace().map(|word| word.parse().unwrap());
        printed.chain(self.files.values().flat_map(|(_, numbers)| numbers.clone())).collect()
    }

    fn agrees(&self, other: &Results, allows_rounding: bool) -> bool {
        let layout = |results: &Results| {
            let lines = results.printed.split('\n').map(|line| line.split(' ').count());
            let shapes =
                results.files.iter().map(|(path, (shape, _))| (path.clone(), shape.clone()));
            (Vec::from_iter(lines), Vec::from_iter(shapes))
        };
        // The last printed digit may fall either way.
        let is_close = |a: f64, b: f64| allows_rounding && (a - b).abs() < 1.5e-6 + 1e-9 * b.abs();
        let is_same = |(a, b): (f64, f64)| {
            a.to_bits() == b.to_bits() || a.is_nan() && b.is_nan() || is_close(a, b)
        };
        layout(self) == layout(other)
            && self.numbers().into_iter().zip(other.numbers()).all(is_same)
    }
}

fn load(file: &Path) -> (Shape, Vec<f64>) {
    let shape = toy_ir::npy::read_shape(file.to_str().unwrap()).unwrap().to_vec();
    let (bytes, count) = (std::fs::read(file).unwrap(), shape.iter().product::<u64>() as usize);
    let (words, _) = bytes[bytes.len() - 8 * count..].as_chunks();
    (shape, words.iter().copied().map(f64::from_le_bytes).collect())
}
