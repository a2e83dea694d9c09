//! Uses the pages of `-emit=html` as a reader would, in a real browser.

mod browser;

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::process::{Command, Output};

use tempfile::TempDir;

use self::browser::Browser;

const PROGRAM: &str = "\
# Größe: two calls of one function.
def square(m) {
  return m * m;
}

def main() {
  var a<2, 2> = [1, 2, 3, 4];
  print(square(a) + square(transpose(a)));
  print(transpose(transpose(a)));
}
";

const STEP: &str = "#step-name";
const LINES: &str = "#listing .line:not(.removed)";
const LIT_LINES: &str = "#listing .lit:not(.removed)";
const LIT_SOURCE: &str = "#source .lit";

/// A projector at 200%, and a phone.
const SMALL_SCREENS: [(u32, u32); 2] = [(683, 512), (390, 844)];

struct Compiled {
    folder: TempDir,
    output: Output,
}

fn compile(name: impl AsRef<OsStr>, text: impl AsRef<[u8]>, flags: &str) -> Compiled {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join(name.as_ref());
    std::fs::create_dir_all(file.parent().unwrap()).unwrap();
    std::fs::write(file, text).unwrap();
    let mut toyc = Command::new(env!("CARGO_BIN_EXE_toyc"));
    let output =
        toyc.current_dir(&folder).arg(name).args(flags.split_whitespace()).output().unwrap();
    Compiled { folder, output }
}

impl Compiled {
    fn open(&self, status: i32) -> Browser {
        assert_eq!(self.output.status.code(), Some(status), "{}", self.stderr());
        let page = self.folder.path().join("page.html");
        std::fs::write(&page, &self.output.stdout).unwrap();
        let mut browser = Browser::start();
        browser.open(&page);
        browser
    }

    fn stderr(&self) -> String {
        String::from_utf8_lossy(&self.output.stderr).into_owned()
    }
}

fn explore(flags: &str) -> Browser {
    compile("a.toy", PROGRAM, &format!("-emit=html {flags}")).open(0)
}

fn go_to(page: &mut Browser, step: &str) {
    page.click("#steps .name", step);
}

/// The first word after any `=`, of each line.
fn ops(page: &mut Browser, selector: &str) -> Vec<String> {
    let op = |line: &String| {
        let rest = line.split_once(" = ").map_or(line.trim_start(), |(_, rest)| rest);
        rest.split([' ', '(']).next().unwrap().to_owned()
    };
    page.texts(selector).iter().map(op).collect()
}

#[test]
fn the_steps_show_what_emit_prints() {
    // The native processor's features make a line so long that the page would clip it.
    let cpu = if cfg!(target_arch = "x86_64") { "x86-64" } else { "generic" };
    let mut page = explore(&format!("--target-cpu={cpu}"));
    for (step, stage) in [
        ("AST", "ast"),
        ("MLIR", "mlir"),
        ("toy-to-affine", "mlir-affine"),
        ("toy-to-llvm", "mlir-llvm"),
        ("LLVM IR", "llvm"),
    ] {
        go_to(&mut page, step);
        let printed = compile("a.toy", PROGRAM, &format!("-emit={stage} --target-cpu={cpu}"));
        let printed = String::from_utf8(printed.output.stdout).unwrap();
        assert_eq!(page.texts(LINES), printed.lines().collect::<Vec<_>>());
        assert!(!page.texts("#listing .op, #listing .keyword").is_empty(), "{step} has no colour");
    }
    assert_eq!(page.texts("#source .line"), PROGRAM.lines().collect::<Vec<_>>());
}

#[test]
fn keys_and_buttons_step() {
    let mut page = explore("-opt");
    assert!(page.texts(".step").iter().all(|step| !step.starts_with("check-")));
    for (keys, step) in [
        ("ArrowLeft", "AST"),
        ("ArrowRight ArrowRight", "inline"),
        ("ArrowLeft", "MLIR"),
        ("End ArrowRight", "LLVM IR"),
        ("PageUp ArrowLeft", "split-functions"),
        ("Home PageDown", "MLIR"),
    ] {
        page.press(keys);
        assert_eq!([page.text(STEP), page.text("[aria-current] .name")], [step, step], "{keys}");
    }
    page.click("#next", "");
    assert_eq!(page.text(STEP), "inline");
    page.click("#previous", "");
    assert_eq!(page.text(STEP), "MLIR");

    go_to(&mut page, "plan-buffers");
    assert!(page.text("#step-summary").starts_with("changed nothing"));
    assert!(page.text("[aria-current]").ends_with("no change"));
    assert!(page.text(LINES).contains("affine.for") && page.texts(".added, .removed").is_empty());
    page.press("Shift+ArrowRight");
    assert_eq!(page.text(STEP), "toy-to-llvm");
}

