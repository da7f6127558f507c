//! An MCP client over stdio that also checks what must hold for every reply.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::support::oas_extract;

/// The binary, without the settings of whoever runs the tests.
pub fn command() -> Command {
    let mut command = oas_extract();
    let names = std::env::vars().map(|(name, _)| name);
    for name in names.filter(|name| {
        ["MEDUSA_", "API_", "CATALOG_", "OAS_EXTRACT_MCP"].iter().any(|it| name.starts_with(it))
    }) {
        command.env_remove(name);
    }
    command
}

/// Ends the process when the test ends.
pub struct Process(pub Child);

impl Drop for Process {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}

pub struct Session {
    process: Process,
    replies: BufReader<ChildStdout>,
}

impl Session {
    pub fn start(command: &mut Command) -> Session {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let replies = BufReader::new(child.stdout.take().unwrap());
        let mut session = Session { process: Process(child), replies };
        session.request("initialize", initialize());
        session.send(json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }));
        session
    }

    fn send(&mut self, message: Value) {
        writeln!(self.process.0.stdin.as_mut().unwrap(), "{}", message.to_string().as_str())
            .unwrap();
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.send(json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }));
        let mut line = String::new();
        self.replies.read_line(&mut line).unwrap();
        serde_json::from_str(&line).unwrap_or_else(|error| panic!("{error}: {line:?}"))
    }

    pub fn tools(&mut self) -> Vec<Value> {
        self.request("tools/list", json!({}))["result"]["tools"].as_array().unwrap().clone()
    }

    pub fn tool_names(&mut self) -> Vec<String> {
        self.tools().iter().map(|tool| tool["name"].as_str().unwrap().to_owned()).collect()
    }

    /// The structured content, or the text of a failure.
    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> Result<Value, String> {
        let reply = self.request("tools/call", json!({ "name": tool, "arguments": arguments }));
        let text =
            reply["result"]["content"][0]["text"].as_str().unwrap_or_else(|| panic!("{reply}"));
        if reply["result"]["isError"] == true {
            return Err(text.to_owned());
        }
        let data = reply["result"]["structuredContent"].clone();
        assert!(
            data["text"] == text || serde_json::from_str::<Value>(text).unwrap() == data,
            "{reply}"
        );
        Ok(data)
    }

    #[track_caller]
    pub fn ok(&mut self, tool: &str, arguments: Value) -> Value {
        self.call(tool, arguments).unwrap()
    }

    /// Asserts that the call fails with a message that has all these parts.
    #[track_caller]
    pub fn fails(&mut self, tool: &str, arguments: Value, parts: &[&str]) -> String {
        let message = self.call(tool, arguments).unwrap_err();
        assert!(
            parts.iter().all(|part| message.contains(part)),
            "{message}\nlacks one of {parts:?}"
        );
        message
    }
}

pub fn initialize() -> Value {
    json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": { "name": "test", "version": "1" } })
}

#[track_caller]
pub fn eventually(mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !holds() {
        assert!(Instant::now() < deadline, "it never came true");
        std::thread::sleep(Duration::from_millis(50));
    }
}
