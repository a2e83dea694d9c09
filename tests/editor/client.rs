//! An editor with one open document.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

pub struct Client {
    pub uri: String,
    /// The last that were published.
    pub diagnostics: Value,
    server: Child,
    output: BufReader<ChildStdout>,
    text: String,
    count: i64,
}

impl Client {
    pub fn spawn() -> Client {
        let mut command = Command::new(env!("CARGO_BIN_EXE_toyc"));
        let mut server =
            command.arg("--lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let output = BufReader::new(server.stdout.take().unwrap());
        let uri = "untitled:a.toy".to_owned();
        Client { uri, diagnostics: Value::Null, server, output, text: String::new(), count: 0 }
    }

    pub fn with(text: &str) -> Client {
        let mut client = Client::spawn();
        client.request("initialize", json!({"capabilities": {}}));
        client.open(text);
        client
    }

    /// Waits for the diagnostics.
    pub fn open(&mut self, text: &str) {
        self.count += 1;
        let item = json!({"uri": self.uri, "version": self.count, "text": text});
        self.text = text.to_owned();
        self.notify("textDocument/didOpen", json!({"textDocument": item}));
        self.await_diagnostics();
    }

    pub fn change(&mut self, text: &str) {
        self.count += 1;
        let item = json!({"uri": self.uri, "version": self.count});
        self.text = text.to_owned();
        self.notify(
            "textDocument/didChange",
            json!({"textDocument": item, "contentChanges": [{"text": text}]}),
        );
    }

    /// Gives how many were published, up to those of the last text.
    pub fn await_diagnostics(&mut self) -> usize {
        (1..).find(|_| self.receive()["params"]["version"] == self.count).unwrap()
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(json!({"jsonrpc": "2.0", "method": method, "params": params}));
    }

    /// Gives the whole response.
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.send(json!({"jsonrpc": "2.0", "id": "asked", "method": method, "params": params}));
        std::iter::repeat_with(|| self.receive()).find(|message| message["id"] == "asked").unwrap()
    }

    /// Asks with the cursor at the start of the last `marker`. Gives the result, or else the error.
    pub fn ask(&mut self, method: &str, marker: &str, mut params: Value) -> Value {
        let before = &self.text[..self.text.rfind(marker).unwrap()];
        let column = before.rsplit('\n').next().unwrap().encode_utf16().count();
        params["position"] = json!({"line": before.matches('\n').count(), "character": column});
        params["range"] = range((0, 0), (1_000_000, 0));
        params["textDocument"] = json!({"uri": self.uri});
        let response = self.request(&format!("textDocument/{method}"), params);
        response.get("error").unwrap_or(&response["result"]).clone()
    }

    pub fn hints(&mut self) -> Vec<String> {
        column(&self.ask("inlayHint", "", json!({})), "label")
    }

    pub fn exit(mut self) -> Option<i32> {
        self.notify("exit", Value::Null);
        self.server.wait().unwrap().code()
    }

    fn send(&mut self, message: Value) {
        let body = message.to_string();
        let frame = format!("Content-Length: {}\r\n\r\n{body}", body.len());
        self.server.stdin.as_mut().unwrap().write_all(frame.as_bytes()).unwrap();
    }

    fn receive(&mut self) -> Value {
        let mut header = String::new();
        while !header.ends_with("\r\n\r\n") {
            assert!(
                self.output.read_line(&mut header).unwrap() > 0,
                "the server died on:\n{}",
                self.text
            );
        }
        let mut body =
            vec![0; header.trim().strip_prefix("Content-Length: ").unwrap().parse().unwrap()];
        self.output.read_exact(&mut body).unwrap();
        let message: Value = serde_json::from_slice(&body).unwrap();
        if message["method"] == "textDocument/publishDiagnostics" {
            self.diagnostics = message["params"]["diagnostics"].clone();
        }
        message
    }
}

pub fn range(start: (u32, u32), end: (u32, u32)) -> Value {
    let [start, end] =
        [start, end].map(|(line, character)| json!({"line": line, "character": character}));
    json!({"start": start, "end": end})
}

/// One text from each object of a list.
pub fn column(list: &Value, key: &str) -> Vec<String> {
    list.as_array().unwrap().iter().map(|item| item[key].as_str().unwrap().to_owned()).collect()
}