#[test]
fn the_diff_shows_changes_but_not_renumbering() {
    let program = "def main() {\nvar a = [1, 2];\nvar b = a + a;\nvar c = a + a;\n\
                   var d = b * c;\nprint(transpose(d));\n}";
    let mut page = compile("a.toy", program, "-emit=html --passes=cse,toy-shape-inference").open(0);
    go_to(&mut page, "cse");
    assert_eq!(ops(&mut page, ".removed"), ["toy.add", "toy.mul"]);
    assert_eq!(page.text(".added").trim(), "%2 = toy.mul %1, %1 : tensor<*xf64>");
    assert_eq!(page.texts("mark"), ["%2", "%1"]);
    page.press("d");
    assert!(page.texts(".removed").is_empty());

    page.press("d ArrowRight");
    assert_eq!(page.texts(".removed mark").last().unwrap(), "tensor<*xf64>");
    assert_eq!(page.texts(".added mark").last().unwrap(), "tensor<2xf64>");
}

#[test]
fn loop_passes_show_just_the_lines_that_go() {
    let program = "def main() { var a = [1, 2]; print((a + a) * a); }";
    let mut page = compile("a.toy", program, "-emit=html -opt").open(0);
    go_to(&mut page, "affine-loop-fusion");
    assert_eq!(page.texts(".added, .removed"), ["    }", "    affine.for %arg0 = 0 to 2 {"]);

    // Of the two loads for `*`, which read alike, the first is the one that goes.
    page.press("ArrowRight");
    assert!(page.text(".removed").contains("%3 = affine.load"), "{}", page.text(".removed"));
    assert!(!page.text(".removed").contains("%4 = affine.load"));
}

#[test]
fn a_long_removal_unfolds() {
    let mut page = explore("");
    go_to(&mut page, "toy-to-llvm");
    while !page.texts(".fold").is_empty() {
        page.click(".fold", "more removed lines");
    }
    let removed = page.texts(".removed").len();
    assert!(removed > 20 && page.text("[aria-current] del") == format!("−{removed}"));
}

#[test]
fn pointing_links_the_source_and_the_listing() {
    let mut page = explore("");
    page.point_at("#source .op", "*");
    assert_eq!(page.text(LIT_SOURCE), "m * m");
    assert_eq!(ops(&mut page, LIT_LINES), ["BinOp:"]);
    page.point_at(LINES, "VarDecl a");
    assert_eq!(page.text(LIT_SOURCE), "var a<2, 2>");

    go_to(&mut page, "inline");
    page.point_at("#source .op", "*");
    assert_eq!(ops(&mut page, LIT_LINES), ["toy.mul", "toy.mul"]);
    page.point_at("#source .line:nth-child(8) .op", "square");
    assert_eq!(ops(&mut page, LIT_LINES), ["toy.cast", "toy.mul"]);
    page.point_at(LINES, "toy.mul");
    assert_eq!([page.text(LIT_SOURCE), page.text(".caller")], ["m * m", "square(a)"]);
    page.point_at("#file", "");
    assert!(page.texts(".lit, .caller").is_empty());
}

