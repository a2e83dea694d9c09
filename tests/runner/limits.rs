//! Programs at each limit of `docs/limits.md` work, and those past it get a located message, all
//! within 4 GB of address space.

use libtest_mimic::Trial;
use toy_source::limits::{BLOCK_NESTING, NESTING, RANK, REPORTED_PROBLEMS, STRUCT_NESTING};

use crate::shell::{Outcome, Shell};

/// A name, the program, and what it prints or the message says.
type Case = (&'static str, fn() -> String, &'static str);

/// `main`'s brace and `print`'s parenthesis are two levels.
const WORKING: &[Case] = &[
    ("parentheses", || printing(&nest("(", "1", ")", NESTING - 2)), "1.000000 "),
    ("calls-in-calls", || printing(&nest("transpose(", "1", ")", NESTING - 2)), "1.000000 "),
    ("signs", || printing(&nest("-", "1", "", 100_001)), "-1.000000 "),
    ("rank", || printing(&format!("transpose(2 * {})", nest("[", "1", "]", RANK))), "2.000000 \n"),
    ("struct-nesting", || nested_structs(STRUCT_NESTING), "1.000000 "),
    ("blocks", || in_main(&nest("if 1 { ", "x = 2;", "}", BLOCK_NESTING)), "2.000000 "),
    ("subscripts", || printing(&nest("[0][", "0", "]", NESTING - 3)), "0.000000 "),
    ("known-chain", || printing(&format!("zeros({}1)", "0 + ".repeat(100_000))), "0.000000 "),
    ("scalar-sum", || printing(&["1"; 100_000].join(" + ")), "100000.000000 "),
    ("tensor-sum", || printing(&["[1, 2]"; 100_000].join(" + ")), "100000.000000 200000.000000 "),
    ("call-chain", || calling(20_000, "x + 1", "F(x) + 1"), "20001.000000 "),
    ("call-tree", || calling(16, "x + 1", "F(F(x))"), "65536.000000 "),
    (
        "fill",
        || "def main() { var a<1000, 1000> = 3; print(a * transpose(a)); }".into(),
        "9.000000 9.",
    ),
    // Only by reusing buffers do these 200 values of 32 MB fit.
    (
        "reuse",
        || calling(200, "x + 1", "F(x) + 1").replace("var x =", "var x<4000000> ="),
        "201.000000 ",
    ),
    // Nor may a fill take its memory before it is used.
    (
        "fills",
        || format!("def main() {{ {} }}", series(200, "", "var aN<4000000> = N; print(aN);")),
        "1.000000 1.",
    ),
];

