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
    (0..seeds).step_by(SEEDS_IN_A_TEST).map(batch).collect()
}

/// Returns what the program prints.
fn check(seed: u64) -> String {
    // The longer ones are outlined, and the longest split.
    let statements = match seed % 50 {
        49 => 1000,
        40.. => 40,
        size => 1 + size as usize / 4,
    };
    let program = generate(seed, statements);
    let context = format!("seed {seed}:\n{}", if statements < 100 { &program } else { "" });
    let source = Source::decode("input.toy", program.as_bytes());
    let read = || read_toy(&source).unwrap_or_else(|problems| panic!("{context}{problems:#?}"));
    let wanted = toy_ir::interpret(&read());

    let shell = Shell::with_file("input.toy", &program);
    for (optimize, flag) in [(false, ""), (true, "-opt")] {
        let lowered = lower_checking_each_step(read(), &source, optimize, |pass, module| {
            let is_still_toy = !module.ops_of(&toy_ir::dialect::FUNC).is_empty();
            let has_changed = is_still_toy && toy_ir::interpret(module) != wanted;
            assert!(!has_changed, "{pass} changes what is printed, for {context}");
        });
        lowered.unwrap_or_else(|problems| panic!("{context}{problems:#?}"));
        let printed = shell.output(&format!("toyc input.toy -emit=jit {flag}"));
        assert!(
            printed == wanted,
            "-emit=jit {flag} disagrees with the interpreter, for {context}"
        );
    }
    wanted
}
