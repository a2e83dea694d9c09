use std::fs;

use toy_ast::lexemes;
use toy_source::{Problems, Source};

fn format(text: &str) -> Option<String> {
    toy_format::format(&Source::decode("a.toy", text.as_bytes()), text).ok()
}

/// The dump of the tree, without its locations.
fn tree(text: &str) -> Vec<String> {
    let source = Source::decode("a.toy", text.as_bytes());
    let mut dump = Vec::new();
    toy_ast::dump(&toy_ast::parse(&source, &mut Problems::default()), &source, &mut dump).unwrap();
    let dump = String::from_utf8(dump).unwrap();
    dump.lines().map(|line| line.split("@a.toy:").next().unwrap().to_owned()).collect()
}

fn comments(text: &str) -> Vec<&str> {
    text.lines().filter_map(|line| Some(line[line.find('#')?..].trim_end())).collect()
}

const AWKWARD: &str = "struct P{var a;P b;}def for(if){;;var a<2 1>=[1.50,-2e0];var b<2,1>=--a;
    if -a<1{}else if(a){while [1]{a=1 .x;};}else{for in in -a{in[::-1,1:]={1,2}.x-1;}}else(1);return -a;}
    def g(){return;}";

#[test]
fn layouts() {
    for (text, wanted) in [
        ("def main(){print(1);}", "def main() {\n  print(1);\n}\n"),
        ("\u{feff}def f(){\r\n}", "\u{feff}def f() {}\r\n"),
        (
            "\n\n# a\n\n\ndef f(){#b\n\n\n1;\n\n\n#c\n2;#d\n\n}\n#e",
            "# a\n\ndef f() { #b\n\n  1;\n\n  #c\n  2; #d\n}\n#e\n",
        ),
        (
            "def f(){var a<2,1>=[[1.50],\n[-2e0]];}",
            "def f() {\n  var a<2, 1> = [[1.50],\n                 [-2e0]];\n}\n",
        ),
        (
            "def f(){if -a<1{;}\nelse{for x in[1]{x[::-1,i+1]=a--b;}}}",
            "def f() {\n  if -a < 1 {} else {\n    for x in [1] {\n      x[::-1, i + 1] = a - -b;\n    }\n  }\n}\n",
        ),
        (" \n", ""),
    ] {
        assert_eq!(format(text).as_deref(), Some(wanted));
    }
    assert_eq!(format("def main(){print(1)}"), None);
}

#[test]
fn long_lines_are_wrapped() {
    let list = |entry: &str, separator| vec![entry; 80].join(separator);
    let text =
        format!("def f(){{g({});[{}];{};}}", list("abc", ","), list("1.5", ","), list("g(x)", "+"));
    let formatted = format(&text).unwrap();
    assert!(formatted.lines().all(|line| line.len() <= 100), "{formatted}");
    assert_eq!(format(&formatted), Some(formatted));
}

#[test]
fn any_spacing_keeps_the_tree_and_the_comments_and_settles_at_once() {
    let examples = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples")).unwrap();
    let paths = examples.map(|entry| entry.unwrap().path());
    let paths = paths.filter(|path| path.extension().is_some_and(|it| it == "toy"));
    let programs = paths.map(|path| fs::read_to_string(path).unwrap());
    for program in programs.chain([AWKWARD.to_owned()]) {
        for seed in 0..60 {
            let mut random = fastrand::Rng::with_seed(seed);
            let gaps = ["\n", "\n\n\n", "\t", " # é; {\n", "\n#x \n", "\n\n# y\n\n#z\n\n"];
            let mut text = String::new();
            for (_, span) in lexemes(&program) {
                let gap = gaps.get(random.usize(..gaps.len() + 3 * seed as usize)).unwrap_or(&" ");
                text.extend([&program[span.range()], gap]);
            }
            let formatted = format(&text).expect(&text);
            assert_eq!(tree(&formatted), tree(&text));
            assert_eq!(comments(&formatted), comments(&text));
            let again = format(&formatted).unwrap();
            assert!(again == formatted, "{formatted}\nbecame\n{again}");
        }
    }
}