const REFUSED: &[Case] = &[
    ("parentheses", || printing(&nest("(", "1", ")", NESTING - 1)), "limit of 1024 levels"),
    ("open-parentheses", || printing(&"(".repeat(5_000_000)), "limit of 1024 levels"),
    ("wrong-closers", || in_main(&"if x { );".repeat(500_000)), "limit of 1024 levels"),
    ("literal-rank", || printing(&nest("[", "1", "]", RANK + 1)), "limit of 64 dimensions"),
    ("open-brackets", || printing(&"[".repeat(5_000_000)), "limit of 64 dimensions"),
    (
        "shape-rank",
        || format!("def main() {{ var a<{}> = 1; }}", "1 ".repeat(RANK + 1)),
        "limit of 64",
    ),
    ("elements", || "def main() { var a<8589934593> = 1; }".into(), "limit of 8,589,934,592"),
    ("struct-nesting", || nested_structs(STRUCT_NESTING + 1), "limit of 512 levels"),
    ("blocks", || in_main(&nest("if 1 { ", "", "}", BLOCK_NESTING + 1)), "limit of 500 levels"),
    ("else-ifs", || in_main(&["if x { }"; 100_000].join(" else ")), "limit of 500 levels"),
    (
        "blocks-by-inlining",
        || {
            calling(BLOCK_NESTING + 1, "x", "F(x)")
                .replace("{ return f", "{ if x { x = f")
                .replace("(x); }", "(x); } return x; }")
        },
        "limit of 500 levels",
    ),
    (
        "carried",
        || {
            in_main(
                &(series(10_000, "", "var aN = 1;")
                    + &nest("if x { ", &series(10_000, "", "aN = 2;"), "}", 400)),
            )
        },
        "limit of 3,000,000 tensors",
    ),
    (
        "computed-struct-size",
        || {
            in_main(&format!(
                "var a0 = x; {}",
                (0..60).map(|n| format!("var a{} = {{a{n}, a{n}}};", n + 1)).collect::<String>()
            ))
        },
        "limit of 100,000 tensors",
    ),
    (
        "known-elements",
        || printing(&format!("zeros((range(4096){})[1])", " + 0".repeat(10_000))),
        "limit of 33,554,432 elements",
    ),
    ("struct-size", || structs(60, "F a; F b;"), "limit of 100,000 tensors"),
    ("operations", || calling(60, "x + 1", "F(F(x))"), "limit of 3,000,000 operations"),
    ("calls-that-do-nothing", || calling(200, "x", "F(F(x))"), "limit of 30,000,000 calls"),
    ("tokens", || printing(&"1+".repeat(5_000_000)), "limit of 10,000,000 tokens"),
    (
        "casts",
        || calling(20, "x", "F(F(x)) + g(1, 1, 1, 1)") + "def g(a, b, c, d) { return a; }",
        "3,000,000 operations",
    ),
    ("long-recursion", || calling(20_000, "f20000(x)", "F(x)"), "calls itself"),
    ("mlir-types", || format!("!a = {}", "!toy.struct<".repeat(100_000)), "limit of 1024 levels"),
    ("mlir-attributes", || format!("#a = {}", "[".repeat(100_000)), "limit of 1024 levels"),
    ("mlir-regions", || "module {".repeat(100_000), "limit of 1024 levels"),
    ("mlir-rank", || format!("!a = tensor<{}f64>", "1x".repeat(RANK + 1)), "limit of 64"),
    (
        "mlir-locations",
        || {
            aliases(19, "loc(callsite(F at F))").replace("= 1\n", "= loc(unknown)\n")
                + &series(200, "", "#bN = loc(#a17)")
        },
        "limit of 256 MiB",
    ),
    ("mlir-alias-depth", || aliases(2000, "[F]"), "limit of 1024 levels"),
    ("mlir-alias-size", || aliases(60, "[F, F]"), "limit of 16,777,216 bytes"),
];

pub fn tests() -> Vec<Trial> {
    let working = WORKING
        .iter()
        .map(|case| crate::test(format!("limits/within/{}", case.0), || works(*case)));
    let refused = REFUSED
        .iter()
        .map(|case| crate::test(format!("limits/past/{}", case.0), || is_refused(*case)));
    let others = [
        crate::test("limits/past/memory", runs_out_of_memory),
        crate::test("limits/past/messages", reports_only_the_first_problems),
        crate::test("limits/past/source", refuses_endless_input),
        crate::test("limits/within/dumps", deep_dumps_read_back),
    ];
    working.chain(refused).chain(others).collect()
}

fn works((_, program, start): Case) {
    for flags in ["-emit=jit | head -c 100", "-emit=jit -opt | head -c 100"] {
        let outcome = run(&program(), flags);
        assert!(outcome.status == Some(0) && outcome.stdout.starts_with(start), "{outcome:?}");
    }
}

fn is_refused((name, program, phrase): Case) {
    let outcome = run(&program(), if name.starts_with("mlir") { "-x=mlir" } else { "" });
    assert_eq!((outcome.status, &*outcome.stdout), (Some(1), ""), "{outcome:?}");
    assert!(outcome.stderr.contains(phrase) && outcome.stderr.contains("[ input:"), "{outcome:?}");
    assert!(outcome.stderr.len() < 5000, "{outcome:?}");
}