#[test]
fn a_pinned_expression_is_followed_through_the_steps() {
    let mut page = explore("");
    page.click("#source .op", "+");
    go_to(&mut page, "MLIR");
    assert_eq!(ops(&mut page, LIT_LINES), ["toy.add"]);
    go_to(&mut page, "toy-to-affine");
    assert!(page.text(LIT_LINES).contains("arith.addf") && !page.text(LIT_LINES).contains("mulf"));
    go_to(&mut page, "toy-to-llvm");
    assert!(page.text(LIT_LINES).contains("llvm.fadd"));
    assert_eq!(page.evaluate("document.getElementById('listing').scrollTop > 0"), true);

    page.press("Home ArrowRight n n n n n");
    assert_eq!(page.text(LIT_SOURCE), "transpose(transpose(a))");
    go_to(&mut page, "cse");
    assert!(page.text("#status").ends_with("has no line here"));
    page.press("p");
    assert_eq!(ops(&mut page, LIT_LINES), ["toy.print"]);
    page.press("Escape");
    assert!(page.texts(".lit").is_empty());
}

#[test]
fn llvm_ir_lights() {
    for flags in ["", "-g", "--chapter 7"] {
        let mut page = explore(flags);
        page.click("#source .op", "*");
        go_to(&mut page, "LLVM IR");
        assert!(page.text(LIT_LINES).contains("fmul") && !page.text(LIT_LINES).contains("fadd"));
        page.point_at(LINES, "fadd");
        assert_eq!(page.text(LIT_SOURCE), "square(a) + square(transpose(a))");
    }
}

#[test]
fn a_pinned_literal_keeps_its_op_when_that_is_folded_or_shared() {
    let program = "def main() {\nvar a<2, 1> = [1, 2];\nprint(a * [[1], [2]]);\n}";
    let mut page = compile("a.toy", program, "-emit=html --passes=canonicalize,cse").open(0);
    for literal in ["[1, 2]", "[[1]"] {
        page.press("Home ArrowRight");
        page.click("#source .number", literal);
        page.press("End");
        assert_eq!(ops(&mut page, LINES).iter().filter(|op| *op == "toy.constant").count(), 1);
        assert_eq!(ops(&mut page, LIT_LINES), ["toy.constant"], "{literal}");
    }
}

#[test]
fn the_step_outlasts_recompiling_and_a_typo() {
    let first = compile("a.toy", PROGRAM, "-emit=html --passes=cse,inline,cse");
    let mut page = first.open(0);
    page.press("End");
    for (program, passes, step) in
        [("def main() { prnit(1); }", "cse,inline,cse", 0), (PROGRAM, "dce,cse,inline,cse,dce", 5)]
    {
        let again = compile("a.toy", program, &format!("-emit=html --passes={passes}"));
        std::fs::write(first.folder.path().join("page.html"), again.output.stdout).unwrap();
        page.reload();
        assert_eq!(page.evaluate("location.hash"), "#cse/2");
        assert_eq!(
            page.evaluate("[...steps.children].findIndex((each) => each.ariaCurrent)"),
            step
        );
    }
}

#[test]
fn mlir_input_is_the_source() {
    let input = compile("a.toy", PROGRAM, "-emit=mlir -mlir-print-debuginfo").output.stdout;
    let mut page = compile("a.mlir", input, "-emit=html -opt").open(0);
    assert_eq!(page.text(STEP), "MLIR");
    go_to(&mut page, "toy-to-affine");
    page.point_at("#source .op", "toy.add");
    assert!(page.text(LIT_LINES).contains("arith.addf"));
    page.point_at(LINES, "arith.mulf");
    assert_eq!(page.text(LIT_SOURCE), "toy.mul");
}

#[test]
fn a_chapter_shows_its_own_steps() {
    assert_eq!(explore("--chapter 1").texts("#steps .name"), ["AST"]);
    assert_eq!(explore("--chapter 3 -opt").texts("#steps .name"), ["AST", "MLIR", "canonicalize"]);
    assert_eq!(explore("--chapter 5").texts("#steps .name").last().unwrap(), "toy-to-affine");
}

#[test]
fn the_theme_follows_the_system_until_it_is_switched() {
    let mut page = explore("");
    let background =
        |page: &mut Browser| page.evaluate("getComputedStyle(document.body).background");
    page.prefer_theme("light");
    let light = background(&mut page);
    page.prefer_theme("dark");
    let dark = background(&mut page);
    assert_ne!(light, dark);
    page.press("t");
    assert_eq!(background(&mut page), light);
    page.click("#theme", "");
    assert_eq!(background(&mut page), dark);
}

