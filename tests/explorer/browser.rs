//! Headless Chromium, driven through its DevTools protocol on a pair of pipes.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

/// Chromium wants its pipes at descriptors 3 and 4, which takes a shell to arrange.
const LAUNCH: &str = r#"exec "${CHROMIUM:-chromium}" "$@" 3<&0 4>&1 0</dev/null 1>&2"#;

const FLAGS: &str = "--headless --remote-debugging-pipe --disable-gpu --disable-quic \
    --no-first-run --disable-background-networking --disable-component-update --disable-sync";

pub struct Browser {
    process: Child,
    replies: BufReader<ChildStdout>,
    session: Value,
    /// Every URL that the page has asked for.
    pub requests: Vec<String>,
    _profile: TempDir,
}

impl Browser {
    pub fn start() -> Browser {
        let profile = tempfile::tempdir().unwrap();
        let is_root = profile.path().metadata().unwrap().uid() == 0;
        let mut process = Command::new("sh")
            .args(["-c", LAUNCH, "sh"])
            .args(FLAGS.split(' ').chain(is_root.then_some("--no-sandbox")))
            .arg(format!("--user-data-dir={}", profile.path().display()))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let replies = BufReader::new(process.stdout.take().unwrap());
        let mut browser = Browser {
            process,
            replies,
            session: Value::Null,
            requests: Vec::new(),
            _profile: profile,
        };

        let tab = browser.call("Target.createTarget", json!({"url": "about:blank"}));
        let tab = json!({"targetId": tab["targetId"], "flatten": true});
        browser.session = browser.call("Target.attachToTarget", tab)["sessionId"].take();
        for domain in ["Page", "Runtime", "Network"] {
            browser.call(&format!("{domain}.enable"), json!({}));
        }
        browser.resize(1366, 768);
        browser
    }

    pub fn open(&mut self, file: &Path) {
        self.call("Page.navigate", json!({"url": format!("file://{}", file.display())}));
        let has_loaded = "location.protocol === 'file:' && document.readyState === 'complete'";
        while self.evaluate(has_loaded) == false {}
    }

    pub fn reload(&mut self) {
        self.evaluate("window.isOld = true");
        self.call("Page.reload", json!({"ignoreCache": true}));
        while self.evaluate("!window.isOld && document.readyState === 'complete'") == false {}
    }

    pub fn resize(&mut self, width: u32, height: u32) {
        let size =
            json!({"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false});
        self.call("Emulation.setDeviceMetricsOverride", size);
    }

    pub fn prefer_theme(&mut self, theme: &str) {
        let features = json!([{"name": "prefers-color-scheme", "value": theme}]);
        self.call("Emulation.setEmulatedMedia", json!({"features": features}));
    }

    /// Keys are named as in a `KeyboardEvent`, with spaces between, and may start with `Shift+`.
    pub fn press(&mut self, keys: &str) {
        const SHIFT: u8 = 8;
        for key in keys.split(' ') {
            let (key, modifiers) = key.strip_prefix("Shift+").map_or((key, 0), |key| (key, SHIFT));
            // The browser's own handling of a key goes by this number.
            let code = match key {
                "Tab" => 9,
                "End" => 35,
                _ => 0,
            };
            for kind in ["keyDown", "keyUp"] {
                let event = json!({
                    "type": kind, "key": key, "modifiers": modifiers, "windowsVirtualKeyCode": code
                });
                self.call("Input.dispatchKeyEvent", event);
            }
        }
    }

    /// Moves the mouse to the first element that `selector` matches and that holds `text`.
    pub fn point_at(&mut self, selector: &str, text: &str) {
        self.use_mouse(selector, text, &["mouseMoved"]);
    }

    pub fn click(&mut self, selector: &str, text: &str) {
        self.use_mouse(selector, text, &["mouseMoved", "mousePressed", "mouseReleased"]);
    }

    /// The text of each visible element that `selector` matches.
    pub fn texts(&mut self, selector: &str) -> Vec<String> {
        let script = format!("{}.map((each) => each.textContent)", visible_elements(selector));
        serde_json::from_value(self.evaluate(&script)).unwrap()
    }

    pub fn text(&mut self, selector: &str) -> String {
        self.texts(selector).concat()
    }

    pub fn evaluate(&mut self, script: &str) -> Value {
        let request = json!({"expression": script, "returnByValue": true, "awaitPromise": true});
        let mut reply = self.call("Runtime.evaluate", request);
        assert!(reply["exceptionDetails"].is_null(), "{script}\n{reply}");
        reply["result"]["value"].take()
    }

    fn use_mouse(&mut self, selector: &str, text: &str, actions: &[&str]) {
        let point = self.evaluate(&format!(
            "{{ const target = {}.find((each) => each.textContent.includes({}));
                target.scrollIntoView({{ block: 'nearest' }});
                const box = target.getClientRects()[0];
                [box.x + box.width / 2, box.y + box.height / 2] }}",
            visible_elements(selector),
            json!(text)
        ));
        for &action in actions {
            let button = if action == "mouseMoved" { "none" } else { "left" };
            let (x, y) = (&point[0], &point[1]);
            let event = json!({"type": action, "x": x, "y": y, "button": button, "clickCount": 1});
            self.call("Input.dispatchMouseEvent", event);
        }
    }

    /// Fails the test if the page's script throws in the meantime.
    fn call(&mut self, method: &str, parameters: Value) -> Value {
        self.send(method, parameters);
        loop {
            let mut bytes = Vec::new();
            self.replies.read_until(0, &mut bytes).unwrap();
            assert_eq!(bytes.pop(), Some(0), "no answer: put `chromium` on PATH, or set CHROMIUM");
            let mut message: Value = serde_json::from_slice(&bytes).unwrap();
            match message["method"].as_str() {
                Some("Runtime.exceptionThrown") => panic!("{message}"),
                Some("Network.requestWillBeSent") => {
                    self.requests.push(message["params"]["request"]["url"].to_string());
                }
                Some(_) => {}
                None if message["error"].is_null() => return message["result"].take(),
                None => panic!("{method}: {message}"),
            }
        }
    }

    fn send(&mut self, method: &str, parameters: Value) {
        let mut request = json!({"id": 1, "method": method, "params": parameters});
        if !self.session.is_null() {
            request["sessionId"] = self.session.clone();
        }
        // A browser that is gone shows in the missing answer.
        _ = write!(self.process.stdin.as_ref().unwrap(), "{request}\0");
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        self.session = Value::Null;
        self.send("Browser.close", json!({}));
        _ = self.process.wait();
    }
}

fn visible_elements(selector: &str) -> String {
    let selector = json!(selector);
    format!("[...document.querySelectorAll({selector})].filter((each) => each.checkVisibility())")
}