fn runs_out_of_memory() {
    for flags in ["-emit=jit", "-emit=jit -opt"] {
        let outcome = run("def main() { print(1); var a<8589934592> = 1; print(a); }", flags);
        assert_eq!((outcome.status, &*outcome.stdout), (Some(1), ""));
        assert!(outcome.stderr.starts_with("error: out of memory"), "{outcome:?}");
    }
    // Under the higher limits it is LLVM that asks, for the text of the assembly.
    let literal = series(2_000_000, "", "N,");
    let shell = Shell::with_file("input", format!("def main() {{ print([{literal} 0]); }}"));
    let refuses = |megabytes: &usize| {
        let outcome =
            shell.run(&format!("ulimit -v {megabytes}000; toyc input -emit=asm -o /dev/null"));
        let has_said_so = outcome.status == Some(1) && outcome.stderr.contains("out of memory");
        assert!(has_said_so || outcome.status == Some(0), "{outcome:?}");
        has_said_so
    };
    assert!((170..260).step_by(20).filter(refuses).count() > 0);
    let shell = Shell::with_file("input", calling(20, "x + x", "F(F(x))"));
    let outcome = shell.run("ulimit -v 250000; toyc input");
    assert_eq!((outcome.status, &*outcome.stderr), (Some(1), "toyc: error: out of memory\n"));
}

fn reports_only_the_first_problems() {
    for mistake in ["print(ghost);\n", "var = 1;\n", "$\n", "print([1, 2, 3] + [1, 2]);\n"] {
        let program = format!("def main() {{\n{}}}", mistake.repeat(10_000));
        assert_eq!(run(&program, "--error-format=short").stderr.lines().count(), REPORTED_PROBLEMS);
    }
}

fn refuses_endless_input() {
    let outcome = Shell::with_file("input", "").run("toyc /dev/zero");
    assert_eq!(outcome.status, Some(1));
    assert!(outcome.stderr.contains("limit of 256 MiB"), "{outcome:?}");
}

fn deep_dumps_read_back() {
    let flags = "-emit=mlir -mlir-print-debuginfo";
    let chain = run(&calling(2000, "x + 1", "F(x) + 1"), &format!("{flags} -opt | toyc -x=mlir"));
    assert_eq!(chain.stdout, "2001.000000 ");
    assert_eq!(
        run(&nested_structs(STRUCT_NESTING), &format!("{flags} | toyc -x=mlir")).stdout,
        "1.000000 "
    );
    let sum = run(&printing(&["1"; 100_000].join(" + ")), "-emit=ast | grep -c 'BinOp: +'");
    assert_eq!(sum.stdout, "99999\n");
}

fn run(program: &str, flags: &str) -> Outcome {
    Shell::with_file("input", program).run(&format!("ulimit -v 4000000; toyc input {flags}"))
}

fn nest(open: &str, inside: &str, close: &str, depth: usize) -> String {
    format!("{}{inside}{}", open.repeat(depth), close.repeat(depth))
}

fn in_main(statements: &str) -> String {
    format!("def main() {{ var x = 1; {statements} print(x); }}")
}

fn printing(expression: &str) -> String {
    format!("def main() {{ print({expression}); }}")
}

/// A line for each of 1 to `count`, where `N` is that number and `F` is `prefix` and the one before.
fn series(count: usize, prefix: &str, line: &str) -> String {
    let numbered =
        |n: usize| line.replace('N', &n.to_string()).replace('F', &format!("{prefix}{}", n - 1));
    (1..=count).map(|n| numbered(n) + "\n").collect()
}

fn calling(depth: usize, innermost: &str, step: &str) -> String {
    let functions = series(depth, "f", &format!("def fN(x) {{ return {step}; }}"));
    format!(
        "def f0(x) {{ return {innermost}; }}\n{functions}def main() {{ var x = 0; print(f{depth}(x)); }}"
    )
}

fn structs(count: usize, fields: &str) -> String {
    format!("struct S0 {{ var a; }}\n{}", series(count, "S", &format!("struct SN {{ {fields} }}")))
}

fn nested_structs(depth: usize) -> String {
    let value = nest("{", "1", "}", depth);
    let path = ".a".repeat(depth);
    let outermost = depth - 1;
    structs(outermost, "F a;")
        + &format!("def main() {{ S{outermost} s = {value}; print(s{path}); }}")
}

fn aliases(count: usize, value: &str) -> String {
    format!("#a0 = 1\n{}", series(count, "#a", &format!("#aN = {value}")))
}
