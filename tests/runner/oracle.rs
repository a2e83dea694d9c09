//! Random programs must print and save the same in the reference interpreter and in the JIT,
//! however they are compiled. `ORACLE_SEEDS=5000` tries more than the usual number.

use std::collections::BTreeMap;
use std::path::Path;

use fastrand::Rng;
use ir_core::builtin::Module;
use ir_core::passes::Pass;
use itertools::Itertools;
use libtest_mimic::Trial;
use toy_driver::pipeline::{self, LAST_CHAPTER, Stage};
use toy_source::Source;

use crate::generator::{Recipe, Shape, generate};
use crate::invariants::{lower_checking_each_step, read_toy};
use crate::shell::Shell;

const USUAL_SEEDS: u64 = 100;
const SEEDS_IN_A_TEST: usize = 25;

/// Extents on both sides of the sizes of vectors, tiles and blocks.
const AWKWARD: &[u64] =
    &[1, 2, 3, 5, 7, 8, 9, 15, 16, 17, 23, 24, 25, 33, 63, 64, 65, 130, 193, 385];
const SHORT_AND_AWKWARD: &[u64] = AWKWARD.split_at(AWKWARD.len() - 3).0;

/// Values for the optimizer's options, with which it treats a small program as it would a large one.
#[rustfmt::skip]
const SMALL_OPTIONS: &[(&str, &[u64])] = &[
    ("min-hot", &[1]), ("min-large", &[1, 8]), ("min-shared", &[1, 64]), ("min-runs", &[1, 1 << 20]),
    ("min-bulk", &[1]), ("min-swapped", &[1]), ("min-stretch", &[1, 4]), ("min-tasks", &[2]),
    ("max-stored", &[1]), ("max-inline", &[1]), ("max-part", &[8, 1024]), ("max-stack", &[1, 4096]),
    ("max-scalars", &[1, 4, 16]), ("max-unrolled", &[1, 4]), ("max-fused", &[6, 80]),
    ("block-bytes", &[64, 4096]), ("product-rows", &[1, 7]), ("tile-side", &[2, 16]),
    ("tile-depth", &[2, 20]), ("streams", &[3]), ("lanes", &[1, 2, 8]), ("vector-registers", &[16, 32]),
];

/// The flags that run all the passes of `-opt` with a choice of those values, and then the result.
fn as_if_large(seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let chosen: BTreeMap<&str, u64> =
        SMALL_OPTIONS.iter().map(|&(name, values)| (name, pick(&mut rng, values))).collect();
    let configure = |pass: &Pass| {
        let options = pass
            .options
            .iter()
            .filter_map(|option| Some(format!("{}={}", option.name, chosen.get(option.name)?)));
        format!("{}{{{}}}", pass.name, options.format(" "))
    };
    let passes =
        pipeline::passes(Stage::MlirLlvm, true, LAST_CHAPTER).into_iter().map(configure).join(",");
    format!("--passes='{passes}' | toyc -x=mlir")
}

pub fn tests() -> Vec<Trial> {
    let seeds = std::env::var("ORACLE_SEEDS").map_or(USUAL_SEEDS, |count| count.parse().unwrap());
    let small = batches("small", seeds, SEEDS_IN_A_TEST, check_small);
    let awkward = batches("awkward", seeds / 4, SEEDS_IN_A_TEST, check_awkward);
    let large = batches("large", seeds / 40, 5, check_large);
    [small, awkward, large].into_iter().flatten().collect()
}

/// A test for each batch of `size` seeds. `check` gives the numbers that it has compared.
fn batches(name: &str, seeds: u64, size: usize, check: fn(u64) -> Vec<f64>) -> Vec<Trial> {
    let batch = |first| {
        crate::test(format!("oracle/{name}-{first}"), move || {
            let numbers: Vec<f64> = (first..seeds).take(size).flat_map(check).collect();
            // Zeros, infinities and NaNs would hide a mistake.
            let telling = numbers.iter().filter(|number| number.is_normal()).count();
            assert!(telling > numbers.len() / 2, "the programs give too few telling numbers");
        })
    };
    (0..seeds).step_by(size).map(batch).collect()
}

fn check_small(seed: u64) -> Vec<f64> {
    // With length come outlining, then shared loop nests, then splitting.
    let statements = match seed % 50 {
        48 => 2000,
        46.. => 200,
        40.. => 30,
        size => 1 + size as usize / 4,
    };
    let case = Case::new(seed, statements, 3, small_shape);
    let check_step = |pass: &str, module: &Module| {
        let has_tensors = !module.ops_of(&toy_ir::dialect::FUNC).is_empty();
        if has_tensors {
            case.assert_agrees(&Results::of_interpreter(module), pass);
        }
    };
    for optimize in [false, true] {
        let lowered = lower_checking_each_step(case.read(), &case.source, optimize, check_step);
        lowered.unwrap_or_else(|problems| panic!("{}{problems:#?}", case.name));
    }
    case.run("toyc input.toy -emit=jit");
    case.run("toyc input.toy -opt");
    if statements <= 30 {
        case.run(&format!("toyc input.toy {}", as_if_large(seed)));
    }
    case.wanted.numbers()
}

fn check_awkward(seed: u64) -> Vec<f64> {
    let case = Case::new(seed, 8, 2, awkward_shape);
    case.run("toyc input.toy -opt");
    // Any x86-64 has the first of these.
    let narrow = if cfg!(target_arch = "x86_64") { "x86-64" } else { "native" };
    for cpu in [narrow, "native"] {
        case.run(&format!(
            "toyc input.toy {} --target-cpu={cpu}",
            as_if_large(seed + cpu.len() as u64)
        ));
    }
    case.wanted.numbers()
}

