//! Headless Chromium, driven through its debugging pipe: JSON messages that each end in a zero.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

const FLAGS: &str = "--headless --disable-gpu --disable-quic --no-first-run --disable-sync \
    --disable-background-networking --disable-component-update --remote-debugging-pipe \
    --window-size=1200,1000";

pub struct Browser {
    process: Child,
    replies: BufReader<ChildStdout>,
    tab: Option<Value>,
    last_id: u64,
    events: Vec<Value>,
    _profile: TempDir,
}

impl Browser {
    /// Starts `$CHROMIUM`, or `chromium` from the path.
    pub fn start() -> Self {
        let profile = tempfile::tempdir().unwrap();
        // Chromium reads descriptor 3 and writes 4. It will not start as root with its sandbox on.
        let script = r#"[ "$(id -u)" = 0 ] && set -- --no-sandbox "$@"
            exec "${CHROMIUM:-chromium}" "$@" 3<&0 4>&1 >/dev/null 2>&1"#;
        let mut process = Command::new("sh")
            .args(["-c", script, "sh"])
            .args(FLAGS.split_whitespace())
            .arg(format!("--user-data-dir={}", profile.path().display()))
            .arg("about:blank")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut browser = Self {
            replies: BufReader::new(process.stdout.take().unwrap()),
            process,
            tab: None,
            last_id: 0,
            events: Vec::new(),
            _profile: profile,
        };
        let tab = browser.call("Target.createTarget", json!({"url": "about:blank"}));
        let attach = json!({"targetId": tab["targetId"], "flatten": true});
        browser.tab = Some(browser.call("Target.attachToTarget", attach)["sessionId"].take());
        for domain in ["Page", "Runtime", "Network", "Log"] {
            browser.call(&format!("{domain}.enable"), json!({}));
        }
        browser
    }

    pub fn open(&mut self, page: &Path) {
        self.events.clear();
        let url = format!("file://{}", page.display());
        self.call("Page.navigate", json!({"url": url}));
        self.wait_until(&format!(
            "location.href === {url:?} && document.readyState === 'complete'"
        ));
    }

    pub fn eval(&mut self, expression: &str) -> Value {
        let request = json!({"expression": expression, "returnByValue": true});
        let mut reply = self.call("Runtime.evaluate", request);
        assert!(reply["exceptionDetails"].is_null(), "{expression}: {reply}");
        reply["result"]["value"].take()
    }

    pub fn wait_until(&mut self, condition: &str) {
        for _ in 0..1200 {
            if self.eval(condition) == true {
                return;
            }
            std::thread::sleep(std::time::Duration::from_millis(50));
        }
        panic!("it never came true that {condition}");
    }

    /// The text of each element that matches `selector` and is on show.
    pub fn texts(&mut self, selector: &str) -> Vec<String> {
        let found = self.eval(&format!(
            "[...document.querySelectorAll({selector:?})]
                .filter(it => it.getBoundingClientRect().width > 0).map(it => it.textContent)"
        ));
        serde_json::from_value(found).unwrap()
    }

    pub fn click(&mut self, selector: &str) {
        self.drag(selector, 0.5, 0.5);
    }

    /// Drags the mouse between two fractions of an element's width.
    pub fn drag(&mut self, selector: &str, from: f64, to: f64) {
        let place = self.eval(&format!(
            "{{ const it = document.querySelector({selector:?});
                it.scrollIntoView({{block: 'center'}}); it.getBoundingClientRect().toJSON() }}"
        ));
        let [left, top, width, height] =
            ["left", "top", "width", "height"].map(|side| place[side].as_f64().unwrap());
        for (kind, along) in [("Pressed", from), ("Moved", to), ("Released", to)] {
            let event = json!({
                "type": format!("mouse{kind}"), "button": "left", "buttons": 1, "clickCount": 1,
                "x": left + width * along, "y": top + height / 2.0,
            });
            self.call("Input.dispatchMouseEvent", event);
        }
    }

    pub fn press(&mut self, key: &str) {
        let code = match key {
            " " => 32,
            "End" => 35,
            "Home" => 36,
            "ArrowLeft" => 37,
            "ArrowRight" => 39,
            other => panic!("no code is known for {other}"),
        };
        for kind in ["keyDown", "keyUp"] {
            let event = json!({"type": kind, "key": key, "windowsVirtualKeyCode": code});
            self.call("Input.dispatchKeyEvent", event);
        }
    }

    /// Fails if the page threw, logged a fault, opened a dialog or asked for anything but itself.
    pub fn assert_quiet(&mut self) {
        self.eval("0");
        let faults = ["exceptionThrown", "entryAdded", "javascriptDialogOpening"];
        for event in &self.events {
            let method = event["method"].as_str().unwrap();
            assert!(!faults.iter().any(|it| method.ends_with(it)), "{event}");
        }
        let is_request = |event: &&Value| event["method"] == "Network.requestWillBeSent";
        assert_eq!(self.events.iter().filter(is_request).count(), 1);
    }

    fn send(&mut self, method: &str, params: &Value) -> std::io::Result<()> {
        self.last_id += 1;
        let mut request = json!({"id": self.last_id, "method": method, "params": params});
        if let Some(tab) = &self.tab {
            request["sessionId"] = tab.clone();
        }
        let pipe = self.process.stdin.as_mut().unwrap();
        pipe.write_all(format!("{request}\0").as_bytes())
    }

    fn call(&mut self, method: &str, params: Value) -> Value {
        self.send(method, &params).expect("Chromium is running");
        loop {
            let mut bytes = Vec::new();
            self.replies.read_until(0, &mut bytes).unwrap();
            assert_eq!(bytes.pop(), Some(0), "Chromium ended, or is not installed");
            let mut message: Value = serde_json::from_slice(&bytes).unwrap();
            if message["id"] == self.last_id {
                assert!(message["error"].is_null(), "{method}: {message}");
                return message["result"].take();
            }
            self.events.push(message);
        }
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        self.tab = None;
        let _ = self.send("Browser.close", &json!({}));
        let _ = self.process.wait();
    }
}
