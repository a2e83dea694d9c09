use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use crate::client::{Client, column, range};

const PROGRAM: &str = "struct Pair { var left; var right; }
def twice(x) { return x + x; }
def main() {
  Pair p = {[1, 2], 3};
  var wide = twice([[1, 2, 3]]);
  for i in range(2) { var inner = twice(p.left); }
  print(transpose(wide) * 2);
}
";

const HINTS: [&str; 5] = [": 1x3 | 2", ": {2, scalar}", ": 1x3", ": scalar", ": 2"];

#[test]
fn a_slip_is_placed_in_utf16_and_has_a_quick_fix() {
    let mut client =
        Client::with("def main() {\r\n  var total = 1;\r\n  print(\"😀\", totl);\r\n}\r\n");
    let place = range((2, 14), (2, 18));
    assert_eq!(client.diagnostics[0]["range"], place);
    assert_eq!(
        column(&client.diagnostics, "message"),
        ["there is no variable named `totl`\nhelp: did you mean `total`?"]
    );
    let actions = client.ask("codeAction", "", json!({}));
    assert_eq!(
        actions[0]["edit"]["changes"][&client.uri],
        json!([{"range": place, "newText": "total"}])
    );

    client.open("def main() { print([1, 2] + [1, 2, 3]); }");
    assert_eq!(
        client.diagnostics[0]["relatedInformation"][1]["location"]["range"],
        range((0, 19), (0, 25))
    );
}

#[test]
fn shapes_are_shown_for_each_call_and_beside_errors() {
    let mut client = Client::with(PROGRAM);
    assert_eq!(client.diagnostics, json!([]));
    assert_eq!(client.hints(), HINTS);
    let mut hover =
        |marker| client.ask("hover", marker, json!({}))["contents"]["value"].to_string();
    assert!(hover("* 2").contains("3x1"));
    assert!(hover("left)").contains("p.left: 2"));
    assert!(hover("twice(p").contains("def twice(x): 2"));
    assert!(hover("transpose").contains("reverses all the dimensions"));

    client.open(
        &PROGRAM.replace("* 2);", "*").replace("  var wide", "  while nothing {}\n  var wide"),
    );
    assert_eq!(client.hints(), HINTS);
    client.open(&PROGRAM.replace("x + x;", "x +"));
    assert_eq!(client.hints()[0], HINTS[0]);
}

#[test]
fn main_takes_its_arguments_from_the_settings_and_files_from_beside_it() {
    let folder = tempfile::Builder::new().prefix("a b").tempdir().unwrap();
    fs::write(folder.path().join("make.toy"), "def main() { save(zeros([4, 5]), \"x.npy\"); }")
        .unwrap();
    let mut toyc = Command::new(env!("CARGO_BIN_EXE_toyc"));
    assert!(
        toyc.args(["make.toy", "-emit=interpret"]).current_dir(&folder).status().unwrap().success()
    );

    let mut client = Client::with("");
    let path = folder.path().to_str().unwrap().replace(' ', "%20");
    client.uri = format!("file:///{}/a.toy", path.trim_start_matches('/'));
    client.open("def main(x, n) { var a = load(\"x.npy\"); var b = x @ zeros([5, n]); save(a, \"y.npy\"); }");
    assert_eq!(client.diagnostics, json!([]));
    assert_eq!(client.hints(), [": 4x5"]);
    let settings = json!({"toy": {"arguments": {"x": "x.npy", "n": 7, "other": 1}}});
    client.notify("workspace/didChangeConfiguration", json!({"settings": settings}));
    assert_eq!(client.hints(), [": 4x5", ": scalar", ": 4x5", ": 4x7"]);
    assert!(!folder.path().join("y.npy").exists());
}

#[test]
fn names_are_completed_in_a_statement_that_is_being_typed() {
    let mut client = Client::with("");
    let mut complete = |typed: &str| {
        client.open(&PROGRAM.replace("print(transpose(wide) * 2);\n}\n", typed));
        column(&client.ask("completion", "", json!({}))["items"], "label")
    };
    assert_eq!(complete("print(p."), ["left", "right"]);
    assert_eq!(complete("var b = wid"), ["wide"]);
    assert_eq!(complete("print(twi"), ["twice"]);
    assert_eq!(complete("1 + argmi"), ["argmin"]);
    assert!(complete("inner").is_empty());
    assert!(complete("# wi").is_empty());

    client.open("def main() { print(sum([1, 2], ");
    let help = client.ask("signatureHelp", "", json!({}));
    assert_eq!(column(&help["signatures"], "label"), ["sum(a)", "sum(a, 0)"]);
    assert_eq!([&help["activeSignature"], &help["activeParameter"]], [1, 1]);
}

