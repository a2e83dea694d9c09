//! A file as editors and shells save it gives what a clean one gives, places in messages included.

use libtest_mimic::Trial;

use crate::shell::Shell;

type Saver = fn(&str) -> Vec<u8>;

const SAVERS: [(&str, Saver); 8] = [
    ("crlf", |text| text.replace('\n', "\r\n").into()),
    ("cr", |text| text.replace('\n', "\r").into()),
    ("byte-order-mark", |text| format!("\u{FEFF}{text}").into()),
    ("tabs", |text| text.replace("\n ", "\n\t").into()),
    ("no-last-newline", |text| text.trim_end().into()),
    ("accents", |text| text.replace("cafe", "café ☕").into()),
    ("latin-1", |text| text.replace("cafe", "café").chars().map(|c| c as u8).collect()),
    ("powershell", |text| {
        let text = format!("\u{FEFF}{}", text.replace('\n', "\r\n"));
        text.encode_utf16().flat_map(u16::to_le_bytes).collect()
    }),
];

/// A name, a text, and what shows that it was read right.
const FILES: [(&str, &str, &str); 4] = [
    ("résumé.toy", "def main() { # cafe\n print([[1, 2]]);\n}\n", "1.000000 2.000000 \n"),
    ("résumé.toy", "def main() { # cafe\n print(ghost);\n}\n", "résumé.toy:2:8: error: "),
    (
        "résumé.mlir",
        "toy.func @main() { // cafe\n %0 = toy.constant dense<1.5> : tensor<f64>\n toy.print %0 : tensor<f64>\n toy.return\n}\n",
        "1.500000 ",
    ),
    (
        "résumé.mlir",
        "toy.func @main() { // cafe\n toy.print %0 : tensor<f64>\n toy.return\n}\n",
        "résumé.mlir:2:12: error: ",
    ),
];

pub fn tests() -> Vec<Trial> {
    SAVERS
        .map(|(name, save)| crate::test(format!("saved-files/{name}"), move || check(save)))
        .into()
}

fn check(save: Saver) {
    for (name, text, sign) in FILES {
        let (clean, saved) = (Shell::with_file(name, text), Shell::with_file(name, save(text)));
        let run = format!("toyc {name} --error-format=short 2>&1");
        assert!(saved.run(&run).stdout.starts_with(sign), "{:?}", saved.run(&run));
        for command in [run.clone(), format!("{run} -emit=mlir -mlir-print-debuginfo")] {
            assert_eq!(saved.run(&command), clean.run(&command), "{command}");
        }
    }
}
