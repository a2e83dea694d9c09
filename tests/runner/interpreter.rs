//! The interpreter must print what the example programs print, before and after each pass on
//! tensors, and must stop where a compiled program would.

use std::path::Path;

use ir_core::builtin::Module;
use libtest_mimic::Trial;
use toy_ir::{InMemory, interpret};
use toy_source::Source;

use crate::invariants::{lower_checking_each_step, read_toy};

/// A statement in a loop over `i` from 1, and its error on the second trip.
const FAILING: [(&str, &str); 4] = [
    ("print([1, 2][i]);", "the index 2 is out of range for the extent 2"),
    ("print([1, 2][1 / i]);", "the index 0.5 is not whole, for the extent 2"),
    ("print(random(1, 1 - i));", "the seed must be from 0 to 2^53, but is -1"),
    ("for j in range(1 / i) { print(j); }", "a bound of `range` must be whole, but is 0.5"),
];

pub fn tests() -> Vec<Trial> {
    let programs =
        ["examples", "tests/programs"].map(|folder| crate::test_each_file(folder, check));
    let renamed = programs.into_iter().flatten().map(|test| test.with_kind("interpreter"));
    renamed.chain([crate::test("interpreter/errors", check_errors)]).collect()
}

fn check(file: &Path) {
    let wanted = crate::read(&file.with_extension("out"));
    let source = Source::decode("input.toy", crate::read(file).as_bytes());
    let check_step = |pass: &str, module: &Module| {
        if !module.ops_of(&toy_ir::dialect::FUNC).is_empty() {
            let mut host = InMemory::default();
            interpret(module, &mut host).unwrap();
            assert_eq!(host.printed, wanted, "after {pass}");
        }
    };
    lower_checking_each_step(read_toy(&source).unwrap(), &source, true, check_step).unwrap();
}

fn check_errors() {
    for (statement, message) in FAILING {
        let text =
            format!("def main() {{ for i in range(1, 3) {{ print(\"trip\", i); {statement} }} }}");
        let module = read_toy(&Source::decode("input.toy", text.as_bytes())).unwrap();
        let mut host = InMemory::default();
        assert_eq!(interpret(&module, &mut host).unwrap_err().message, message);
        assert!(host.printed.ends_with("trip 2\n"), "{}", host.printed);
    }
}