#[test]
fn the_page_fits_laptops_and_projectors() {
    let mut page = explore("-opt");
    page.press("End PageUp");
    for (width, height) in [(1366, 768), (1920, 1080), (1024, 768)] {
        page.resize(width, height);
        let too_wide = "[...document.querySelectorAll('html, #steps, .code, header, footer')]
            .filter((each) => each.scrollWidth > each.clientWidth).length";
        assert_eq!(page.evaluate(too_wide), 0, "at {width}");
        assert_eq!(page.evaluate("document.documentElement.scrollHeight"), height);
        let share =
            page.evaluate("listing.clientWidth * listing.clientHeight / innerWidth / innerHeight");
        assert!(share.as_f64().unwrap() > 0.4, "at {width}: {share}");
    }
}

#[test]
fn nothing_overflows_on_a_small_screen() {
    // Text that leaves its box, or is cut off without a way to scroll to it.
    let overflowing = "[...document.querySelectorAll('html, section, header, header p, footer, #status')]
        .filter((each) => each.scrollWidth > each.clientWidth || each.scrollHeight > each.clientHeight)
        .map((each) => each.id || each.tagName)";
    let mut page = explore("-opt");
    for (width, height) in SMALL_SCREENS {
        page.resize(width, height);
        page.press("Home");
        for step in page.texts("#steps .name") {
            assert_eq!(page.evaluate(overflowing).to_string(), "[]", "{step} at {width}");
            assert_eq!(page.evaluate("listing.clientHeight > innerHeight / 3"), true, "{step}");
            page.press("ArrowRight");
        }
        page.press("n");
    }
}

#[test]
fn a_long_message_leaves_room_for_the_source_and_scrolls_by_keys() {
    let program = format!("def main() {{\n{}}}", "print(nothing);\n".repeat(9));
    let mut page = compile("a.toy", program, "-emit=html").open(1);
    for (width, height) in SMALL_SCREENS {
        page.resize(width, height);
        assert_eq!(page.evaluate("source.clientHeight >= 150"), true, "at {width}");
    }
    page.press("End");
    // The browser scrolls smoothly, so this waits for it to begin.
    let has_scrolled = "new Promise((done) => {
        setInterval(() => messages.scrollTop > 0 && done(true), 20);
        setTimeout(done, 10000, false);
    })";
    assert_eq!(page.evaluate(has_scrolled), true);
}

#[test]
fn the_focus_has_a_ring() {
    let mut page = explore("");
    for _ in 0..6 {
        assert_eq!(page.evaluate("getComputedStyle(document.activeElement).outlineStyle"), "solid");
        page.press("Shift+Tab");
    }
    assert_eq!(page.evaluate("steps.contains(document.activeElement)"), true);
}

#[test]
fn a_failing_program_shows_the_steps_before_its_error() {
    for (statement, steps, mistake) in [
        ("print([1, 2] + [1, 2, 3]);", &["AST", "MLIR", "✗ check-shapes"][..], "+"),
        ("print(nothing);", &["AST", "✗ error"], "nothing"),
        ("print(1 $ 2);", &["Source", "✗ error"], "$"),
    ] {
        let compiled = compile("a.toy", format!("def main() {{ {statement} }}"), "-emit=html");
        let mut page = compiled.open(1);
        assert_eq!(page.texts(".step"), steps);
        assert_eq!(page.text(STEP), steps[steps.len() - 2]);
        assert_eq!(page.text(".mistake"), mistake);
        assert!(compiled.stderr().starts_with("Error: "));
        assert_eq!(page.text("#messages"), compiled.stderr());
    }
}

