//! Random programs must print the same in the reference interpreter, in the JIT, and in the JIT
//! with `-opt`. `ORACLE_SEEDS=5000` tries more than the usual number.

use libtest_mimic::Trial;
use toy_source::Source;

use crate::generator::generate;
use crate::invariants::{lower_checking_each_step, read_toy};
use crate::shell::Shell;

const USUAL_SEEDS: u64 = 200;
const SEEDS_IN_A_TEST: usize = 25;

pub fn tests() -> Vec<Trial> {
    let seeds = std::env::var("ORACLE_SEEDS").map_or(USUAL_SEEDS, |count| count.parse().unwrap());
    let batch = |first| {
        let seeds = (first..seeds).take(SEEDS_IN_A_TEST);
        crate::test(format!("oracle/from-{first}"), move || {
            let printed: String = seeds.map(check).collect();
            // Zeros, infinities and NaNs would hide a mistake.
            let numbers = printed.split_whitespace().map(|word| word.parse::<f64>().unwrap());
            let telling = numbers.clone().filter(|number| number.is_normal()).count();
            assert!(telling > numbers.count() / 2, "the programs print too few telling numbers");
        })
    };
    let large = (0..seeds / 100)
        .map(|seed| crate::test(format!("oracle/large-{seed}"), move || check_large(seed)));
    (0..seeds).step_by(SEEDS_IN_A_TEST).map(batch).chain(large).collect()
}

/// Returns what the program prints.
fn check(seed: u64) -> String {
    // With length come outlining, then shared loop nests, then splitting.
    let statements = match seed % 50 {
        49 => 2000,
        47.. => 200,
        40.. => 30,
        size => 1 + size as usize / 4,
    };
    let program = generate(seed, statements, None);
    let context = format!("seed {seed}:\n{}", if statements < 100 { &program } else { "" });
    let source = Source::decode("input.toy", program.as_bytes());
    let read = || read_toy(&source).unwrap_or_else(|problems| panic!("{context}{problems:#?}"));
    let wanted = toy_ir::interpret(&read()).printed;

    for optimize in [false, true] {
        let lowered = lower_checking_each_step(read(), &source, optimize, |pass, module| {
            let is_still_toy = !module.ops_of(&toy_ir::dialect::FUNC).is_empty();
            let has_changed = is_still_toy && toy_ir::interpret(module).printed != wanted;
            assert!(!has_changed, "{pass} changes what is printed, for {context}");
        });
        lowered.unwrap_or_else(|problems| panic!("{context}{problems:#?}"));
    }
    assert_jit_prints(&program, &wanted, &context);
    wanted
}

/// Tensors of this size make kernels hot, so that LLVM vectorizes them.
fn check_large(seed: u64) {
    let program = generate(seed, 8, Some(vec![vec![601, 703]]));
    let wanted =
        toy_ir::interpret(&read_toy(&Source::decode("input.toy", program.as_bytes())).unwrap())
            .printed;
    assert_jit_prints(&program, &wanted, &format!("large seed {seed}"));
}

fn assert_jit_prints(program: &str, wanted: &str, context: &str) {
    let shell = Shell::with_file("input.toy", program);
    for flag in ["", "-opt"] {
        let printed = shell.output(&format!("toyc input.toy -emit=jit {flag}"));
        assert!(
            printed == wanted,
            "-emit=jit {flag} disagrees with the interpreter, for {context}"
        );
    }
}