#[test]
fn names_lead_to_their_definitions_and_are_renamed_only_safely() {
    let mut client = Client::with(PROGRAM);
    assert_eq!(client.ask("definition", "left)", json!({}))["range"], range((0, 18), (0, 22)));
    let uses = client.ask("references", "twice", json!({"context": {"includeDeclaration": false}}));
    assert_eq!(uses.as_array().unwrap().len(), 2);
    assert_eq!(
        column(&client.ask("documentSymbol", "", json!({})), "name"),
        ["Pair", "twice", "main"]
    );

    let renamed = client.ask("rename", "wide", json!({"newName": "x"}));
    let edits = [range((4, 6), (4, 10)), range((6, 18), (6, 22))]
        .map(|at| json!({"range": at, "newText": "x"}));
    assert_eq!(renamed["changes"][&client.uri], json!(edits));
    for (marker, name) in
        [("wide", "inner"), ("wide", "var"), ("twice", "sum"), ("left", "right"), ("print", "a")]
    {
        assert_eq!(
            client.ask("rename", marker, json!({"newName": name}))["code"],
            -32803,
            "{name}"
        );
    }
}

#[test]
fn the_server_formats() {
    let edits = Client::with("def main(){\r\nprint(1);}").ask("formatting", "", json!({}));
    assert_eq!(
        edits,
        json!([{"range": range((0, 0), (1, 10)), "newText": "def main() {\r\n  print(1);\r\n}\r\n"}])
    );
}

#[test]
fn messages_out_of_order_or_out_of_shape_are_refused() {
    let mut client = Client::spawn();
    assert_eq!(client.ask("hover", "", json!({}))["code"], -32002);
    client.request("initialize", Value::Null);
    for method in [
        "textDocument/didOpen",
        "textDocument/didChange",
        "textDocument/didClose",
        "workspace/didChangeConfiguration",
    ] {
        client.notify(method, json!([1]));
    }
    client.change("def");
    assert_eq!(client.ask("hover", "", json!({}))["code"], -32602);
    assert_eq!(client.ask("unheardOf", "", json!({}))["code"], -32601);
    client.open(PROGRAM);
    assert_eq!(client.ask("rename", "", json!({"newName": 1}))["code"], -32602);
    client.request("shutdown", Value::Null);
    assert_eq!(client.ask("hover", "", json!({}))["code"], -32600);
    assert_eq!(client.exit(), Some(0));
    assert_eq!(Client::spawn().exit(), Some(1));
}

#[test]
fn a_burst_of_changes_ends_with_the_diagnostics_of_the_last() {
    let mut client = Client::with("");
    (0..200).for_each(|index| client.change(&format!("def main() {{ print(a{index}); }}")));
    client.await_diagnostics();
    assert!(column(&client.diagnostics, "message")[0].contains("`a199`"));
}

#[test]
fn every_prefix_of_the_examples_and_every_lost_word_is_answered() {
    let examples = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../examples")).unwrap();
    let paths = examples.map(|entry| entry.unwrap().path());
    let mut client = Client::with("");
    for path in paths.filter(|path| path.extension().is_some_and(|it| it == "toy")) {
        let text = fs::read_to_string(path).unwrap();
        let prefixes = text.char_indices().map(|(end, _)| text[..end].to_owned());
        let spaces: Vec<_> = text.match_indices(' ').map(|(at, _)| at).collect();
        let cuts = spaces.array_windows().map(|&[from, to]| [&text[..from], &text[to..]].concat());
        for text in prefixes.chain(cuts) {
            client.change(&text);
            let last = &text[text.floor_char_boundary(text.len().saturating_sub(1))..];
            for (method, marker) in
                [("inlayHint", ""), ("completion", ""), ("signatureHelp", ""), ("hover", last)]
            {
                assert_eq!(client.ask(method, marker, json!({})).get("code"), None);
            }
        }
    }
}