/// Tensors of this size are shared among threads, whose number must not change a bit.
fn check_large(seed: u64) -> Vec<f64> {
    let case = Case::new(seed, 6, 1, large_shape);
    let alone = case.run("TOY_THREADS=1 toyc input.toy");
    let shared = case.run("TOY_THREADS=5 toyc input.toy");
    assert!(alone.agrees(&shared, false), "threads change a result of {}", case.name);
    case.wanted.numbers()
}

fn small_shape(rng: &mut Rng) -> Shape {
    let rank = rng.usize(..=4);
    (0..rank).map(|_| rng.u64(1..=4)).collect()
}

fn awkward_shape(rng: &mut Rng) -> Shape {
    let rank = [1, 2, 2, 2, 3][rng.usize(..5)];
    let extents = if rank == 3 { SHORT_AND_AWKWARD } else { AWKWARD };
    (0..rank).map(|_| pick(rng, extents)).collect()
}

fn large_shape(rng: &mut Rng) -> Shape {
    let mut shape: Shape = (0..rng.usize(..3)).map(|_| pick(rng, SHORT_AND_AWKWARD)).collect();
    shape.push(rng.u64(500_000..700_000) / shape.iter().product::<u64>());
    rng.shuffle(&mut shape);
    shape
}

fn pick(rng: &mut Rng, extents: &[u64]) -> u64 {
    extents[rng.usize(..extents.len())]
}

struct Case {
    /// For messages: the seed, and the program unless it is long.
    name: String,
    source: Source,
    /// Whether the program may use ops whose last bits depend on how it is compiled.
    rounds: bool,
    wanted: Results,
}

impl Case {
    fn new(seed: u64, statements: usize, shapes: usize, shape: fn(&mut Rng) -> Shape) -> Case {
        let mut rng = Rng::with_seed(seed);
        let shapes = (0..shapes).map(|_| shape(&mut rng)).collect();
        let rounds = seed % 2 == 1;
        let program = generate(&Recipe { seed, statements, shapes, rounds });
        let name = format!("seed {seed}\n{}", if program.len() < 10_000 { &program } else { "" });
        let source = Source::decode("input.toy", program.as_bytes());
        let case = Case { name, source, rounds, wanted: Results::default() };
        Case { wanted: Results::of_interpreter(&case.read()), ..case }
    }

    fn read(&self) -> Module {
        read_toy(&self.source).unwrap_or_else(|problems| panic!("{}{problems:#?}", self.name))
    }

    /// Asserts that `command` does as the interpreter did.
    fn run(&self, command: &str) -> Results {
        let shell = Shell::with_file("input.toy", self.source.text());
        let mut results = Results { printed: shell.output(command), files: BTreeMap::new() };
        for name in self.wanted.files.keys() {
            results.files.insert(name.clone(), Array::load(&shell.path(name)));
        }
        self.assert_agrees(&results, command);
        results
    }

    fn assert_agrees(&self, results: &Results, culprit: &str) {
        let agrees = results.agrees(&self.wanted, self.rounds);
        assert!(agrees, "`{culprit}` disagrees with the interpreter, for {}", self.name);
    }
}

#[derive(Default)]
struct Results {
    printed: String,
    files: BTreeMap<String, Array>,
}

impl Results {
    fn of_interpreter(module: &Module) -> Results {
        let mut host = toy_ir::InMemory::default();
        toy_ir::interpret(module, &mut host).unwrap();
        let toy_ir::InMemory { printed, files } = host;
        let files = files.into_iter().map(|(path, tensor)| {
            let shape = tensor.shape().iter().map(|&extent| extent as u64).collect();
            (path, Array { shape, elements: tensor.iter().copied().collect() })
        });
        Results { printed, files: files.collect() }
    }

    fn numbers(&self) -> Vec<f64> {
        let printed = self.printed.split_whitespace().map(|word| word.parse().unwrap());
        let saved = self.files.values().flat_map(|array| &array.elements);
        printed.chain(saved.copied()).collect()
    }

    fn agrees(&self, other: &Results, allows_rounding: bool) -> bool {
        // The last printed digit may fall either way.
        let is_close = |a: f64, b: f64| allows_rounding && (a - b).abs() < 1.5e-6 + 1e-9 * b.abs();
        let is_same = |(a, b): (f64, f64)| {
            a.to_bits() == b.to_bits() || a.is_nan() && b.is_nan() || is_close(a, b)
        };
        self.words_in_each_line().eq(other.words_in_each_line())
            && self.shapes().eq(other.shapes())
            && self.numbers().into_iter().zip(other.numbers()).all(is_same)
    }

    fn words_in_each_line(&self) -> impl Iterator<Item = usize> {
        self.printed.split('\n').map(|line| line.split(' ').count())
    }

    fn shapes(&self) -> impl Iterator<Item = (&String, &Shape)> {
        self.files.iter().map(|(path, array)| (path, &array.shape))
    }
}

struct Array {
    shape: Shape,
    elements: Vec<f64>,
}

impl Array {
    fn load(file: &Path) -> Array {
        let array = toy_runtime::with_tensor(file, None, |tensor| {
            Ok(Array { shape: tensor.shape[..].into(), elements: tensor.to_vec()? })
        });
        array.unwrap()
    }
}