#[test]
fn text_stays_text_and_nothing_is_fetched() {
    let markup = "</script><!--<script>document.title='é'</script><img src=x>&amp;{data}";
    let name = [markup.as_bytes(), b"\"\xff.toy"].concat();
    let code = format!("def main() {{ save([1] * 2, \"{markup}\"); return; print(1); }}\n");
    let text =
        [format!("# {markup} \u{1F600}\"").as_bytes(), b"\xff\0\n", code.as_bytes()].concat();
    let mut page = compile(OsStr::from_bytes(&name), text, "-emit=html").open(0);

    let shown_name = format!("{markup}\"\u{FFFD}.toy");
    assert_eq!(page.text("#file"), shown_name);
    assert_eq!(page.evaluate("document.title"), format!("{shown_name} · toyc"));
    let comment = format!("# {markup} \u{1F600}\"\u{FFFD}\u{FFFD}");
    assert_eq!(page.texts("#source .line"), [&comment, code.trim_end()]);
    assert!(page.text(LINES).contains(&format!("String: \"{markup}\"")));
    assert!(page.text("#messages").contains(&shown_name));
    page.point_at("#source .op", "*");
    assert_eq!(page.text(LIT_SOURCE), "[1] * 2");

    for _ in page.texts(".step") {
        assert_eq!(page.evaluate("document.querySelectorAll('script, img').length"), 2);
        page.press("ArrowRight");
    }
    assert_eq!(page.requests.len(), 1, "{:?}", page.requests);
    let even_data_is_refused = "fetch('data:,').then(() => false, () => true)";
    assert_eq!(page.evaluate(even_data_is_refused), true);
}

#[test]
fn a_long_program_gives_its_first_lines() {
    let statements = (1..100_000).map(|index| format!("var v{index} = v{} + v0;\n", index - 1));
    let program = format!(
        "def main() {{\nvar v0 = [1, 2];\n{}print(v99999);\n}}",
        String::from_iter(statements)
    );
    let compiled = compile("a.toy", program, "-emit=html");
    assert!(compiled.output.stdout.len() < 8 << 20);
    let mut page = compiled.open(0);
    page.press("ArrowRight");
    for note in ["#source-note", "#listing-note"] {
        assert!(page.text(note).starts_with("Only 2,000 lines"), "{}", page.text(note));
    }
    page.point_at("#source .line:nth-child(300) .op", "+");
    assert_eq!(
        page.text(LIT_LINES).trim(),
        "%298 = toy.add %297, %0 : (tensor<*xf64>, tensor<2xf64>) -> tensor<*xf64>"
    );
    page.press("ArrowRight");
    assert!(page.text("#step-summary").starts_with("changed nothing that is shown"));
}

#[test]
fn only_true_changes_are_marked_near_the_cut() {
    // Each of these gives four ops, of which CSE erases one.
    let statements = (0..1500).map(|index| format!("print({index} * {index});\n"));
    let program = format!("def main() {{\n{}}}", String::from_iter(statements));
    let mut page = compile("a.toy", program, "-emit=html --passes=cse").open(0);
    go_to(&mut page, "cse");
    // Of the 2,000 lines before, all but two are whole statements of four lines, or begin one.
    let removed = ops(&mut page, ".line.removed");
    assert_eq!(removed.iter().filter(|op| *op == "toy.constant").count(), 500);
    assert!(ops(&mut page, ".line.added").iter().all(|op| op == "toy.mul"));
    assert_eq!(page.texts(".line.added").len(), 499);
}

#[test]
fn main_stays_in_view_after_other_functions() {
    let functions = (0..1000).map(|index| format!("def f{index}(a) {{ return a; }}\n"));
    let program = String::from_iter(functions) + "def main() { print(f7(1)); }";
    let mut page = compile("a.toy", program, "-emit=html --passes=cse").open(0);
    go_to(&mut page, "MLIR");
    let listing = page.text(LINES);
    assert!(listing.contains("left out here …  toy.func @main()") && listing.contains("toy.print"));
}

#[test]
fn a_long_line_gives_its_two_ends() {
    let numbers = itertools::join(0..1_000_000, ", ");
    let program = format!("# {}\ndef main() {{ print([{numbers}] * 2); }}", "é".repeat(500_000));
    let compiled = compile("a.toy", program, "-emit=html");
    assert!(compiled.output.stdout.len() < 1 << 20);
    let mut page = compiled.open(0);
    assert_eq!(page.texts("#source .gap")[0], "999,682 bytes left out");
    page.press("ArrowRight");
    page.point_at("#source .op", "*");
    assert_eq!(ops(&mut page, LIT_LINES), ["toy.mul"]);
    page.point_at("#source .line:nth-child(2) .gap", "");
    assert!(page.text(LIT_LINES).ends_with("tensor<1000000xf64>"));
}
